-- Format 3, as it was released. Never edit it.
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
create unique index runs_key on runs(key);
create index runs_sort_key on runs(sort_key);
create index runs_suite on runs(suite, sort_key);
create index runs_commit on runs(git_commit) where git_commit is not null;
create index runs_branch on runs(git_branch, suite, sort_key) where git_branch is not null;
create unique index cases_version on cases(version);
create index cases_key on cases(key);
create index cases_input on cases(input_key);
create index cases_name on cases(name);
-- Both cover the columns that pairing and flakiness read, so neither touches the wide rows.
create index results_run on results(run_id, status, case_id, variant, flaky);
create index results_case on results(case_id, run_id, variant, status);
create index scores_result on scores(result_id);
create index scores_span on scores(span_id) where span_id is not null;
create index spans_result on spans(result_id);
create index spans_parent on spans(parent_id) where parent_id is not null;
create index turns_result on turns(result_id, position);
create index _failures_run on _failures(run_id);
create index _failures_result on _failures(result_id);
create index _failures_pattern on _failures(pattern, case_key);
create index _patterns_theme on _patterns(theme, place) where theme is not null;
create unique index reviews_key on reviews(key);
create index reviews_case on reviews(case_key);
create index reviews_run on reviews(run);
create index _result_reviews_review on _result_reviews(review_id);
create index _review_outcomes_result on _review_outcomes(result_id, overall);
create index run_jobs_run on run_jobs(run_id);
create unique index passages_id on passages(id);
create index run_variants_run on run_variants(run_id);
create index run_metrics_run on run_metrics(run_id);
create index run_groups_run on run_groups(run_id);
create index _run_bins_run on _run_bins(run_id);
create index _run_keys_run on _run_keys(run_id);
create index _run_json_keys_run on _run_json_keys(run_id);
create index _files_origin on _files(origin);
create index _files_run on _files(run_id);
create index _pruned_key on _pruned(key);
-- Triggers rather than ON DELETE CASCADE, because most clients leave foreign keys switched off.
-- Each name in braces stands for one DELETE for each such table in format.OWNED_BY_RUN.

create trigger runs_delete before delete on runs begin
  delete from results where run_id = old.id;
  delete from run_variants where run_id = old.id;
  delete from run_metrics where run_id = old.id;
  delete from run_groups where run_id = old.id;
  delete from _run_bins where run_id = old.id;
  delete from _run_json_keys where run_id = old.id;
  delete from run_jobs where run_id = old.id;
  delete from _run_facts where run_id = old.id;
  delete from _run_keys where run_id = old.id;
  delete from _files where origin in (select origin from _files where run_id = old.id);
end;
create trigger runs_move_job after update of git_commit, git_branch, pr on runs begin
  update run_jobs set git_commit = new.git_commit, git_branch = new.git_branch, pr = new.pr
  where run_id = old.id and git_commit is old.git_commit and git_branch is old.git_branch;
end;
create trigger results_delete before delete on results begin
  delete from spans where result_id = old.id;
  delete from scores where result_id = old.id;
  delete from turns where result_id = old.id;
  delete from _failures where result_id = old.id;
  delete from _result_reviews where result_id = old.id;
  delete from _review_outcomes where result_id = old.id;
end;
create trigger results_release after delete on results begin
  delete from cases
  where id = old.case_id and not exists (select 1 from results where case_id = old.case_id);

  update passages
  set uses = uses - (select count(*) from json_each(old.retrieved) where value = passages.key)
  where key in (select value from json_each(old.retrieved));
  delete from passages where uses <= 0 and key in (select value from json_each(old.retrieved));

  update attachments set uses = uses - 1 where key in (select value from json_each(old.attachments));
  delete from attachments
  where uses <= 0 and key in (select value from json_each(old.attachments));
end;
create trigger _failures_release after delete on _failures
when not exists (select 1 from _failures where pattern = old.pattern) begin
  delete from _patterns where key = old.pattern;
  delete from _pattern_vectors where pattern = old.pattern;
end;
create trigger reviews_delete before delete on reviews begin
  delete from _review_outcomes
  where review_id = old.id
    and result_id in (select result_id from _result_reviews where review_id = old.id);
  delete from _result_reviews where review_id = old.id;
end;
-- The search index needs a number for each passage, and a vacuum may change a rowid.
create trigger passages_number after insert on passages when new.id is null begin
  update passages set id = coalesce((select max(id) from passages), 0) + 1 where key = new.key;
end;
-- Why each result did not pass: its error, or its first failing score. Match result_id in WHERE:
-- with an ON clause, the browser's SQLite 3.39 works the view out for every stored result.
create view _reasons as
select
  results.id as result_id, scores.id as score_id, scores.metric, scores.value, scores.raw_value,
  scores.threshold,
  coalesce(iif(results.status = 'errored', results.error, null), scores.error, scores.reason,
    results.error) as reason
from results
left join scores on scores.id = (
  select id from scores
  where result_id = results.id and results.status in ('failed', 'errored')
    and (passed = 0 or error is not null)
  order by error is null, json_extract(details, '$.flaky') is 1, id
  limit 1
);
-- Each failure with its theme, which is NULL for a one-off. A theme is a sentence model's group of
-- patterns, named after the most typical, or else one pattern that different cases share.
create view _themed as
select
  failure.run_id, failure.result_id, failure.score_id, failure.case_key, pattern.place,
  coalesce(pattern.theme, iif(
    (select min(case_key) from _failures where pattern = failure.pattern)
      < (select max(case_key) from _failures where pattern = failure.pattern),
    pattern.key, null
  )) as theme_key,
  iif(pattern.theme is null, pattern.name, (
    select name from _patterns where theme = pattern.theme order by place, key limit 1
  )) as name
from _failures as failure
cross join _patterns as pattern on pattern.key = failure.pattern;
create view _other_text as
select id + 0 as id, replace(replace(replace(replace(replace(replace(coalesce(tool_calls, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' ') as text from results where id is not null and (tool_calls is not null)
union all
select id + 281474976710656 as id, replace(replace(replace(coalesce(error, ''), '\n', ' '), '\t', ' '), '\r', ' ') as text from scores where id is not null and (error is not null)
union all
select id + 562949953421312 as id, replace(replace(replace(replace(replace(replace(coalesce(tool_calls, '') || ' ' || coalesce(details, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' ') as text from turns where id is not null and (tool_calls is not null or details is not null)
union all
select id + 844424930131968 as id, replace(replace(replace(coalesce(name, '') || ' ' || coalesce(error, '') || ' ' || coalesce(input, '') || ' ' || coalesce(output, '') || ' ' || coalesce(details, ''), '\n', ' '), '\t', ' '), '\r', ' ') as text from spans where id is not null and (name is not null or error is not null or input is not null or output is not null or details is not null)
union all
select id + 1125899906842624 as id, replace(replace(replace(coalesce(content, ''), '\n', ' '), '\t', ' '), '\r', ' ') as text from passages where id is not null and (content is not null);
create virtual table _other_text_fts using fts5(
  text, content="_other_text", content_rowid="id", tokenize="porter unicode61 remove_diacritics 2", columnsize=0
);
create virtual table cases_fts using fts5(
  name, input, expected, content="cases", content_rowid="id",
  tokenize="porter unicode61 remove_diacritics 2", columnsize=0
);
create trigger cases_fts_insert after insert on cases begin
  insert into cases_fts(rowid, name, input, expected) values (new.id, new.name, new.input, new.expected);
end;
create trigger cases_fts_delete after delete on cases begin
  insert into cases_fts(cases_fts, rowid, name, input, expected) values ('delete', old.id, old.name, old.input, old.expected);
end;
create trigger cases_fts_update after update of id, name, input, expected on cases
when (old.id, old.name, old.input, old.expected) is not (new.id, new.name, new.input, new.expected) begin
  insert into cases_fts(cases_fts, rowid, name, input, expected) values ('delete', old.id, old.name, old.input, old.expected);
  insert into cases_fts(rowid, name, input, expected) values (new.id, new.name, new.input, new.expected);
end;
create virtual table results_fts using fts5(
  output, error, content="results", content_rowid="id",
  tokenize="porter unicode61 remove_diacritics 2", columnsize=0
);
create trigger results_fts_insert after insert on results begin
  insert into results_fts(rowid, output, error) values (new.id, new.output, new.error);
end;
create trigger results_fts_delete after delete on results begin
  insert into results_fts(results_fts, rowid, output, error) values ('delete', old.id, old.output, old.error);
end;
create trigger results_fts_update after update of id, output, error on results
when (old.id, old.output, old.error) is not (new.id, new.output, new.error) begin
  insert into results_fts(results_fts, rowid, output, error) values ('delete', old.id, old.output, old.error);
  insert into results_fts(rowid, output, error) values (new.id, new.output, new.error);
end;
create virtual table scores_fts using fts5(
  reason, content="scores", content_rowid="id",
  tokenize="porter unicode61 remove_diacritics 2", columnsize=0
);
create trigger scores_fts_insert after insert on scores begin
  insert into scores_fts(rowid, reason) values (new.id, new.reason);
end;
create trigger scores_fts_delete after delete on scores begin
  insert into scores_fts(scores_fts, rowid, reason) values ('delete', old.id, old.reason);
end;
create trigger scores_fts_update after update of id, reason on scores
when (old.id, old.reason) is not (new.id, new.reason) begin
  insert into scores_fts(scores_fts, rowid, reason) values ('delete', old.id, old.reason);
  insert into scores_fts(rowid, reason) values (new.id, new.reason);
end;
create virtual table turns_fts using fts5(
  content, content="turns", content_rowid="id",
  tokenize="porter unicode61 remove_diacritics 2", columnsize=0
);
create trigger turns_fts_insert after insert on turns begin
  insert into turns_fts(rowid, content) values (new.id, new.content);
end;
create trigger turns_fts_delete after delete on turns begin
  insert into turns_fts(turns_fts, rowid, content) values ('delete', old.id, old.content);
end;
create trigger turns_fts_update after update of id, content on turns
when (old.id, old.content) is not (new.id, new.content) begin
  insert into turns_fts(turns_fts, rowid, content) values ('delete', old.id, old.content);
  insert into turns_fts(rowid, content) values (new.id, new.content);
end;
create trigger results_other_fts_insert after insert on results when new.id is not null and (new.tool_calls is not null) begin
  insert into _other_text_fts(rowid, text) values (new.id + 0, replace(replace(replace(replace(replace(replace(coalesce(new.tool_calls, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' '));
end;
create trigger results_other_fts_delete after delete on results when old.id is not null and (old.tool_calls is not null) begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  values ('delete', old.id + 0, replace(replace(replace(replace(replace(replace(coalesce(old.tool_calls, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' '));
end;
create trigger results_other_fts_update after update of id, tool_calls on results begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  select 'delete', old.id + 0, replace(replace(replace(replace(replace(replace(coalesce(old.tool_calls, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' ') where old.id is not null and (old.tool_calls is not null);
  insert into _other_text_fts(rowid, text)
  select new.id + 0, replace(replace(replace(replace(replace(replace(coalesce(new.tool_calls, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' ') where new.id is not null and (new.tool_calls is not null);
end;
create trigger scores_other_fts_insert after insert on scores when new.id is not null and (new.error is not null) begin
  insert into _other_text_fts(rowid, text) values (new.id + 281474976710656, replace(replace(replace(coalesce(new.error, ''), '\n', ' '), '\t', ' '), '\r', ' '));
end;
create trigger scores_other_fts_delete after delete on scores when old.id is not null and (old.error is not null) begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  values ('delete', old.id + 281474976710656, replace(replace(replace(coalesce(old.error, ''), '\n', ' '), '\t', ' '), '\r', ' '));
end;
create trigger scores_other_fts_update after update of id, error on scores begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  select 'delete', old.id + 281474976710656, replace(replace(replace(coalesce(old.error, ''), '\n', ' '), '\t', ' '), '\r', ' ') where old.id is not null and (old.error is not null);
  insert into _other_text_fts(rowid, text)
  select new.id + 281474976710656, replace(replace(replace(coalesce(new.error, ''), '\n', ' '), '\t', ' '), '\r', ' ') where new.id is not null and (new.error is not null);
end;
create trigger turns_other_fts_insert after insert on turns when new.id is not null and (new.tool_calls is not null or new.details is not null) begin
  insert into _other_text_fts(rowid, text) values (new.id + 562949953421312, replace(replace(replace(replace(replace(replace(coalesce(new.tool_calls, '') || ' ' || coalesce(new.details, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' '));
end;
create trigger turns_other_fts_delete after delete on turns when old.id is not null and (old.tool_calls is not null or old.details is not null) begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  values ('delete', old.id + 562949953421312, replace(replace(replace(replace(replace(replace(coalesce(old.tool_calls, '') || ' ' || coalesce(old.details, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' '));
end;
create trigger turns_other_fts_update after update of id, tool_calls, details on turns begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  select 'delete', old.id + 562949953421312, replace(replace(replace(replace(replace(replace(coalesce(old.tool_calls, '') || ' ' || coalesce(old.details, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' ') where old.id is not null and (old.tool_calls is not null or old.details is not null);
  insert into _other_text_fts(rowid, text)
  select new.id + 562949953421312, replace(replace(replace(replace(replace(replace(coalesce(new.tool_calls, '') || ' ' || coalesce(new.details, ''), '\n', ' '), '\t', ' '), '\r', ' '), '"name": ', ' '), '"arguments": ', ' '), '"output": ', ' ') where new.id is not null and (new.tool_calls is not null or new.details is not null);
end;
create trigger spans_other_fts_insert after insert on spans when new.id is not null and (new.name is not null or new.error is not null or new.input is not null or new.output is not null or new.details is not null) begin
  insert into _other_text_fts(rowid, text) values (new.id + 844424930131968, replace(replace(replace(coalesce(new.name, '') || ' ' || coalesce(new.error, '') || ' ' || coalesce(new.input, '') || ' ' || coalesce(new.output, '') || ' ' || coalesce(new.details, ''), '\n', ' '), '\t', ' '), '\r', ' '));
end;
create trigger spans_other_fts_delete after delete on spans when old.id is not null and (old.name is not null or old.error is not null or old.input is not null or old.output is not null or old.details is not null) begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  values ('delete', old.id + 844424930131968, replace(replace(replace(coalesce(old.name, '') || ' ' || coalesce(old.error, '') || ' ' || coalesce(old.input, '') || ' ' || coalesce(old.output, '') || ' ' || coalesce(old.details, ''), '\n', ' '), '\t', ' '), '\r', ' '));
end;
create trigger spans_other_fts_update after update of id, name, error, input, output, details on spans begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  select 'delete', old.id + 844424930131968, replace(replace(replace(coalesce(old.name, '') || ' ' || coalesce(old.error, '') || ' ' || coalesce(old.input, '') || ' ' || coalesce(old.output, '') || ' ' || coalesce(old.details, ''), '\n', ' '), '\t', ' '), '\r', ' ') where old.id is not null and (old.name is not null or old.error is not null or old.input is not null or old.output is not null or old.details is not null);
  insert into _other_text_fts(rowid, text)
  select new.id + 844424930131968, replace(replace(replace(coalesce(new.name, '') || ' ' || coalesce(new.error, '') || ' ' || coalesce(new.input, '') || ' ' || coalesce(new.output, '') || ' ' || coalesce(new.details, ''), '\n', ' '), '\t', ' '), '\r', ' ') where new.id is not null and (new.name is not null or new.error is not null or new.input is not null or new.output is not null or new.details is not null);
end;
create trigger passages_other_fts_insert after insert on passages when new.id is not null and (new.content is not null) begin
  insert into _other_text_fts(rowid, text) values (new.id + 1125899906842624, replace(replace(replace(coalesce(new.content, ''), '\n', ' '), '\t', ' '), '\r', ' '));
end;
create trigger passages_other_fts_delete after delete on passages when old.id is not null and (old.content is not null) begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  values ('delete', old.id + 1125899906842624, replace(replace(replace(coalesce(old.content, ''), '\n', ' '), '\t', ' '), '\r', ' '));
end;
create trigger passages_other_fts_update after update of id, content on passages begin
  insert into _other_text_fts(_other_text_fts, rowid, text)
  select 'delete', old.id + 1125899906842624, replace(replace(replace(coalesce(old.content, ''), '\n', ' '), '\t', ' '), '\r', ' ') where old.id is not null and (old.content is not null);
  insert into _other_text_fts(rowid, text)
  select new.id + 1125899906842624, replace(replace(replace(coalesce(new.content, ''), '\n', ' '), '\t', ' '), '\r', ' ') where new.id is not null and (new.content is not null);
end;
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index cases_unspaced on cases(id) where (length(name) < length(cast(name as blob)) and name glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(input) < length(cast(input as blob)) and input glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(expected) < length(cast(expected as blob)) and expected glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index results_unspaced on results(id) where (length(output) < length(cast(output as blob)) and output glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(error) < length(cast(error as blob)) and error glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index scores_unspaced on scores(id) where (length(reason) < length(cast(reason as blob)) and reason glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index turns_unspaced on turns(id) where (length(content) < length(cast(content as blob)) and content glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index results_other_unspaced on results(id) where (length(tool_calls) < length(cast(tool_calls as blob)) and tool_calls glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index scores_other_unspaced on scores(id) where (length(error) < length(cast(error as blob)) and error glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index turns_other_unspaced on turns(id) where (length(tool_calls) < length(cast(tool_calls as blob)) and tool_calls glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(details) < length(cast(details as blob)) and details glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index spans_other_unspaced on spans(id) where (length(name) < length(cast(name as blob)) and name glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(error) < length(cast(error as blob)) and error glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(input) < length(cast(input as blob)) and input glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(output) < length(cast(output as blob)) and output glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*') or (length(details) < length(cast(details as blob)) and details glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
-- The tokenizer cannot find a word in a script that has no spaces, so search scans these rows.
create index passages_other_unspaced on passages(id) where (length(content) < length(cast(content as blob)) and content glob '*[฀-໿぀-ヿ㐀-鿿가-힯ｦ-ﾟ]*');
create view flat_runs as select
  runs.id, runs.key as run, suite, label, started_at, pass_rate, total, passed, failed, errored,
  skipped, unscored, complete, tool, model, cost_usd, judge_cost_usd, latency_s, duration_s,
  git_commit, git_branch, pr, "trigger"
from runs;
create view flat_results as select
  results.id, runs.key as run, runs.suite, runs.label, runs.started_at, cases.name as "case",
  results.status, results.variant, results.provider, results.model, results.repeat,
  cases.input, cases.expected, results.output, results.error,
  nullif((
    select json_group_array((select content from passages where passages.key = passage.value))
    from json_each(results.retrieved) as passage
  ), '[]') as retrieved,
  iif(results.status in ('failed', 'errored'), nullif((
    select json_group_array(name) from (
      select distinct name from _themed
      where result_id = results.id and theme_key is not null
      order by name
    )
  ), '[]'), null) as themes,
  results.latency_s, results.cost_usd, results.judge_cost_usd,
  results.input_tokens, results.output_tokens, results.total_tokens,
  (select overall from _review_outcomes where result_id = results.id) as review,
  cases.tags, cases.source_path, cases.directory, runs.tool, runs.git_commit, runs.git_branch,
  cases.key as case_key, results.run_id, results.case_id
from results
join runs on runs.id = results.run_id
join cases on cases.id = results.case_id;
create view flat_scores as select
  scores.id, runs.key as run, runs.suite, runs.label, runs.started_at, cases.name as "case",
  results.variant, results.provider, results.model, results.repeat, results.status,
  (select name from spans where spans.id = scores.span_id) as span,
  scores.metric, scores.value, scores.raw_value, scores.threshold, scores.passed,
  scores.reason, scores.error,
  iif(scores.passed = 0 or scores.error is not null or results.status = 'failed', (
    select name from _themed
    where result_id = scores.result_id and score_id = scores.id and theme_key is not null
  ), null) as theme,
  scores.judge_model, scores.judge_cost_usd,
  (
    select outcome from _review_outcomes where result_id = results.id and metric = scores.metric
  ) as review,
  cases.tags, cases.directory, runs.tool, runs.git_commit, runs.git_branch,
  cases.key as case_key, results.run_id, results.case_id, scores.result_id
from scores
join results on results.id = scores.result_id
join runs on runs.id = results.run_id
join cases on cases.id = results.case_id;
