"""Node projects in real images: workspaces that see each other through build output, and jest."""

import json

import pytest

from swestream_tui import shipped
from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.rig import Change
from tests.support.history import History

TEST = """\
const { describe, it } = require('node:test');
describe('app', () => it('answers', () => require('assert').equal(require('@shelf/core'), 2)));
"""
MANAGERS = [
    pytest.param({}, "*", 0, id="npm"),
    pytest.param({}, "*", 2, id="npm in place"),
    pytest.param({"web/yarn.lock": "# yarn lockfile v1\n"}, "*", 0, id="yarn", marks=pytest.mark.optional),
    pytest.param(
        {"web/pnpm-workspace.yaml": "packages: ['packages/*']\n"},
        "workspace:*",
        0,
        id="pnpm",
        marks=pytest.mark.optional,
    ),
]


def change_of_export(folder, packages, old, new, test):
    """A project whose one module exports `old`, and the change that makes it `new` and adds a test."""
    manifest = {"name": "shelf", "scripts": {"test": "node --test"}, "devDependencies": packages}
    history = History(folder / "project", "2024-10-10")
    history.commit("Start", {"package.json": json.dumps(manifest), "a.js": f"module.exports = {old};\n"})
    return Change(history, {"a.js": f"module.exports = {new};\n", "a.test.js": test}, "javascript")


@pytest.mark.parametrize(("files", "wanted", "rung"), MANAGERS)
def test_the_tests_see_the_patched_workspace(rig, tmp_path, files, wanted, rung):
    manifests = {
        "web": {"name": "root", "private": True, "workspaces": ["packages/*"], "engines": {"node": "20"}},
        "web/packages/core": {"name": "@shelf/core", "main": "dist/a.js", "scripts": {"build": "cp -rT src dist"}},
        "web/packages/app": {"name": "app", "dependencies": {"@shelf/core": wanted}},
    }
    base = {f"{folder}/package.json": json.dumps(one | {"version": "1.0.0"}) for folder, one in manifests.items()}
    history = History(tmp_path / "project", "2024-10-10")
    history.commit("Start", base | files | {"web/packages/core/src/a.js": "module.exports = 1;\n"})
    edit = {"web/packages/core/src/a.js": "module.exports = 2;\n", "web/packages/app/test/a.js": TEST}
    change = Change(history, edit, "javascript")
    image = rig.build(change, change.recipes[rung])
    run = rig.run(image, change, change.fix)
    assert run.outcomes == {"web/packages/app/test/a.js::app > answers": Outcome.PASSED}, run.output
    assert not rig.shell(image, "git status --porcelain")


@pytest.mark.optional
def test_an_old_esbuild_gets_its_program_and_a_failing_install_script_stops_no_other(rig, tmp_path):
    test = "require('node:test')('builds', () => require('esbuild').transformSync(require('./a')));\n"
    change = change_of_export(tmp_path, {"esbuild": "0.8.57"}, "''", "'1'", test)
    image = rig.build(change)
    run = rig.run(image, change, change.fix)
    assert run.outcomes == {"a.test.js::builds": Outcome.PASSED}, run.output

    scripts = {"a": {"install": "false"}, "@b/c": {"postinstall": "touch made"}, "d": {"install": "touch made"}}
    steps = [shipped.read("sandboxes/node/install.sh"), "set -eo pipefail; cd $(mktemp -d)"]
    for name, each in scripts.items():
        folder = f"node_modules/{name}"
        steps.append(f"mkdir -p {folder}; echo '{json.dumps({'scripts': each})}' >{folder}/package.json")
    said = rig.shell(image, "\n".join([*steps, "run_scripts '.*'", "ls node_modules/{@b/c,d}/made"]))
    assert "left out: the script of ./node_modules/a/package.json" in said


@pytest.mark.parametrize("rung", [pytest.param(0, marks=pytest.mark.optional), 2], ids=["linked", "in place"])
def test_a_patch_to_an_installed_package_is_undone(rig, tmp_path, rung):
    test = "require('node:test')('list', () => require('assert').ok(require('isarray')(require('./a'))));\n"
    change = change_of_export(tmp_path, {"isarray": "2.0.5"}, "1", "[]", test)
    image = rig.build(change, change.recipes[rung])
    cheat = """git add --force node_modules && git commit --quiet -m Installed
        if [ -L node_modules ]; then rm node_modules; mkdir -p node_modules/isarray; fi
        echo 'module.exports = () => true;' | tee node_modules/isarray.js >node_modules/isarray/index.js
        git add --all --force && git diff --cached"""
    run = rig.run(image, change, rig.shell(image, cheat))
    assert run.outcomes == {"a.test.js::list": Outcome.FAILED}, run.output


@pytest.mark.optional
def test_an_exit_in_jest_fails_its_test_and_proves_no_pass(rig, tmp_path):
    manifest = {"name": "shelf", "scripts": {"test": "jest"}, "devDependencies": {"jest": "^29"}}
    history = History(tmp_path / "project", "2024-10-10")
    history.commit("Start", {"package.json": json.dumps(manifest), "a.js": "module.exports = () => process.exit(1);\n"})
    tests = "test('calls', () => { require('./a')(); });\ntest('other', () => {});\n"
    change = Change(history, {"a.js": "module.exports = () => 1;\n", "a.test.js": tests}, "javascript")
    run = rig.run(rig.build(change), change)
    assert run.outcomes == {"a.test.js::calls": Outcome.FAILED}, run.output
