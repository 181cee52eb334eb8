"""An ecosystem's recipes and test plan, run in real sandboxes with no engine around them."""

import asyncio
from contextlib import AsyncExitStack, contextmanager
from functools import cached_property

from swestream_tui import ecosystems
from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import Exam, Grader
from swestream_tui.sandbox.protocol import Command
from swestream_tui.services import open_services
from swestream_tui.settings import load_settings
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

LIMITS = Limits(cpus=2, memory=4 * 2**30, storage=8 * 2**30)


class Change:
    """Commits a change on top of a history."""

    def __init__(self, history, files, language):
        self.history = history
        self.base = history.git("rev-parse", "HEAD")
        merge = history.commit("The change", files)
        self.mirror = Mirror(history.path / ".git")
        change = self.mirror.change(Candidate("id", "local/project", merge, self.base, "", 0))
        self.subject = ChangeInRepo(*map(self.mirror.snapshot, (self.base, merge)), change, history.now, language)
        self.ecosystem = ecosystems.for_language(language)
        self.fix, self.test_patch = change.fix, change.test_patch

    @cached_property
    def recipes(self):
        return list(self.ecosystem.recipes(self.subject))

    @cached_property
    def plan(self):
        return self.ecosystem.plan(self.subject)

    @cached_property
    def whole_plan(self):
        """The plan that runs the project's whole suite."""
        return self.ecosystem.plan(self.subject, more=self.ecosystem.suite(self.subject))

    def patch(self, files):
        """A solution that writes these files over base."""
        self.history.git("checkout", "-q", "--detach", self.base)
        self.history.write(files)
        self.history.git("add", "--all", "--force")
        return self.history.git("diff", "--binary", "--no-renames", self.base, self.history.commit("Solve")) + "\n\n"


class Rig:
    def __init__(self, services, wait):
        self._services, self._wait = services, wait

    def build(self, change, recipe=None):
        """The image of a recipe: by default, of the first."""
        recipe, commit = recipe or change.recipes[0], change.base
        build = self._services.runtime.images.build(
            recipe, commit, lambda: change.mirror.testbed(commit), LIMITS, Activity()
        )
        return self._wait(build)

    def build_as_a_stage(self, change):
        """Like `build`, with what the environment stage does around it."""
        candidate = Candidate("id", "local/project", "", change.base, "", 0, language=change.subject.language)
        bench = Workbench(self._services.runtime, change.mirror, candidate, LIMITS, 900, Activity())
        return self._wait(bench.build(change.recipes[0]))

    def run(
        self, image, change, solution="", turn=0, tests=True, only=None, clock_offset=0, more=(), cache=None, **exam
    ):
        """`more` are patches to apply after the change's tests."""
        patches = [change.test_patch, *more] if tests else []
        exam = Exam(change.base, change.plan, patches, only=only, clock_offset=clock_offset, **exam)
        grader = Grader(self._services.runtime.sandbox, image, LIMITS, 900, Activity(), cache)
        return self._wait(grader.run(exam, solution, turn))

    def image_id(self, image):
        return self._wait(self._services.runtime.images.id_of(image))

    def lineage(self, image):
        return self._wait(self._services.runtime.images.lineage(image))

    def shell(self, image, script):
        result = self._wait(self._services.runtime.sandbox.run(image, Command(script, 300), LIMITS, Activity()))
        assert result.exit_code == 0, result.output
        return result.output


@contextmanager
def open_rig(folder):
    workspace = Workspace.at(folder)
    workspace.create()
    settings = load_settings(workspace.settings_file, ["sandbox.base_image=bootstrap"])
    stack = AsyncExitStack()
    with asyncio.Runner() as runner:
        try:
            db = runner.run(stack.enter_async_context(open_database(workspace.database)))
            yield Rig(runner.run(stack.enter_async_context(open_services(workspace, settings, db))), runner.run)
        finally:
            runner.run(stack.aclose())
