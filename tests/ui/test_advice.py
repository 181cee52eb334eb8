"""From a lost candidate's reason to what would win it back."""

import json
import tomllib

import pytest

from swestream_tui.domain import mending
from swestream_tui.domain.advice import remedy_for
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.events import Finished
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.verdict import Reject
from swestream_tui.settings import load_settings
from swestream_tui.settings.recipes import RecipeSettings
from swestream_tui.store import advice_trials, candidates, records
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
        ("the tests skip: no font (after 3 attempts at environment)", "the tests skip: no font"),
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


async def test_one_key_opens_the_recipe_and_the_rest_follow_a_trial_that_works(opened, db, workspace):
    lost = {"stage": StageName.TESTS, "code": Reason.TESTS_BROKEN, "reason": "t.py: No module named 'yaml'"}
    names = [await made.add(db, f"spans-{n}", State.REJECTED, merged_at=n, **lost) for n in range(3)]
    other = lost | {"reason": "t.py: No module named 'toml'"}
    await made.add(db, "spans-toml", State.REJECTED, **other)
    workspace.settings_file.write_text("# mine\n[select]\nmax_per_repo = 7\n")

    async def trial_ends(code):
        async with db.transaction() as tx:
            await records.apply(tx, await records.get(tx, names[-1]), Finished(Reject(Dossier(), code, lost["reason"])))
        await advice_trials.follow(db, names[-1])

    with workspace.lock():  # As if an engine ran in another process.
        async with opened() as user:
            await user.press("3")
            await user.sees("yaml is missing")
            await user.press("e")
            await user.sees("pip install yaml", "3 candidates of made/spans", "these settings can be read")
            await user.press("up", "home", "x", "ctrl+s")
            await user.is_told("Unknown setting")
            await user.press("backspace", "ctrl+s")
            assert [await user.state(name) for name in names] == ["rejected", "rejected", "waiting"]
            await trial_ends(Reason.TESTS_BROKEN)
            await user.is_told("is still lost")
            await user.press("e", "end", *"2", "ctrl+s")
            await trial_ends(Reason.NO_F2P)
            await user.is_told("Retrying 3 more candidates")
    settings = load_settings(workspace.settings_file)
    assert (settings.select.max_per_repo, settings.recipes["made/spans"].setup.split()[0]) == (7, "pip")
    assert [(await candidates.get(db, name)).state for name in names] == ["waiting", "waiting", "rejected"]


@pytest.mark.parametrize(
    "before", ["", "[tests]", "[tests]\nrun_minutes = 3 # short\nhang_seconds = 2\n[select]\nmax_per_repo = 7\n"]
)
def test_a_setting_is_proposed_without_disturbing_the_others(before):
    setting = remedy_for(Reason.TIMED_OUT, "the tests did not end, within tests.run_minutes").setting
    text, at = mending.with_settings(before, setting.partition(".")[0], {setting.partition(".")[2]: 20})
    old = tomllib.loads(before)
    assert tomllib.loads(text) == old | {"tests": old.get("tests", {}) | {"run_minutes": 20}}
    assert text.split("\n")[at - 1] == "run_minutes = 20"


def test_a_recipe_without_an_install_adds_to_that_of_the_rules():
    rules = Recipe("lean", ("python=3.12", "pip"), (), Layer("project", "cd src && pip install ."))
    added = RecipeSettings(toolchain=("python=3.9", "gettext"), setup="make").added_to(rules)
    assert (added.name, added.toolchain) == ("lean", ("pip", "python=3.9", "gettext"))
    assert added.install.script == "(\ncd src && pip install .\n)\nmake"


def test_a_script_that_a_skip_names_is_proposed_to_run_before_the_tests():
    text, _ = mending.with_recipe("", "made/spans", "the tests skip: Generate .mo with scripts/make-mo.sh; `rm -rf`")
    recipe = RecipeSettings.model_validate(tomllib.loads(text)["recipes"]["made/spans"]).recipe()
    assert (recipe.runner.before, recipe.runner.command) == ("bash scripts/make-mo.sh", "")
