"""More histories, each a step away from one in test_histories.py."""

import json

from tests.histories.building import FILES, copied, deepeval, expect, green, in_folder, red, table

SHORT, LONG = {"prompt": "short"}, {"prompt": "long"}
SAFETY = {"cases": range(30, 40), "suite": "safety"}


def shards(params=None, fail=(), count=2):
    return [
        deepeval(fail, cases=range(n, 20, count), params={**(params or {}), "shard": n})
        for n in range(count)
    ]


# Series


@red("prompt=short")
def test_two_prompts_in_shards(h):
    h.main(*shards(SHORT), *shards(LONG))
    h.pr(*shards(SHORT, {3}, count=4), *shards(LONG))


@green
def test_two_prompts_in_shards_cut_differently(h):
    h.main(*shards(SHORT), *shards(LONG, {1, 2}))
    h.pr(*shards(LONG, {1, 2}, count=4), *shards(SHORT, count=3))


@red("prompt=long")
def test_one_of_two_prompts_did_not_run(h):
    h.main(deepeval(params=SHORT), deepeval(params=LONG))
    h.pr(deepeval(params=SHORT))


@red("c4")
def test_one_of_two_prompts_was_edited(h):
    h.main(deepeval(params=SHORT), deepeval({4}, params=LONG))
    h.pr(deepeval({4}, params={"prompt": "terse"}), deepeval({4}, params=LONG))


@green
def test_a_weaker_prompt_is_added_beside_the_old_one(h):
    h.main(deepeval(params=SHORT))
    h.pr(deepeval(range(9), params=LONG), deepeval(params=SHORT))


@red()
def test_three_models_in_folders_with_one_file_name(h):
    h.main(*(in_folder(model, table()) for model in "abc"))
    h.pr(in_folder("a", table(fail={1, 2})), in_folder("b", table()), in_folder("c", table()))


@green
def test_tables_in_shards(h):
    h.main(table())
    h.pr(*(table(f"results-{n}.csv", cases=range(n, 20, 3)) for n in range(3)))


@green
def test_a_nightly_table_is_not_a_shard(h):
    h.main(table())
    h.main(table(), table("nightly.csv", cases=range(30, 40)))
    h.pr(table())


@red("c7")
def test_going_back_to_an_earlier_model_is_a_change(h):
    h.main(deepeval({7}, params={"model": "old"}))
    for _ in range(3):
        h.main(deepeval(params={"model": "new"}))
    h.pr(deepeval({7}, params={"model": "old"}))


@green
def test_two_models_that_take_turns(h):
    for _ in range(2):
        h.main(deepeval(params={"model": "large"}))
        h.main(deepeval({1}, params={"model": "small"}))
    h.main(deepeval(params={"model": "large"}))
    h.pr(deepeval({1}, params={"model": "small"}))


@red("c2")
def test_a_renamed_suite_keeps_its_baseline(h):
    h.main(deepeval())
    h.pr(deepeval({2}, suite="assistant"))


@green
def test_a_new_suite_beside_one_with_the_same_cases(h):
    h.main(deepeval())
    h.pr(deepeval(), deepeval({1, 2}, cases=range(4), suite="smoke"))


# Attempts


@red()
def test_a_lucky_second_attempt_hides_nothing(h):
    h.main(deepeval())
    h.pr(deepeval(), commit=h.pr(deepeval(range(10))))


@green
def test_two_more_attempts_outvote_one_failure(h):
    h.main(deepeval())
    commit = h.pr(deepeval({3}))
    h.pr(deepeval(), deepeval(), commit=commit)


@green
def test_only_the_cases_that_errored_ran_again(h):
    h.main(deepeval())
    h.pr(deepeval(cases=[3, 4]), commit=h.pr(deepeval(error={3, 4})))


# Errors


@red("errored")
def test_an_outage_on_main_excuses_no_outage(h):
    h.main(deepeval())
    h.main(deepeval(error=range(20)))
    h.pr(deepeval(error=range(20)))


@red("c3")
def test_a_few_errors_on_main_and_then_those_cases_fail(h):
    h.main(deepeval())
    h.main(deepeval(error={3, 4}))
    h.pr(deepeval({3}))


@green
def test_a_case_that_crashes_on_main_too(h):
    h.main(deepeval())
    h.main(deepeval(error={3}))
    h.pr(deepeval(error={3}))


@red("missing")
def test_a_case_that_errored_on_main_is_removed(h):
    h.main(deepeval())
    h.main(deepeval(error={19}))
    h.pr(deepeval(cases=range(19)))


@red("c15")
def test_main_lost_a_shard_and_the_change_breaks_it(h):
    h.main(deepeval())
    h.main(deepeval(cases=range(12)))
    h.pr(deepeval({15}))


def test_the_end_of_an_outage_fixes_nothing(h):
    h.main(deepeval())
    h.main(deepeval(error=range(9)))
    h.pr(deepeval())
    (suite,) = h.check()["suites"]
    assert (suite["counts"]["fixed"], suite["verdict"]) == (0, "No clear change")


# What is missing


@red("Correctness")
def test_a_metric_is_dropped_from_one_case(h):
    both = {"Correctness": 0.9, "Tone": 0.8}
    h.main(deepeval(metrics=both))
    h.pr(deepeval(cases=range(19), metrics=both), deepeval(cases=[19], metrics={"Tone": 0.8}))


@red("safety")
def test_the_only_suite_that_ran_is_another(h):
    h.main(deepeval(**SAFETY))
    h.pr(deepeval())


@expect(0, "not expected")
def test_a_suite_that_is_not_expected_is_still_named(h):
    h.main(deepeval())
    h.main(deepeval(), deepeval(**SAFETY))
    h.pr(deepeval())


# The main line


@red()
def test_main_jobs_finish_out_of_order(h):
    first, second = h.main(deepeval({1})), "b" * 40
    h.main(deepeval(), base=second)
    h.main(deepeval({1}), commit=second, base=first)
    h.pr(deepeval({1}))


@green
def test_a_pull_request_into_a_release_branch(h):
    release = h.pr(deepeval({5}), branch="release", base=h.main(deepeval()))
    h.pr(deepeval({5}), base=release)


@red()
def test_a_push_is_not_judged_against_its_own_branch(h):
    h.main(deepeval())
    h.pr(deepeval({5}), base=h.pr(deepeval({5})))


@expect(0, "has no runs")
def test_a_base_commit_with_no_job(h):
    h.main(deepeval())
    h.pr(deepeval(), base="f" * 40)


@red()
def test_a_deterministic_suite_goes_back_to_an_earlier_result(h):
    for fail in ({1}, (), ()):
        h.main(deepeval(fail, runDuration=0))
    h.pr(deepeval({1}, runDuration=0))


@red()
def test_many_commits_on_one_day_write_the_same_name(h):
    for fail in ({1, 2}, {1, 2}, {1, 2}, ()):
        h.main(table("results-2026-03-01.csv", fail))
    h.pr(table("results-2026-03-01.csv", {1}))


@green
def test_one_of_two_tables_is_deterministic(h):
    h.main(table("generation.csv"), table("retrieval.csv", {1}))
    h.pr(table("generation.csv"), table("retrieval.csv"))


@red()
def test_the_times_in_the_files_are_older_than_the_baselines(h):
    h.main(copied(FILES / "pytest-pr-hidden"))
    h.pr(copied(FILES / "pytest-pr-insert"))


# Lasting changes are no noise


@red()
def test_each_merge_fixes_one_more_case(h):
    for merge in range(10):
        h.main(deepeval(range(merge, 10), cases=range(60)))
    h.pr(deepeval({9, 30}, cases=range(60)))


@red()
def test_a_bad_merge_was_reverted_and_comes_back(h):
    for fail in ((), (), (), range(5), (), ()):
        h.main(deepeval(fail, cases=range(60)))
    h.pr(deepeval({0}, cases=range(60)))


@red()
def test_a_case_was_broken_for_a_while_and_breaks_again(h):
    for job in range(12):
        h.main(deepeval({7} if 3 < job < 8 else ()))
    h.pr(deepeval({7}))


@red("c9")
def test_a_change_mends_main_and_breaks_something_else(h):
    for job in range(7):
        h.main(deepeval({1} if job == 6 else ()))
    h.pr(deepeval({9}))


@red("c9")
def test_one_case_broke_for_one_commit_long_ago(h):
    for job in range(18):
        h.main(deepeval({1} if job == 3 else ()))
    h.pr(deepeval({9}))


def test_the_comment_says_since_when_main_is_broken(h):
    h.main(deepeval())
    broke = h.main(deepeval({1, 2}))
    h.main(deepeval({1, 2}))
    h.pr(deepeval({1, 2}))
    assert f"2 cases are already failing on main, since: `{broke[:7]}` (2 cases)" in h.opening()


def test_each_regression_has_its_record_in_words(h):
    for job in range(20):
        h.main(deepeval({1} if job % 4 == 1 else ()))
    h.pr(deepeval({1, 2, 3}))
    assert h.failing() == {"regressed": ["c2", "c3"]}
    assert "`c2` (passed its last 20 runs)" in h.opening()
    assert "`c1` (fails about 1 run in 4)" in h.opening()


# Scores


@green
def test_harm_falls(h):
    h.main(table(toxicity_score=lambda i: 0.7 + i % 7 / 50))
    h.pr(table(toxicity_score=lambda i: 0.05 + i / 200))


@red("which way is better")
def test_a_metric_of_no_known_direction_moves(h):
    h.main(table(score=lambda i: 0.5, zest=lambda i: 0.2 + i / 200))
    h.pr(table(score=lambda i: 0.5, zest=lambda i: 0.7 + i % 7 / 50))


@red("c6")
def test_one_score_collapses_in_a_steady_suite(h):
    h.main(table(faithfulness=lambda i: 0.7 + i / 100))
    h.pr(table(faithfulness=lambda i: 0.1 if i == 6 else 0.7 + i / 100))


# With no commit


@red("c4")
def test_two_prompts_with_no_commit(h):
    h.local(deepeval(params=SHORT), deepeval(params=LONG))
    h.local(deepeval({4}, params=SHORT), deepeval(params=LONG))


@red("c4")
def test_a_run_that_lasts_for_days_is_the_baseline_of_the_next_prompt(h):
    def of_two_days(**options):
        def write(folder, time):
            deepeval(**options)(folder, time)
            path = max(folder.glob("*.json"))
            path.write_text(json.dumps(json.loads(path.read_text()) | {"runDuration": 170_000}))

        return write

    h.local(of_two_days(params=SHORT))
    h.commit()
    h.local(of_two_days(fail={4}, params=LONG))


@green
def test_shards_with_no_commit(h):
    h.local(*shards())
    h.local(*shards(count=4))


@red("safety")
def test_a_suite_is_missing_with_no_commit(h):
    for _ in range(3):
        h.local(deepeval(), deepeval(**SAFETY))
    h.local(deepeval())


@red("c1")
def test_a_deterministic_suite_with_no_commit(h):
    for fail in ({1}, (), {1}):
        h.local(deepeval(fail, runDuration=0))


@red("c1")
def test_two_files_a_moment_apart_that_differ_only_in_name(h):
    table("before_20260301_090000.csv")(h.folder, h.time)
    table("after_20260301_090003.csv", {1})(h.folder, h.time)
    h.load(h.folder / "*.csv", h.db)
