"""Taking up, at the start of a run, the candidates that were set aside under other settings."""

import json

from swestream_tui.domain.events import ModelAdded, Revived
from swestream_tui.domain.lifecycle import FOR_AN_AGENT
from swestream_tui.domain.reason import Reason
from swestream_tui.settings import Settings
from swestream_tui.store import records, runs
from swestream_tui.store.database import Transaction

_HAS_CODE = "code IN (SELECT value FROM json_each(:codes))"
_UNDER_CAP = "repo NOT IN (SELECT repo FROM candidates WHERE state = 'accepted' GROUP BY 1 HAVING count(*) >= :cap)"


async def revive(tx: Transaction, settings: Settings) -> int:
    """Queues the candidates that lacked something which these settings may give, and returns how many."""
    await _note_model(tx, bool(settings.model.name))
    codes = [Reason.CAP_REACHED, Reason.AWAITS_MODEL]
    if await runs.has_changed(tx, "exclude", settings.exclude.model_dump_json()):
        codes.append(Reason.EXCLUDED)
    condition = f"{_HAS_CODE} AND {_UNDER_CAP} AND (SELECT paused FROM repos WHERE name = repo) = :paused"
    values = {"codes": json.dumps(codes), "cap": settings.select.max_per_repo}
    revived = 0
    for paused in (False, True):
        revived += await records.apply_where(tx, condition, values | {"paused": paused}, Revived(paused))
    return revived


async def _note_model(tx: Transaction, has_model: bool) -> None:
    """Once there is a model, it gets the candidates that ended while there was none, but not those it has tried."""
    if not has_model:
        await tx.run("INSERT OR IGNORE INTO meta VALUES ('unaided_since', ?)", (tx.clock(),))
    elif since := await tx.value("DELETE FROM meta WHERE key = 'unaided_since' RETURNING value"):
        values = {"since": float(since), "codes": json.dumps(FOR_AN_AGENT)}
        await records.apply_where(tx, f"updated_at >= :since AND (state = 'held' OR {_HAS_CODE})", values, ModelAdded())
