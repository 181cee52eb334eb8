"""Whether a solver could know everything that the hidden tests take from the fix."""

import re
from collections.abc import Sequence

from swestream_tui.analysis.parsed_change import holds
from swestream_tui.analysis.wording import flat
from swestream_tui.checks.coverage import untold
from swestream_tui.domain.behaviour import NOT_TOLD
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.evidence import Need
from swestream_tui.domain.outcome import TestLists
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count, one_line
from swestream_tui.experiments.workbench import Workbench

DROPPED = "it needs a private name that the fix adds"


def gives(statement: str, need: Need) -> bool:
    """Whether the statement tells a solver of this need."""
    if need.kind in ("value", "dependency"):
        return holds(flat(statement).lower(), need.text.lower())
    return holds(flat(statement), need.text)


def judge(task: Task, needs: Sequence[Need]) -> Finding:
    lacking = [need for need in needs if not gives(task.statement.text, need)]
    private = [need.text for need in lacking if not need.public]
    rows = enumerate(task.test_patch.split("\n"), 1)
    lines = tuple(n for n, row in rows if row.startswith("+") and any(holds(row, need.text) for need in lacking))
    if private:
        message = f"the tests need {_listed(private)}, which is private to the fix, and which no solver could guess"
        return Finding(Check.FAIRNESS, False, message, StageName.TESTS, "tests", lines)
    if lacking:
        message = f"the tests need {_listed([need.text for need in lacking])}, which the statement does not give"
        return Finding(Check.FAIRNESS, False, message, StageName.DESCRIBE, "tests", lines)
    if missed := list(untold(task)):
        test, obstacle = missed[0]
        message = "the statement does not tell what a test demands" + (f", and {obstacle}" if obstacle else "")
        message += f": {one_line(test, 150)}"
        message += f" (and {count(len(missed) - 1, 'more test')})" if missed[1:] else ""
        stage = StageName.TESTS if obstacle else StageName.DESCRIBE
        return Finding(Check.FAIRNESS, False, message, stage, tests=tuple(test for test, _ in missed))
    message = f"the statement gives what the tests take from the fix: {_listed([need.text for need in needs])}"
    message = message if needs else "the tests take no new name or message from the fix"
    if dropped := list(task.validation.lists.dropped.values()).count(DROPPED):
        message += f"; dropped {count(dropped, 'test')} that needed a private name"
    if dropped := sum(cause.startswith(NOT_TOLD) for cause in task.validation.lists.dropped.values()):
        message += f"; dropped {count(dropped, 'test')} that the statement could not show"
    return Finding(Check.FAIRNESS, True, message)


async def without_private(bench: Workbench, task: Task, needs: Sequence[Need]) -> tuple[TestLists, tuple[Need, ...]]:
    """Runs the fix with its private names changed. The tests that then fail are the ones that need those names.

    Returns the lists without these tests, and the needs that remain. Where most F2P tests would go, none does.
    """
    lists = task.validation.lists
    private = [need for need in needs if not need.public and not gives(task.statement.text, need)]
    if not private or any(need.kind in ("module", "message") for need in private):
        return lists, tuple(needs)
    bench.activity.say("fairness: running the fix with its private names changed")
    solution = renamed(task.change.fix, [need.text for need in private])
    unmet = (await bench.runtime.grade(task.spec, solution, bench.activity)).unmet
    kept = lists.without(unmet, DROPPED)
    if len(kept.f2p) * 2 < len(lists.f2p) or not kept.p2p:
        return lists, tuple(needs)
    return kept, tuple(need for need in needs if need not in private)


def renamed(fix: str, names: Sequence[str]) -> str:
    name = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")

    def rename(hunk: str) -> str:
        return re.sub(r"(?m)^\+.*", lambda line: name.sub(r"\g<0>0", line[0]), hunk)

    return "".join(file.header + "".join(map(rename, file.hunks)) for file in files_of(fix))


def _listed(texts: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    more = f" and {len(distinct) - 4:,} more" if len(distinct) > 4 else ""
    return ", ".join(f"`{one_line(text, 60)}`" for text in distinct[:4]) + more
