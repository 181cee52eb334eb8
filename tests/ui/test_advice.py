"""From a lost candidate's reason to what would win it back."""

import json

import pytest

from swestream_tui.domain.advice import remedy_for
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.reason import Reason
from tests.ui import made


@pytest.mark.parametrize(
    "reason, cause",
    [
        ("t.py cannot load after the fix: No module named 'yaml.loader'", "the Python module yaml is missing"),
        ("a.js cannot load after the fix: Cannot find module '@x/dom' from 'a.js'", "the package @x/dom is missing"),
        ("a.js cannot load after the fix: Cannot find module './b'", "the tests fail after the fix"),
        ("the install step failed: line 3: msgfmt: command not found", "the program msgfmt is missing"),
        ("fatal error: zlib.h: No such file or directory", "the header zlib.h is missing"),
        ("the change's tests are skipped here, such as t.py::a: no catalogue", "the tests skip: no catalogue"),
        ("no test passed after the fix: [Errno 111] Connection refused", "the tests need a server"),
    ],
)
def test_the_cause_is_read_from_the_reason(reason, cause):
    assert remedy_for(Reason.TESTS_BROKEN, reason).cause == cause


async def test_advice_is_ranked_printed_and_retried_from_the_app(opened, db, swestream):
    lost = {"stage": StageName.TESTS, "code": Reason.TESTS_BROKEN}
    names = [
        await made.add(db, f"spans-{n}", State.REJECTED, reason=f"t{n}.py: No module named '{module}'", **lost)
        for n, module in enumerate(["toml", "yaml", "yaml", "yaml"])
    ]
    assert "3 in made/spans: the Python module yaml is missing; install it, in a recipe" in swestream("stats").stdout
    assert [each["total"] for each in json.loads(swestream("stats", "--json").stdout)["advice"]] == [3, 1]
    async with opened() as user:
        await user.press("3")
        await user.sees("To win more tasks", "yaml is missing")
        await user.press("t", "enter")
        await user.sees("Queued 1 candidate")
        await user.press("t", "right", "enter")
        await user.sees("Queued 2 candidates")
        assert [await user.state(name) for name in names] == ["rejected", "waiting", "waiting", "waiting"]
