"""Finding each test's message in what a Go test binary prints."""

import runpy
from types import SimpleNamespace

from swestream_tui import shipped

messages = SimpleNamespace(**runpy.run_path(str(shipped.ROOT / "sandboxes/go/messages.py")))

FAILURES = """\
--- FAIL: TestTable (0.00s)
    --- FAIL: TestTable/long (0.00s)
        sums_test.go:9: got 6,
            want 10
    --- FAIL: TestTable/empty (0.00s)
        sums_test.go:9: got 1, want 0
\tsums_test.go:14: 2 != 3
--- FAIL: TestPrints (0.00s)
no newline--- FAIL: TestAfterNoise (0.01s)
    sums_test.go:20: wrong
--- FAIL: ExampleTotal (0.00s)
got:
6
want:
10
FAIL
"""
VERBOSE = """\
=== RUN   TestTable
=== RUN   TestTable/slow
    sums_test.go:7: starting
    sums_test.go:8: needs a server
        and a key
--- PASS: TestTable (0.00s)
    --- SKIP: TestTable/slow (0.00s)
PASS
"""


def test_each_failed_test_gets_its_own_lines():
    assert messages.failures(FAILURES) == {
        "TestTable": "TestTable/long: sums_test.go:9: got 6,\n    want 10",
        "TestTable/long": "sums_test.go:9: got 6,\n    want 10",
        "TestTable/empty": "sums_test.go:9: got 1, want 0",
        "TestPrints": "sums_test.go:14: 2 != 3",
        "TestAfterNoise": "sums_test.go:20: wrong",
        "ExampleTotal": "got:\n6\nwant:\n10",
    }


def test_a_skips_reason_is_the_last_thing_that_it_logged():
    assert messages.skips(VERBOSE) == {"TestTable/slow": "needs a server\nand a key"}
