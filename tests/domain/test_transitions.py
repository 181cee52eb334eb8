"""Whatever the stages answer, a candidate ends, and only by the front door."""

from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.candidate import STAGES, Candidate, StageName, State
from swestream_tui.domain.outcome import Pair, TestLists, TestRun
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Dossier, Feedback, Statement, Trial, Validation
from swestream_tui.domain.transitions import Allowance, decide
from swestream_tui.domain.verdict import Advance, Hold, Reject, SendBack

NEW = Candidate("id", "o/a", "merge", "base", "title", 0)
PAIR = Pair(TestRun(), TestRun())
VALID = Validation(TestLists(("new",), ("old",), {}), 3, PAIR, Limits(1, 1, 1))
WHOLE = Dossier(trial=Trial(PAIR), validation=VALID, statement=Statement("text", "issue", VALID.basis))


@given(st.data(), st.integers(1, 4), st.integers(1, 4))
def test_any_answers_lead_to_an_end_within_the_allowance(data, attempts, failed_reviews):
    candidate, passed, steps = NEW, set(), 0
    while candidate.state is State.WAITING:
        stage, steps = candidate.stage, steps + 1
        backs = [SendBack(Dossier(), Feedback(earlier, "code", "why")) for earlier in STAGES[: stage.position]]
        ends = [Hold(Dossier(), "code", "why"), Reject(Dossier(), "code", "why")]
        verdict = data.draw(st.sampled_from([Advance(Dossier())] * 20 + backs * 2 + ends))
        candidate = decide(candidate, verdict, Allowance(attempts, failed_reviews)).candidate
        passed |= {stage} if isinstance(verdict, Advance) else set()
        if candidate.state is State.WAITING:
            passed -= set(STAGES[candidate.stage.position :])
        assert candidate.validated == (StageName.VALIDATE in passed)
        assert candidate.attempt <= attempts
        assert steps <= 36 * attempts
    assert (candidate.state is State.ACCEPTED) == (passed == set(STAGES))
    assert bool(candidate.reason) == (candidate.state is not State.ACCEPTED)
    assert candidate.failed_reviews <= failed_reviews


def at(stage):
    return Candidate(**{**vars(NEW), "stage": stage, "validated": stage.position > StageName.VALIDATE.position})


def test_a_new_statement_keeps_the_validation_and_new_tests_do_not():
    for stage, kept in ((StageName.DESCRIBE, VALID), (StageName.TESTS, None), (StageName.ENVIRONMENT, None)):
        move = decide(at(StageName.REVIEW), SendBack(WHOLE, Feedback(stage, "code", "why")), Allowance())
        assert (move.dossier.validation, move.candidate.validated) == (kept, bool(kept))


def test_the_statement_is_written_again_only_if_the_lists_changed():
    other = Dossier(validation=VALID, statement=Statement("text", "issue", "other lists"))
    for dossier, stage in ((WHOLE, StageName.REVIEW), (other, StageName.DESCRIBE)):
        assert decide(at(StageName.VALIDATE), Advance(dossier), Allowance()).candidate.stage is stage
