-- Times are ISO 8601 in UTC. A value that the tool did not give is NULL, never 0.
-- The comments below are also the descriptions that Datasette and docs/schema.md show.

create table runs (
  -- One run of one suite.
  id integer primary key autoincrement,
  key text not null,              -- Short name used in URLs; the same after any rebuild
  suite text not null,
  label text,
  started_at text not null,
  pass_rate real,                 -- passed / (passed + failed + errored)
  total integer not null,         -- Number of results
  passed integer not null,
  failed integer not null,
  errored integer not null,
  skipped integer not null,
  unscored integer not null,      -- Results for which the tool gave no verdict
  complete integer not null,      -- 0 if the run was cancelled, killed or stopped by an error
  tool text not null,
  model text,                     -- The models under test, separated by commas
  cost_usd real,                  -- What the application cost
  judge_cost_usd real,            -- What the judges cost
  latency_s real,                 -- Mean latency of a result
  duration_s real,                -- Wall-clock time of the run
  git_commit text,                -- Of the run's first job; run_jobs has them all
  git_branch text,
  pr integer,                     -- Pull request number
  "trigger" text,                 -- What started the run, such as ci
  params text,                    -- JSON: hyperparameters and task arguments
  prompts text,                   -- JSON: prompt templates by name
  details text,                   -- JSON: what else the tool says about the run
  tool_id text,                   -- The tool's own id for the run
  source_file text,
  undated integer not null,       -- 1 if neither the run nor its file's name gave a time
  sort_key text not null          -- Orders runs in time, even within one second
);

create table run_jobs (
  -- One run's part in one job, which is what one commit ran on one branch.
  run_id integer not null references runs(id),
  git_commit text,                -- NULL if none is known; the job is then inferred from times
  git_branch text,
  pr integer,                     -- Pull request number
  base_commit text,               -- The commit that the job was built on; orders the main line
  started_at text,                -- When the job ran; NULL if that is the run's own time
  file text,                      -- A table's name, which tells it from the job's other tables
  imported_at text,               -- Orders jobs that have the same time
  policy text                     -- JSON: the datasette-evals.yaml that the job ran under
);

create table cases (
  -- One version of a test case, stored once however many runs use it.
  id integer primary key,
  key text not null,              -- The case's identity, shared by all its versions
  name text not null,             -- The tool's name or id, else the start of the input
  input text,
  expected text,
  tags text,                      -- JSON list
  source_path text,               -- The file that defines the case
  directory text,                 -- The folder of source_path
  metadata text,                  -- JSON
  details text,                   -- JSON: reference context, expected tools, comments
  input_key text,                 -- Digest of the input; pairs cases that were renamed
  version text not null           -- Digest of the whole row
);

create table results (
  -- One case, on one variant, once.
  id integer primary key,
  run_id integer not null references runs(id),
  case_id integer not null references cases(id),
  status text not null,           -- passed, failed, errored, skipped or unscored
  variant text,                   -- What the run varies: a model, an agent, a prompt on a provider
  provider text,
  model text,
  repeat integer not null,        -- From 1
  flaky integer not null default 0, -- 1 if the tool marks the case as flaky
  latency_s real,                 -- How long the application took to answer
  duration_s real,                -- How long the whole evaluation of this result took
  cost_usd real,                  -- What the application cost
  judge_cost_usd real,            -- What the judges cost
  input_tokens integer,
  output_tokens integer,
  total_tokens integer,
  retrieved text,                 -- JSON list of passages.key; flat_results has the text
  attachments text,               -- JSON list of attachments.key
  metadata text,                  -- JSON
  error text,
  output text,
  prompt text,                    -- The rendered prompt, where it differs from the input
  tool_calls text,                -- JSON list of name, arguments, output and error
  details text                    -- JSON: what else the tool says about the result
);

create table scores (
  -- One metric's judgement of a result or of one of its spans.
  id integer primary key,
  result_id integer not null references results(id),
  span_id integer references spans(id), -- NULL if the whole result was judged
  metric text not null,
  value real,                     -- NULL if the score is missing or not a finite number
  threshold real,
  passed integer,                 -- The tool's verdict; NULL if it gave none
  raw_value text,                 -- The score as written, where it is not a plain number
  judge_model text,
  judge_cost_usd real,
  error text,
  reason text,
  details text                    -- JSON: what else the tool says about the score
);

create table spans (
  -- One step of a trace.
  id integer primary key,
  result_id integer not null references results(id),
  parent_id integer references spans(id),
  type text,
  name text,
  offset_s real,                  -- Seconds from the start of the trace
  duration_s real,
  model text,
  input_tokens integer,
  output_tokens integer,
  cost_usd real,
  error text,
  input text,
  output text,
  details text                    -- JSON
);

create table turns (
  -- One message of a conversation.
  id integer primary key,
  result_id integer not null references results(id),
  position integer not null,      -- From 1
  role text not null,
  content text,
  tool_calls text,                -- JSON list of name, arguments, output and error
  details text                    -- JSON
);

create table passages (
  -- One retrieved passage, stored once.
  key text primary key,
  uses integer not null,          -- How often results refer to it
  content text not null,
  id integer                      -- Its place in the search index
);

create table attachments (
  -- One embedded image or other file, stored once. Text holds [attachment:KEY] in its place.
  key text primary key,
  uses integer not null,          -- How often results refer to it
  media_type text not null,
  content blob not null
);

create table reviews (
  -- One person's judgement of one answer. A change adds a row, and rows outlive their run.
  id integer primary key,
  key text,                       -- Digest of what was said; NULL for a site's anonymous copy
  run text not null,              -- The run's key
  suite text,
  "case" text,                    -- The case's name
  case_key text not null,
  variant text,
  repeat integer not null,
  metric text,                    -- NULL if the whole result was judged
  verdict text,                   -- passed or failed; NULL for a note alone, or a withdrawal
  note text,
  tags text,                      -- JSON list
  reviewer text not null,
  reviewed_at text,               -- NULL if the file gave no time
  random integer not null,        -- 1 if the result was drawn at random
  tool_verdict text,              -- What the tool said when the review was made
  input text,
  expected text,
  output text,                    -- The answer that was reviewed
  answer_key text not null        -- Digests of the output, and of the case with its whole answer
);

create table _result_reviews (
  -- One review that stands for one result: a reviewer's latest word on the same answer.
  result_id integer not null references results(id),
  review_id integer not null references reviews(id),
  carried integer not null,       -- 1 if it was made on another result
  primary key (result_id, review_id)
) without rowid;

create table _review_outcomes (
  -- What the reviewers together make of one result, or of one of its metrics.
  result_id integer not null references results(id),
  metric text,                    -- NULL for the whole result
  tool_verdict text,              -- passed or failed; NULL if the tool gave neither
  verdict text,                   -- The majority's; NULL if there is none
  passes integer not null,        -- Reviewers who say passed
  fails integer not null,
  outcome text not null,          -- disputed, overruled, confirmed or noted
  overall text not null,          -- The result's outcome, which may also be partly-overruled
  random integer not null,        -- 1 if this very result was drawn at random
  carried integer not null,       -- 1 if every review was made on another result
  review_id integer not null      -- The latest of the reviews
);

create table run_variants (
  -- The totals of one variant in one run.
  run_id integer not null references runs(id),
  variant text,
  provider text,
  model text,
  total integer not null,
  passed integer not null,
  failed integer not null,
  errored integer not null,
  skipped integer not null,
  unscored integer not null,
  cost_usd real,
  judge_cost_usd real,
  input_tokens integer,
  output_tokens integer,
  total_tokens integer,
  timed integer not null,         -- Results that have a latency
  latency_s real,                 -- Mean
  latency_p50_s real,             -- Percentiles are by nearest rank
  latency_p90_s real,
  latency_p95_s real,
  latency_p99_s real,
  latency_max_s real
);

create table run_metrics (
  -- The totals of one metric on one variant in one run, span scores included.
  run_id integer not null references runs(id),
  variant text,
  provider text,
  metric text not null,
  mean real,
  scored integer not null,        -- Scores in the mean
  left_out integer not null,      -- Scores that have no number
  passed integer not null,
  failed integer not null,
  min_value real,
  max_value real,
  lower_is_better integer not null, -- For this run: a tool can turn a metric around
  threshold real,                 -- NULL if there is none, or if it differs between cases
  judge_model text
);

create table run_groups (
  -- The totals of one tag or one source directory in one run.
  run_id integer not null references runs(id),
  kind text not null,             -- tag or directory
  name text not null,
  total integer not null,
  passed integer not null,
  failed integer not null,
  errored integer not null
);

create table _run_bins (
  -- How the numbers of one column are spread, among those of a run's rows that share these values.
  run_id integer not null references runs(id),
  measure text not null,          -- The table and the column, such as scores.value
  variant text,
  provider text,
  model text,                     -- Of results
  status text,                    -- Of results
  metric text,                    -- Of scores
  passed integer,                 -- Of scores
  type text,                      -- Of spans
  bins text not null              -- JSON: the starts of ranges, and how many numbers lie in each
);

create table _run_facts (
  -- What import and baseline choice need to know about a run.
  run_id integer primary key references runs(id),
  command text,                   -- Shared by the runs that one command wrote
  variants text not null,         -- JSON list, sorted
  case_count integer not null,
  has_repeats integer not null,
  case_set text not null,         -- Digest of the cases' keys and inputs
  digest text not null,           -- Digest of the rows that belong to the run
  fullness integer not null,      -- How much its kind of file says; the highest copy is kept
  passes_needed integer,          -- Of a case's repeats; NULL if more than half
  uncommitted integer not null default 0, -- 1 if the checkout had uncommitted changes
  time_quality integer not null,  -- How far started_at can be trusted; the highest copy's is kept
  origin text not null,           -- Digest of the path of the file that was kept
  modified_ns integer not null,   -- When that file was last changed
  given text not null             -- JSON: the import options that describe the run
);

create table _run_keys (
  -- Every key by which a run is or was known.
  key text not null,
  run_id integer not null references runs(id),
  primary key (key, run_id)
) without rowid;

create table _run_json_keys (
  -- How often a run uses one key inside its parameters or its metadata.
  run_id integer not null references runs(id),
  scope text not null,            -- param or meta
  path text not null,             -- JSON list of the keys that lead to the value
  uses integer not null,
  numeric integer not null,       -- 1 for the uses that are numbers, also when written as text
  irregular integer not null default 0 -- 1 for numbers such as 12.50, and for texts such as n/a
);

create table _failures (
  -- One failing score that gives a reason, or else a result's own error.
  id integer primary key,
  run_id integer not null references runs(id),
  result_id integer not null references results(id),
  score_id integer references scores(id), -- NULL for a result's own error
  case_key text not null,
  pattern text not null           -- The key of its reason's pattern
);

create table _patterns (
  -- One reason without its numbers, ids and quoted text, however many failures give it.
  key text primary key,
  name text not null,
  theme text,                     -- The key of the theme that a sentence model put it in, if any
  place integer                   -- In that theme, the most typical first; NULL until a model reads it
) without rowid;

create table _pattern_vectors (
  -- What a sentence model made of one pattern, kept so that it is read only once.
  pattern text primary key,
  source text not null,           -- Digest of the model and of the text that it read
  vector blob not null            -- One signed byte a dimension
);

create table _files (
  -- One imported file and one run that it held, so that it can be skipped unparsed.
  origin text not null,           -- Digest of the path
  stamp text not null,            -- Size and times
  digest text not null,           -- Digest of the name and the bytes
  under_commit text,              -- Set if another --commit would make it another run
  reading text not null,          -- JSON: the options that it was read with
  run_id integer references runs(id) -- NULL if the run was pruned
);

create table _pruned (
  -- One key of a pruned run, which an import leaves out.
  key text not null,
  under_commit text,              -- Set if another --commit would make it another run
  given text not null             -- JSON: the import options that described the run
);

create table _settings (
  -- One setting, kept here so that pages, queries and commands cannot disagree.
  name text primary key,
  value text not null
) without rowid;
