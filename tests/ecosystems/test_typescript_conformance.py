from tests.ecosystems.conformance import *  # noqa: F403
from tests.ecosystems.node_case import (  # noqa: F401
    node_case,
    test_a_test_that_ends_the_process_fails,
    test_an_error_while_loading_is_no_test,
    test_the_reader_counts_as_the_runner_does,
)

CASE = node_case("mocha", {"mocha": "^10", "typescript": "^5.6"}, "2024-10-10", typescript=True)


def test_dependencies_are_those_of_the_date_without_the_linter(task, rig):
    versions = rig.shell(task.image, task.change.recipes[0].versions).split("\n")
    assert {"mocha@10.7.3", "typescript@5.6.2"} <= set(versions)
    assert not [line for line in versions if line.startswith("xo@")]
