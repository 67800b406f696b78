"""Says which tests are slow. `make test` leaves them out, and `make test-slow` runs them.

A test is slow if it needs a browser or if its id starts with one of the prefixes below.
"""

import pytest

_SLOW = (
    # They start many processes, or install something.
    "tests/faults/",
    "tests/installation/",
    "tests/demo/",
    "tests/docs/test_docs.py::test_the_examples_run",
    "tests/readers/test_plugins.py",
    "tests/web/test_downloads.py",
    "tests/web/test_firefox.py",
    # They publish sites, or run the whole CI loop against git repositories.
    "tests/publish/",
    "tests/ci/",
    "tests/formats/test_commands.py",
    "tests/formats/test_stored_credentials.py::test_a_site_holds_none",
    "tests/reviews/test_publishing.py",
    # They try hundreds of generated inputs, or very large ones.
    "tests/analysis/test_noise.py::test_it_is_seldom_surprised",
    "tests/analysis/test_noise.py::test_the_command_tells_a_noisy_suite",
    "tests/analysis/test_known_histories.py::test_generated_history",
    "tests/analysis/test_pairing.py::test_pairing_only_what_changed",
    "tests/analysis/test_search.py::test_no_input_is_an_error",
    "tests/histories/test_combinations.py",
    "tests/histories/test_oracle.py",
    "tests/histories/test_relatives.py",
    "tests/importing/test_identity.py::test_order_batching",
    "tests/importing/test_identity.py::test_the_size_of_a_batch",
    "tests/readers/test_benchmark_inputs.py",
    "tests/readers/test_fuzz.py",
    "tests/readers/test_limits.py",
    "tests/readers/test_table_layouts.py::test_any_document",
    # They fetch every page of a site.
    "tests/pages/test_one_story.py::test_no_link_is_dead",
    "tests/pages/test_serving.py::test_no_dead_link",
    "tests/pages/test_serving.py::test_no_value_of_any_parameter",
    "tests/pages/test_untrusted_text.py",
    "tests/web/test_bundle.py",
    "tests/web/test_databases.py::test_every_link_works",
    "tests/web/test_permissions.py::test_matrix",
    # They fetch and run the sentence model.
    "tests/themes/test_model.py",
)
# These match a prefix above, and run all the same, so that `make test` touches every area.
_EXCEPT = (
    "tests/ci/test_baselines.py::test_a_pull_request",
    "tests/publish/test_contents.py::test_runs_left_out_are_in_no_byte",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`; see tests/slow.py")


@pytest.hookimpl(tryfirst=True)  # Before -m reads the markers.
def pytest_collection_modifyitems(items):
    for item in items:
        is_listed = item.nodeid.startswith(_SLOW) and not item.nodeid.startswith(_EXCEPT)
        if is_listed or "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
