"""The test agent. Of its work only a command, the names of existing tests and one new file are kept."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import Field

from swestream_tui.agents import written_tests
from swestream_tui.agents.excerpts import file_tree, passages, readable, trial_report
from swestream_tui.agents.proposal import Proposal, show_helpers
from swestream_tui.agents.runner import AgentRunner, GaveUp
from swestream_tui.domain.change import Change, ChangedFile, FileStatus, Role
from swestream_tui.domain.listing import derive, family_of
from swestream_tui.domain.outcome import Outcome, Trial
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import Environment, Runner, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Suite
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.diagnosis import missing_list
from swestream_tui.experiments.suites import plan_for, test_files
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import NotApplied
from swestream_tui.sandbox.protocol import Command, Session
from swestream_tui.settings.model import AgentRole

_PREPARE = """cp "$INPUT/fix" /tmp/fix.patch
for patch in fix tests written; do git apply --whitespace=nowarn --allow-empty "$INPUT/$patch" || exit; done
"""


class TestsAnswer(Proposal):
    environment_at_fault: bool = False
    existing_tests: list[str] = Field([], description="Paths of test files that the repository already has.")
    new_test_file: str = Field("", description="The path of the one file that you wrote, relative to /testbed.")


class EnvironmentAtFault(Exception):
    """The agent holds that no choice of tests can help until the environment is mended. The message says why."""


class Found(NamedTuple):
    suite: Suite
    trial: Trial
    subject: ChangeInRepo
    """The change as if it had come with the agent's tests."""


class _Unproved(Exception):
    """The agent's choice gives no task. The message is for the agent."""


@dataclass(frozen=True)
class TestAgent:
    agents: AgentRunner
    bench: Workbench
    change: Change
    environment: Environment
    earlier: Suite | None
    """The tests that fell short, if any were chosen."""

    async def find_tests(self, failure: str, trial: Trial | None) -> Found:
        """A suite that has given both lists in a trial. `failure` and `trial` show what was wrong with the last one.

        Raises `GaveUp` or `EnvironmentAtFault`.
        """
        await self.agents.require(AgentRole.TESTS)
        bench, image = self.bench, await self.bench.image(self.environment)
        values = await asyncio.to_thread(self._values, failure, trial)
        proved: list[Found] = []

        async def check(answer: TestsAnswer) -> str:
            try:
                if answer.possible and not answer.environment_at_fault:
                    proved.append(await self._prove(answer, session))
            except (_Unproved, written_tests.Unfit, NotApplied) as error:
                return str(error)
            except Unsupported as error:
                return f"No test command could be derived ({error}). Name test files, or give test_command and reader."
            return ""

        async with bench.runtime.sandbox.open(image, bench.limits, bench.activity) as session:
            await self._prepare(session)
            answer, _ = await self.agents.ask(AgentRole.TESTS, values, TestsAnswer, check, session)
        if proved:
            return proved[-1]
        if answer.environment_at_fault:
            raise EnvironmentAtFault(answer.reason)
        raise GaveUp(f"the test agent found no way: {answer.reason}")

    async def _prove(self, answer: TestsAnswer, session: Session) -> Found:
        path = written_tests.relative(answer.new_test_file)
        text = await written_tests.fetch(session, path) if path else ""
        suite, subject, written = await asyncio.to_thread(self._suite, answer, path, text)
        if self.earlier and suite.plan == self.earlier.plan and suite.generated_patch == self.earlier.generated_patch:
            raise _Unproved("That is what was tried already. Change something, or answer with `possible` false.")
        runner = SuiteRunner(self.bench, self.change, self.environment, suite)
        trial = await runner.trial()
        lists = runner.lists(trial)
        if missing := missing_list(lists, trial.pair):
            raise _Unproved(f"{missing[1]}\n{trial_report(lists, trial.pair)}")
        for test, outcome in trial.pair.after.outcomes.items():
            if family_of(suite.plan, test) in written and outcome is not Outcome.PASSED:
                raise _Unproved(f"your test {test} does not pass after the fix\n{trial_report(lists, trial.pair)}")
        if fault := await runner.false_passes(lists):
            raise _Unproved(fault)
        return Found(suite, trial, subject)

    def _suite(self, answer: TestsAnswer, path: str, text: str) -> tuple[Suite, ChangeInRepo, set[str]]:
        """The suite that the answer describes, the change with its tests, and the families of those in `text`."""
        bench = self.bench
        runner = answer.runner((self.earlier and self.earlier.runner) or self.environment.recipe.runner)
        subject, patch = _with_existing(bench.in_repo(self.change), answer.existing_tests), ""
        others = self._touched(subject, runner)
        if path:
            written_tests.refuse_unfit(subject, path, text)
            subject, patch = written_tests.add(bench.mirror, bench.candidate.merge_commit, subject, path, text)
        plan = plan_for(bench.ecosystem, subject, runner)
        written = set(plan.touched) - others
        written_tests.refuse_miscounted(written)
        return Suite(plan, patch, self.agents.model(AgentRole.TESTS), runner), subject, written

    def _touched(self, subject: ChangeInRepo, runner: Runner | None) -> set[str]:
        try:
            return set(plan_for(self.bench.ecosystem, subject, runner).touched)
        except Unsupported:
            return set()

    async def _prepare(self, session: Session) -> None:
        """Applies the fix and the tests so far in the agent's sandbox."""
        suite = self.earlier or Suite(TestPlan("", {}))
        await show_helpers(session, suite.plan.helpers)
        files = {"fix": self.change.fix, "tests": self.change.test_patch, "written": suite.generated_patch}
        result = await session.run(Command(_PREPARE, 120, {name: text.encode() for name, text in files.items()}))
        if result.exit_code != 0:
            raise GaveUp(f"the change does not apply in the image: {result.output}")

    def _values(self, failure: str, trial: Trial | None) -> dict[str, Any]:
        change, suite = self.change, self.earlier
        report = trial_report(derive(suite.plan, [trial.pair], trial.base), trial.pair) if suite and trial else ""
        return {
            "title": self.bench.candidate.title,
            "passages": passages(change),
            "fix": readable(change.fix),
            "tests": readable(change.test_patch),
            "written": "\n".join(file.path for file in files_of(suite.generated_patch)) if suite else "",
            "command": suite.plan.command if suite else "",
            "failure": failure,
            "trial": report,
            "files": file_tree(test_files(self.bench.in_repo(change))),
        }


def _with_existing(subject: ChangeInRepo, names: list[str]) -> ChangeInRepo:
    """The rules choose the files that a change touches, so these are given to them as if it did."""
    paths = set(map(written_tests.relative, names))
    if strange := paths.difference(test_files(subject)):
        raise written_tests.Unfit(f"{min(strange)} is not one of the repository's test files")
    paths -= {file.path for file in subject.change.files}
    files = (*subject.change.files, *(ChangedFile(path, Role.TEST, FileStatus.MODIFIED) for path in sorted(paths)))
    return replace(subject, change=replace(subject.change, files=files))
