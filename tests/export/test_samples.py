"""Many attempts at a task, and choosing tasks by how often they are solved."""

import json

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.engine import run_engine
from swestream_tui.export import ExportRequest, Format, TaskFilters, export
from swestream_tui.rollout import orders
from swestream_tui.rollout.report import report
from swestream_tui.store import rollouts
from tests.export.tasks import DAYS, FIXES, ZERO, flags, record_rollouts, rows_of
from tests.support.model import ModelServer, bash, says


@pytest.mark.sandbox
async def test_samples_go_on_after_a_success_and_stop_after_a_failure(db, select, tmp_path):
    script = [
        bash("cd timespans"),
        bash(FIXES[ZERO].replace("timespans/", "")),
        says("Fixed."),
        bash("ls"),
        says("No."),
    ]
    with ModelServer(script) as server:
        chosen = select(*flags(server, "engine.slots=1", "rollout.attempts=5"), ids=(ZERO,))
        for samples in (1, 2):  # One at a time, since the script is in order.
            assert await orders.enqueue(chosen, samples=samples) == 1
            assert await run_engine(chosen.workspace, chosen.settings, db) == []
        assert await orders.enqueue(chosen, samples=2) == 0
        assert [each.resolved for each in await rollouts.of_candidate(db, ZERO)] == [True, False]
        assert await orders.enqueue(chosen, samples=5) == 1
    [score] = (await report(chosen)).tasks
    assert (score.passed, score.attempts, score.resolved, score.resolved_first, score.pending) == (1, 2, *[True] * 3)
    assert [each.number for each in await rollouts.of_candidate(db, ZERO)] == [1, 2, 3, 4, 5]

    request = ExportRequest(Format.SFT, tmp_path / "sft.jsonl", include_failed=True)
    await export(chosen.workspace, chosen.settings, request)
    assert [(row["reward"], row["messages"][-1]["content"]) for row in rows_of(request.output)] == [
        (1.0, "Fixed."),
        (0.0, "No."),
    ]


async def test_rows_carry_pass_counts_and_a_filter_chooses_by_them(db, workspace, settings, tmp_path, without_podman):
    async def counts(**filters):
        await export(workspace, settings, ExportRequest(Format.SWEBENCH, tmp_path / "rows", TaskFilters(**filters)))
        return {row["instance_id"]: json.loads(row["pass_counts"]) for row in rows_of(tmp_path / "rows")}

    assert await counts() == {ZERO: {}, DAYS: {}}
    await record_rollouts(db, ZERO, "small", False, True, False)
    await record_rollouts(db, ZERO, "large", True, True)
    await record_rollouts(db, DAYS, "small", False)
    expected = {"large": {"passed": 2, "attempts": 2}, "small": {"passed": 1, "attempts": 3}}
    assert await counts(solved=("sometimes",)) == {ZERO: expected}
    assert await counts(solved=("sometimes",), solvers=("large",)) == {}
    assert list(await counts(solved=("never",))) == [DAYS]
    with pytest.raises(InputError, match="Try: sometimes"):
        await counts(solved=("sometime",))
