from tests.ecosystems.conformance import *  # noqa: F403
from tests.ecosystems.node_case import (  # noqa: F401
    node_case,
    test_a_test_that_ends_the_process_fails,
    test_an_error_while_loading_is_no_test,
    test_the_reader_counts_as_the_runner_does,
)

CASE = node_case("node:test", {}, "2024-10-10")
