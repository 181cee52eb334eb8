"""Which candidates a run takes up again."""

from swestream_tui.domain.candidate import Candidate, Repository, StageName, State
from swestream_tui.domain.found import Found
from swestream_tui.domain.reason import Reason
from swestream_tui.settings import Settings
from swestream_tui.store import candidates, intake
from swestream_tui.store.revival import revive

AIDED = Settings(model={"name": "any"})
GAPS = [(State.REJECTED, Reason.NO_ENVIRONMENT), (State.REJECTED, Reason.NO_F2P), (State.HELD, Reason.THIN_STATEMENT)]
FINAL = [(State.REJECTED, Reason.LEAK), (State.REJECTED, Reason.BY_PERSON), (State.HELD, Reason.AWAITS_PERSON)]


async def run(db, settings, name, endings):
    """Starts a run in which candidates end as given. Returns those that it took up."""
    await intake.register(db, Repository("a/b", "/a/b"))
    async with db.transaction() as tx:
        await revive(tx, settings)
        for state, code in endings:
            ended = {"stage": StageName.TESTS, "state": state, "code": code, "returns": {StageName.ENVIRONMENT: 2}}
            await intake.add(
                tx, "a/b", [Found(Candidate(f"{name} {code}", "a/b", name + code, "b", "", 0, **ended))], 1
            )
    return {each.id: each.returns async for each in candidates.every(db, [State.WAITING])}


async def test_a_model_revives_what_lacked_one_and_not_what_it_has_tried(db):
    assert await run(db, AIDED, "tried", GAPS) == {}
    assert await run(db, Settings(), "lacked", GAPS + FINAL) == {}
    assert await run(db, Settings(), "", []) == {}
    assert await run(db, AIDED, "", []) == {f"lacked {code}": {} for _, code in GAPS}


async def test_work_that_a_cap_stopped_goes_on_with_the_attempts_that_it_had(db):
    await run(db, AIDED, "capped", [(State.HELD, Reason.AWAITS_MODEL)])
    assert await run(db, AIDED, "", []) == {"capped awaits_model": {StageName.ENVIRONMENT: 2}}
