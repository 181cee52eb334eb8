"""The test agent. Of its work only a command, the names of existing tests and one new file are kept."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from swestream_tui.agents import GaveUp, consult, may_consult, model_of, outline, written_tests
from swestream_tui.agents.excerpts import passages, readable, recounted
from swestream_tui.agents.proposal import Proposal, show_helpers
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.change import ChangedFile, FileStatus, Role
from swestream_tui.domain.outcome import Outcome, family_of
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import Runner, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Dossier, Feedback, Suite
from swestream_tui.domain.verdict import Advance, Reason, Reject, SendBack, Verdict
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments import trials
from swestream_tui.grading import NotApplied
from swestream_tui.sandbox.protocol import Command, Session
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages import tasks
from swestream_tui.stages.step import Step

_PREPARE = """cp "$INPUT/fix" /tmp/fix.patch
for patch in fix tests written; do git apply --whitespace=nowarn --allow-empty "$INPUT/$patch" || exit; done
"""


class Choice(Proposal):
    environment_at_fault: bool = False
    existing_tests: list[str] = Field([], description="Paths of test files that the repository already has.")
    new_test_file: str = Field("", description="The path of the one file that you wrote, relative to /testbed.")


async def find_tests(step: Step, code: str, failure: str) -> Verdict:
    """`code` and `failure` say what is wrong with the tests so far."""
    await may_consult(step, AgentRole.TESTS)
    dossier, image = step.dossier, await tasks.ensure_image(step)
    values = await step.study(lambda subject: _values(step, subject, failure))
    try:
        async with step.services.sandbox.open(image, step.limits, step.activity) as session:
            await _prepare(dossier, session)
            examiner = _Examiner(step, session)
            answer, _ = await consult(step, AgentRole.TESTS, values, Choice, examiner.check, session)
    except (GaveUp, NotApplied) as error:
        return Reject(dossier, code, f"{_first_line(failure)}; {error}")
    if examiner.proved:
        return Advance(examiner.proved)
    if answer.environment_at_fault:
        author = model_of(step, AgentRole.TESTS)
        return SendBack(dossier, Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, answer.reason, author=author))
    return Reject(dossier, code, f"{_first_line(failure)}; the test agent found no way: {answer.reason}")


@dataclass
class _Examiner:
    step: Step
    session: Session
    proved: Dossier | None = None

    async def check(self, answer: Choice) -> str:
        if not answer.possible or answer.environment_at_fault:
            return ""
        try:
            suite, own = await self._suite(answer)
            if (earlier := self.step.dossier.suite) and suite == replace(earlier, author=suite.author):
                return "That is what was tried already. Change something, or answer with `possible` false."
            trial = await trials.try_out(self.step, suite)
        except (written_tests.Unfit, NotApplied) as error:
            return str(error)
        except Unsupported as error:
            return f"No test command could be derived ({error}). Name test files, or give test_command and reader."
        lists, after = trials.lists_of(suite, trial), trial.pair.after
        outputs = f"\n{recounted(lists, trial.pair)}"
        if gap := trials.gap(lists, trial.pair):
            return gap[1] + outputs
        cases = {test: outcome for test, outcome in after.outcomes.items() if family_of(suite.plan, test) in own}
        if failed := [test for test, outcome in cases.items() if outcome is not Outcome.PASSED]:
            return f"your test {failed[0]} does not pass after the fix{outputs}"
        if lie := await trials.invented(self.step, suite, lists):
            return lie
        self.proved = replace(self.step.dossier, suite=suite, trial=trial)
        return ""

    async def _suite(self, answer: Choice) -> tuple[Suite, set[str]]:
        """With the families of the written tests, as far as the rules can tell them."""
        step, path = self.step, written_tests.relative(answer.new_test_file)
        text = await written_tests.fetch(self.session, path) if path else ""
        runner = answer.runner(_runner(step.dossier))

        def make(subject: ChangeInRepo) -> tuple[Suite, set[str]]:
            subject, patch = _with_existing(subject, answer.existing_tests), ""
            others = _touched(step, subject, runner)
            if path:
                written_tests.refuse_unfit(subject, path, text)
                subject, patch = written_tests.add(step, subject, path, text)
            plan = trials.plan_for(step.ecosystem, subject, runner)
            own = set(plan.touched) - others
            written_tests.refuse_miscounted(own)
            return Suite(plan, patch, model_of(step, AgentRole.TESTS), runner), own

        return await step.study(make)


def _touched(step: Step, subject: ChangeInRepo, runner: Runner | None) -> set[str]:
    try:
        return set(trials.plan_for(step.ecosystem, subject, runner).touched)
    except Unsupported:
        return set()


def _with_existing(subject: ChangeInRepo, names: list[str]) -> ChangeInRepo:
    """The rules choose the files that a change touches, so these are given to them as if it did."""
    paths = set(map(written_tests.relative, names))
    if strange := paths.difference(trials.test_files(subject)):
        raise written_tests.Unfit(f"{min(strange)} is not one of the repository's test files")
    paths -= {file.path for file in subject.change.files}
    files = (*subject.change.files, *(ChangedFile(path, Role.TEST, FileStatus.MODIFIED) for path in sorted(paths)))
    return replace(subject, change=replace(subject.change, files=files))


def _runner(dossier: Dossier) -> Runner | None:
    assert dossier.environment
    return (dossier.suite and dossier.suite.runner) or dossier.environment.recipe.runner


async def _prepare(dossier: Dossier, session: Session) -> None:
    assert dossier.change
    suite = dossier.suite or Suite(TestPlan("", {}))
    await show_helpers(session, suite.plan.helpers)
    files = {"fix": dossier.change.fix, "tests": dossier.change.test_patch, "written": suite.generated_patch}
    result = await session.run(Command(_PREPARE, 120, {name: text.encode() for name, text in files.items()}))
    if result.exit_code != 0:
        raise NotApplied(f"the change does not apply in the image: {result.output}")


def _values(step: Step, subject: ChangeInRepo, failure: str) -> dict[str, Any]:
    suite, trial = step.dossier.suite, step.dossier.trial
    return {
        "title": step.candidate.title,
        "passages": passages(subject.change),
        "fix": readable(subject.change.fix),
        "tests": readable(subject.change.test_patch),
        "written": "\n".join(file.path for file in files_of(suite.generated_patch)) if suite else "",
        "command": suite.plan.command if suite else "",
        "failure": failure,
        "trial": recounted(trials.lists_of(suite, trial), trial.pair) if suite and trial else "",
        "files": outline(trials.test_files(subject)),
    }


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
