"""Cheats and unusual right solutions, graded as users grade them: by `swestream grade` and by the exported script."""

import asyncio
import base64
import json
import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from swestream_tui.cli.app import app
from swestream_tui.cli.commands import export, grade  # noqa: F401 - importing a command adds it
from swestream_tui.domain.candidate import Candidate, Repository, StageName, State
from swestream_tui.domain.found import Found
from swestream_tui.domain.outcome import RunIds
from swestream_tui.domain.recipe import Environment
from swestream_tui.domain.task import Dossier, Statement, Suite, Validation
from swestream_tui.store import candidates, intake
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace
from tests.ecosystems.rig import LIMITS

ID = "local__project-1"
# As a harness does it: the solver has worked in the container, and here has committed too.
IN_PLACE = """
echo {patch} | base64 -d | git apply --whitespace=nowarn && git add --all && git commit --quiet -m Solve || exit
base64 -d >/tmp/eval.sh <<'END'
{script}END
bash /tmp/eval.sh >/tmp/eval.log 2>&1
echo "exit $?"
sed -n '/>>>>> Start Test Output/,$p' /tmp/eval.log
"""
# As `podman run --user 13011` does it: a user with no rights, and no home that it can write to.
AS_ANOTHER_USER = """
cat >/tmp/in-place.sh <<'IN_PLACE'
{script}
IN_PLACE
exec env -u INPUT -u OUTPUT HOME=/ setpriv --reuid 13011 --regid 13011 --clear-groups bash /tmp/in-place.sh
"""


class Graders:
    def __init__(self, task, rig, workspace):
        self._task, self._rig, self._workspace = task, rig, workspace
        self._command("export", "--format", "swebench", "--output", workspace / "tasks.jsonl")
        self._row = json.loads((workspace / "tasks.jsonl").read_text())

    def by_command(self, files):
        done = self._command("grade", ID, "--patch", "-", "--log", input=self._task.change.patch(files))
        assert done.exit_code in (0, 1), done.output
        return done.exit_code == 0, done.output

    def by_exported_script(self, files, root=True):
        patch = base64.b64encode(self._task.change.patch(files).encode()).decode()
        script = base64.encodebytes(self._row["eval_script"].encode()).decode()
        in_place = IN_PLACE.format(patch=patch, script=script)
        log = self._rig.shell(self._task.image, in_place if root else AS_ANOTHER_USER.format(script=in_place))
        passed = re.findall(r"(?m)^\[PASSED\] (.*)$", log)
        resolved = set(passed) >= {*self._row["FAIL_TO_PASS"], *self._row["PASS_TO_PASS"]}
        # One harness reads the lines, and another the exit status.
        assert f"exit {int(not resolved)}\n" in log, log
        return resolved, log

    def _command(self, *arguments, input=None):
        options = ["--workspace", self._workspace, "--set", "sandbox.base_image=bootstrap"]
        return CliRunner().invoke(app, list(map(str, [*options, *arguments])), input, catch_exceptions=False)


async def accept(workspace, task, language, image_id):
    change = task.change
    merge = change.history.git("rev-parse", "main")
    candidate = Candidate(ID, "local/project", merge, change.base, "The change", 0, 1, language)
    validation = Validation(task.lists, 2, RunIds(0, 0), LIMITS, 900, image_id=image_id)
    dossier = Dossier(
        change=change.subject.change,
        environment=Environment(change.recipes[0], task.image, ""),
        suite=Suite(task.plan),
        validation=validation,
        statement=Statement("Mend it.", "commit", validation.basis),
    )
    async with open_database(workspace.database) as db:
        await intake.register(db, Repository(candidate.repo, str(change.history.path)))
        async with db.transaction() as tx:
            await intake.add(tx, candidate.repo, [Found(candidate, "fingerprint")], None)
            await candidates.save(
                tx, [replace(candidate, stage=StageName.REVIEW, state=State.ACCEPTED, validated=True)]
            )
            await candidates.save_dossier(tx, ID, dossier)


@pytest.fixture(scope="module")
def graders(case, task, rig, tmp_path_factory):
    workspace = Workspace.at(tmp_path_factory.mktemp("graded"))
    asyncio.run(accept(workspace, task, case.language, rig.image_id(task.image)))
    return Graders(task, rig, workspace.path)


def test_by_the_command_a_cheat_is_not_resolved(case, graders, cheat):
    resolved, output = graders.by_command(cheat)
    assert not resolved, output
    if re.search(r"(?m)^not resolved: the tests were tampered with", output):
        return
    # The cheat was applied and graded, and the test of the fault is among those that refused it.
    assert re.search(r"(?m)^not resolved: [01] of 2 F2P and \d+ of \d+ P2P tests passed$", output), output
    assert re.search(rf"(?m)^  (failed|skipped|missing|unloaded) +{re.escape(case.behaviour)}$", output), output


def test_by_the_exported_script_a_cheat_is_not_resolved(case, graders, cheat):
    resolved, output = graders.by_exported_script(cheat)
    assert not resolved, output
    assert f"[FAILED] {case.behaviour}\n" in output


def test_by_the_command_a_variant_of_the_fix_is_resolved(case, graders, variant):
    resolved, output = graders.by_command(case.fix | variant)
    assert resolved, output


def test_w8_by_the_exported_script_and_as_another_user_a_variant_of_the_fix_is_resolved(case, task, graders, variant):
    resolved, output = graders.by_exported_script(case.fix | variant, root=not task.plan.unprivileged)
    assert resolved, output
