"""Small histories as teams really have them, each with the right colour of the gate."""

import shutil
from datetime import timedelta

from tests.histories.building import FILES, copied, deepeval, expect, green, red, table
from tests.support import ROOT

AWKWARD = ROOT / "tests" / "readers" / "samples" / "awkward"

# One job holds several runs of the same cases.


@red()
def test_two_prompts_in_one_job(h):
    h.main(deepeval(params={"prompt": "short"}), deepeval(params={"prompt": "long"}))
    h.pr(deepeval(range(20), params={"prompt": "short"}), deepeval(params={"prompt": "long"}))


@red()
def test_two_tables_with_the_same_questions(h):
    h.main(table("generation.csv"), table("retrieval.csv", {19}))
    h.pr(table("generation.csv", range(19)), table("retrieval.csv", {19}))


@red()
def test_inspect_task_with_two_arguments(h):
    h.main(copied(FILES / "inspect-args-main"))
    h.pr(copied(FILES / "inspect-args-pr"))


@green
def test_two_prompts_that_differ_and_did_not_change(h):
    runs = deepeval(params={"prompt": "short"}), deepeval(range(8), params={"prompt": "long"})
    h.main(*runs)
    h.pr(*reversed(runs))


@green
def test_second_attempt_after_an_outage(h):
    h.main(deepeval())
    h.pr(deepeval(), commit=h.pr(deepeval(error=range(20))))


@green
def test_shards_cut_differently(h):
    h.main(deepeval(cases=range(10)), deepeval(cases=range(10, 20)))
    h.pr(deepeval(cases=range(0, 20, 2)), deepeval(cases=range(1, 20, 2)))


# Something that the baseline had is missing.


@red("safety")
def test_suite_wrote_no_file(h):
    for _ in range(3):
        h.main(deepeval(), deepeval(cases=range(30, 40), suite="safety"))
    h.pr(deepeval())


@green
def test_nightly_suite_is_not_expected_of_a_pull_request(h):
    for day in range(7):
        commit = h.main(deepeval())
        if day % 3 == 0:
            h.main(deepeval(cases=range(30, 40), suite="nightly"), commit=commit)
    h.pr(deepeval())


@red("Correctness")
def test_deciding_metric_was_dropped(h):
    h.main(deepeval(metrics={"Correctness": 0.9, "Tone": 0.8}))
    h.pr(deepeval(metrics={"Tone": 0.8}, actualOutput="wrong"))


@expect(None, "expect")
def test_expected_answers_were_rewritten(h):
    h.main(deepeval())
    h.pr(deepeval(actualOutput="wrong", expectedOutput="wrong"))


# The baseline is not simply the latest run.


@red()
def test_outage_on_main_then_a_broken_change(h):
    for _ in range(3):
        h.main(deepeval())
    h.main(deepeval(error=range(20)))
    h.pr(deepeval(range(10)))


@green
def test_main_moved_on_after_the_change_was_built(h):
    base = h.main(deepeval({1, 2}))
    h.main(deepeval(cases=range(22)), base=base)
    h.pr(deepeval({1, 2}), base=base)


@red()
def test_old_main_job_was_run_again(h):
    old = h.main(deepeval({1}))
    new = h.main(deepeval(), base=old)
    h.main(deepeval({1}), commit=old)
    h.pr(deepeval({1}), base=new)


@red()
def test_one_commit_on_its_branch_and_then_on_main(h):
    h.main(table(fail={1, 2, 3}))
    h.main(table(), commit=h.pr(table()))
    h.pr(table(fail={1, 2, 3}))


@green
def test_two_commits_give_exactly_the_same_results(h):
    h.main(deepeval(runDuration=0))
    h.pr(deepeval(runDuration=0))


@green
def test_two_commits_write_the_same_dated_file(h):
    h.main(table("results-2026-03-01.csv"))
    h.pr(table("results-2026-03-01.csv"))


# Lasting breakage is not noise.


@red()
def test_each_merge_breaks_one_more_case(h):
    for merge in range(-10, 12):
        h.main(deepeval(range(merge), cases=range(60)))
    h.pr(deepeval(range(12), cases=range(60)))


# A case is known by what it asks.


@green
def test_promptfoo_row_inserted(h):
    h.main(copied(FILES / "promptfoo-main"))
    h.pr(copied(FILES / "promptfoo-pr"))


@green
def test_pytest_parameter_inserted(h):
    h.main(copied(FILES / "pytest-main"))
    h.pr(copied(FILES / "pytest-pr-insert"))


@red()
def test_pytest_parameter_inserted_beside_a_regression(h):
    h.main(copied(FILES / "pytest-main"))
    h.pr(copied(FILES / "pytest-pr-hidden"))


@green
def test_hard_cases_added_and_the_model_swapped(h):
    h.main(deepeval(params={"model": "small"}))
    h.pr(deepeval(range(20, 30), cases=range(29, -1, -1), params={"model": "large"}))


# What a score means.


@red()
def test_inspect_needs_all_three_epochs(h):
    h.main(copied(FILES / "inspect-reducer-main"))
    h.pr(copied(FILES / "inspect-reducer-pr"))


@red("hallucination")
def test_harm_rises(h):
    h.main(table(hallucination=lambda i: 0.05 + i / 200))
    h.pr(table(hallucination=lambda i: 0.7 + i % 7 / 50))


@red()
def test_baseline_was_perfect(h):
    h.main(table(answered=lambda i: 1.0, faithfulness=lambda i: 0.9))
    h.pr(table(answered=lambda i: 0.3 + i / 100, faithfulness=lambda i: 0.9))


@red()
def test_status_only_says_that_the_call_returned(h):
    h.main(table(status=lambda i: "success", correctness=lambda i: 1))
    h.pr(table(status=lambda i: "success", correctness=lambda i: 0))


@green
def test_judge_used_fewer_tokens(h):
    h.main(copied(AWKWARD / "tokens-as-scores-a.csv"))
    h.pr(copied(AWKWARD / "tokens-as-scores-b.csv"))


@green
def test_every_score_moves_by_a_thousandth(h):
    h.main(table(cases=range(3), faithfulness=lambda i: 0.5))
    h.pr(table(cases=range(3), faithfulness=lambda i: 0.499))


@expect(None, "Correctness")
def test_scores_fall_far_and_stay_above_the_threshold(h):
    h.main(deepeval(metrics={"Correctness": 0.92}))
    h.pr(deepeval(metrics={"Correctness": 0.54}))


# The folder of run files has a life of its own.


@red()
def test_cache_restores_old_files_with_new_times(h):
    runs = h.folder / "runs"
    runs.mkdir()
    for name, branch, fail in (
        ("f3a9", "main", {19}),
        ("9b2e", "main", ()),
        ("41c7", "change", range(10)),
    ):
        shutil.copytree(runs, h.folder / "cache")
        shutil.rmtree(runs)
        (h.folder / "cache").rename(runs)
        h.head = h.commit()
        table(f"{name}.csv", fail)(runs, h.time)
        h.load(runs, h.db, "--commit", h.head, "--branch", branch)


@red()
def test_export_left_beside_the_runs(h):
    runs = h.folder / "runs"
    runs.mkdir()
    deepeval()(runs, h.time)
    deepeval(range(10))(runs, h.time + timedelta(days=1))
    h.load(runs, h.db)
    h.evals("export", "-o", runs / "results.csv")
    h.load(runs, h.db)


@red()
def test_two_runs_in_one_table_with_a_time_on_each_row(h):
    rows = [
        f"c{i},question {i},{hour == 9 or i > 9},2026-03-01T{hour:02}:00:{i:02}Z"
        for hour in (9, 11)
        for i in range(20)
    ]
    (h.folder / "log.csv").write_text("\n".join(["case,input,passed,timestamp", *rows]))
    h.load(h.folder / "log.csv", h.db)


def test_an_attempt_that_errored_is_not_counted_as_a_failure_of_a_fixed_case(h):
    h.main(deepeval({4}))
    h.pr(deepeval(error={4}), deepeval())
    said = h.evals("compare").output
    assert "c4" in said
    assert "of 2 passed" not in said
