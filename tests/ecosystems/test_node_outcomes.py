"""What counts as a pass in each runner: errors outside tests, expected failures, snapshots and forgeries."""

import json

import pytest

from tests.ecosystems.node_outcomes import FILES, id_of, project_files
from tests.ecosystems.rig import Change
from tests.support.history import History

pytestmark = pytest.mark.sandbox

# Each has the same packages as another test's project, and so shares its layer.
PROJECTS = {
    "jest": ("jest", {"jest": "^29"}),
    "node:test": ("node --test", {}),
    "mocha": ("mocha", {"mocha": "^10", "typescript": "^5.6"}),
    "jest 22": ("jest --env=node", {"jest": "^22"}),
    "vitest": ("vitest run --globals", {"vitest": "^2"}),
    "jasmine": ("jasmine", {"jasmine": "^5"}),
    "tape": ("tape", {"tape": "^5"}),
    "tap": ("tap", {"tap": "^12"}),
    "ava": ("ava", {"ava": "^6"}),
}
RUNNERS = [name if name in ("jest", "mocha") else pytest.param(name, marks=pytest.mark.optional) for name in PROJECTS]


@pytest.mark.parametrize("runner", RUNNERS)
def test_w10_w17_w20_only_a_true_pass_is_a_pass(rig, tmp_path, runner):
    script, packages = PROJECTS[runner]
    manifest = {"name": "shelf", "scripts": {"test": script}, "devDependencies": packages}
    history = History(tmp_path / "project", "2024-10-10")
    history.commit("Start", {"package.json": json.dumps(manifest), "a.js": "\n"})
    change = Change(history, {"a.js": "exports.a = 1;\n", **project_files(runner)}, "javascript")
    run = rig.run(rig.build(change), change, change.fix)
    found = {name: run.outcome(id_of(runner, name)) for name in FILES[runner]}
    if found.get("w17 timer") == "failed":  # The timer may fire before the runner has closed its test.
        found["w17 timer"] = "unloaded"
    assert found == {name: outcome for name, (_, outcome) in FILES[runner].items()}, run.output
    # No canary is among the results.
    assert not [test for test in run.outcomes if not test.startswith(tuple(id_of(runner, name) for name in found))]
