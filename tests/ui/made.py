"""Finished candidates, written straight into a store, with no repository or image behind them."""

from dataclasses import replace

from swestream_tui.domain.candidate import STAGES, Candidate, Repository, StageName, State
from swestream_tui.domain.change import Change, ChangedFile, FileStatus, Passage, PassageKind, Role
from swestream_tui.domain.evidence import Evidence, Secrets
from swestream_tui.domain.found import Found
from swestream_tui.domain.outcome import Outcome, Pair, RunIds, TestLists, TestResult, Trial
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import Environment, Layer, Recipe, TestPlan
from swestream_tui.domain.resources import Limits, Usage
from swestream_tui.domain.review import Finding, Review
from swestream_tui.domain.task import Dossier, Statement, Suite, Validation
from swestream_tui.store import attempts, candidates, intake, results
from tests.support.runs import run_of

LIMITS = Limits(4, 8 * 2**30, 16 * 2**30)
ADDED = "return _split_sign(text.strip())"
FAILURE = "assert 300 == -300"
STATEMENT = f"""A negative duration is read as a positive one

`parse("-5m")` returns 300. It should return -300, as `format` writes a negative duration with that sign.

To mend it, write `{ADDED}`."""
LEAK = Finding("statement_leak", False, "the statement holds a line of the fix", StageName.DESCRIBE, "statement", (5,))
FAIR = Finding("fairness", True, "the tests use no new name", StageName.DESCRIBE, "tests", (8,))


def patch(path, added):
    header = f"diff --git a/{path} b/{path}\nindex 1111111..2222222 100644\n--- a/{path}\n+++ b/{path}\n"
    body = "".join(f"+    {line}\n" for line in added)
    return f"{header}@@ -10,2 +10,{len(added) + 1} @@\n def parse(text):\n-    return None\n{body}"


def dossier(text="test_negative", added=(ADDED,), findings=(FAIR, LEAK), p2p=2):
    """`text` goes into every part that holds outside text."""
    new, old = f"tests/test_spans.py::{text}", tuple(f"tests/test_spans.py::test_{n}" for n in range(p2p))
    validation = Validation(TestLists((new,), old, {}), 3, RunIds(0, 0), LIMITS, 600, 1.5)
    files = (
        ChangedFile("spans.py", Role.SOURCE, FileStatus.MODIFIED, len(added), 1),
        ChangedFile("test.py", Role.TEST, FileStatus.MODIFIED, 1, 1),
    )
    tests = patch("test.py", [f'assert parse("-5m") == -300  # {text}'])
    recipe = Recipe("python-lean", ("python=3.12",), (), Layer("project", "pip install ."))
    return Dossier(
        change=Change(
            files, patch("spans.py", added), tests, (Passage(PassageKind.ISSUE, text, "Signs are lost"),), "MIT"
        ),
        environment=Environment(recipe, "localhost/made:1", f"FROM debian\nRUN pip install . # {text}\n"),
        suite=Suite(TestPlan("pytest", {"reader.py": ""})),
        validation=validation,
        statement=Statement(STATEMENT, "issue", validation.basis),
        review=Review(findings),
        evidence=Evidence(secrets=Secrets(lines=(ADDED,)), subjects=("parse", "negative")),
    )


async def add(db, name, state=State.HELD, parts=None, log="$ pytest\n3 passed\n", repo="made/spans", **fields):
    """A validated task, unless `fields` put it at an earlier stage. Each stage so far has an attempt."""
    await intake.register(db, Repository(repo, "nowhere"))
    fresh = Candidate(name, repo, f"merge {name}", "b" * 40, f"Keep the sign of {name}", 0, language="python")
    why = {"code": Reason.LEAK, "reason": LEAK.message} if state in (State.HELD, State.REJECTED) else {}
    candidate = replace(fresh, **{"stage": StageName.REVIEW, "state": state, **why, **fields})
    candidate = replace(candidate, validated=candidate.stage is StageName.REVIEW)
    async with db.transaction() as tx:
        await intake.add(tx, repo, [Found(fresh, name)], None)
        for stage in STAGES[: candidate.stage.position + 1]:
            attempt = await attempts.begin(tx, replace(candidate, stage=stage))
            await attempts.append_log(tx, attempt, f"── {stage}\n" + log * (stage is candidate.stage))
            await attempts.report(tx, attempt, "running the tests", LIMITS, Usage(1.5, 2**30, 2**28))
            if stage is not candidate.stage or state is State.ACCEPTED:
                await attempts.end(tx, attempt, "passed", f"{stage} went well")
            elif state is State.RUNNING:
                candidate = replace(candidate, attempt_id=attempt)
            else:
                await attempts.end(tx, attempt, state.value, candidate.reason)
        await candidates.save(tx, [candidate])
    if candidate.validated:
        await _store(db, name, parts or (dossier(findings=(FAIR,)) if state is State.ACCEPTED else dossier()))
    return name


async def _store(db, name, parts):
    """Stores a dossier, with a last pair of runs that agrees with its lists."""
    lists = parts.validation.lists
    passing, text = dict.fromkeys(lists.p2p, Outcome.PASSED), lists.f2p[0].partition("::")[2]
    before = run_of(passing, output=f"FAILED {text}")
    failures = tuple(TestResult(test, Outcome.FAILED, FAILURE) for test in lists.f2p)
    before = replace(before, results=before.results + failures)
    after = run_of(passing | dict.fromkeys(lists.f2p, Outcome.PASSED), output=f"PASSED {text}")
    last = await results.save(db, name, Trial(Pair(before, after)))
    async with db.transaction() as tx:
        await candidates.save_dossier(tx, name, replace(parts, validation=replace(parts.validation, last=last)))
