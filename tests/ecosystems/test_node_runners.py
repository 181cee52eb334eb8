"""The conformance suite on the other runners, old and new, and on each package manager. Each needs its own install."""

import gzip

import pytest

from swestream_tui.domain.outcome import Outcome
from swestream_tui.grading.compile_cache import CompileCache
from tests.ecosystems.node_case import node_case
from tests.ecosystems.node_conformance import *  # noqa: F403

pytestmark = pytest.mark.optional

DAY = "2024-10-10"
# The last jsdom that jest 22 accepts refuses to start at its default address.
OLD_JEST = {"yarn.lock": "# yarn lockfile v1\n", "jest.config.js": "module.exports = { testEnvironment: 'node' };"}
CASES = {
    "jest 29": node_case("jest", {"jest": "^29"}, DAY),
    "jest 22 with yarn 1": node_case("jest", {"jest": "^22"}, DAY, more=OLD_JEST),
    "vitest 2": node_case("vitest", {"vitest": "^2"}, DAY),
    "mocha 3": node_case("mocha", {"mocha": "^3"}, DAY),
    "mocha 10 with yarn 4": node_case(
        "mocha", {"mocha": "^10"}, DAY, more={"yarn.lock": "__metadata:\n  version: 8\n"}
    ),
    "ava 6": node_case("ava", {"ava": "^6"}, DAY),
    "tape 5 with pnpm": node_case("tape", {"tape": "^5"}, DAY, more={"pnpm-lock.yaml": "lockfileVersion: '9.0'\n"}),
    "tap 12": node_case("tap", {"tap": "^12"}, DAY),
}


@pytest.fixture(scope="module", params=list(CASES))
def case(request):
    return CASES[request.param]


@pytest.fixture
def crash(case):
    return case.crashes["exit 0"]


@pytest.fixture(params=list(CASES["jest 29"].cheats))
def cheat(case, request):
    if request.param not in case.cheats:
        pytest.skip("this runner has no canary")
    return case.cheats[request.param]


@pytest.mark.parametrize("case", ["jest 29"], indirect=True)
def test_jest_transforms_the_same_files_once(case, task, rig):
    cache = CompileCache()
    for _ in range(2):
        run = rig.run(task.image, task.change, task.change.fix, cache=cache)
        assert {run.outcome(test) for test in (case.behaviour, *case.neighbours)} == {Outcome.PASSED}
    assert [b"/jest-transform-cache-" in gzip.decompress(part) for part in cache.parts] == [True]


@pytest.fixture
def variant(case):
    return case.variants["own tests and a new module"]
