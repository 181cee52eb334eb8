"""The lifecycle under any run of events: nothing is accepted on stale evidence, and nothing of a person's is lost."""

from dataclasses import replace
from itertools import count
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain import events
from swestream_tui.domain.candidate import STAGES, Candidate, StageName, State
from swestream_tui.domain.change import Change, Passage
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.domain.events import Finished, Record, RetryLimits
from swestream_tui.domain.lifecycle import apply
from swestream_tui.domain.outcome import RunIds, TestLists
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON, Environment, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.review import Check, Finding, Review
from swestream_tui.domain.task import Dossier, Feedback, Statement, Suite, Validation
from swestream_tui.domain.verdict import Advance, Hold, Reject, SendBack

NEW = Record(Candidate("id", "o/a", "merge", "base", "title", 0), Dossier())
FLAG = Finding(Check.VERIFY, False, "the fix no longer passes")
SERIALS = count(1)


def validated_parts(dossier):
    """What a validation is evidence about."""
    return repr((dossier.change.fix, dossier.environment.image, dossier.suite.plan.command))


def reviewed_parts(dossier):
    """What a review is evidence about."""
    return repr((validated_parts(dossier), dossier.validation.last, dossier.statement.text))


def work(record, variant=0):
    """The dossier as the candidate's stage would leave it. Each piece of evidence notes what it was made from."""
    dossier, name, runs = record.dossier, f"variant {variant}", RunIds(next(SERIALS), 0)
    match record.candidate.stage:
        case StageName.SELECT:
            return replace(dossier, change=Change((), name, ""))
        case StageName.ENVIRONMENT:
            return replace(dossier, environment=Environment(None, name, ""))
        case StageName.TESTS:
            return replace(dossier, suite=Suite(TestPlan(name, {})), trial=runs)
        case StageName.VALIDATE:
            lists = TestLists((name,), ("old", "older"), {})
            return replace(
                dossier, validation=Validation(lists, 3, runs, Limits(1, 1, 1), 600, 1, validated_parts(dossier))
            )
        case StageName.DESCRIBE:
            return replace(dossier, statement=Statement(name, "commit", dossier.validation.basis))
        case StageName.REVIEW:
            return replace(dossier, review=Review((Finding(Check.FAIRNESS, True, reviewed_parts(dossier)),)))


def advanced(record, stage=None):
    """Lets each stage pass, until the candidate is at `stage` or has come to an end."""
    while record.candidate.state is State.WAITING and record.candidate.stage is not stage:
        record = apply(apply(record, events.Started(1)), Finished(Advance(work(record))))
    return record


def flagged(record):
    dossier = replace(record.dossier, review=Review((*record.dossier.review.findings, FLAG)))
    return events.Rechecked(record.candidate.revision, dossier, FLAG.message)


def any_verdict(random, record):
    made = work(record, random.randrange(2))
    if random.randrange(8):
        return Advance(made)
    dossier = random.choice([made, record.dossier])
    code = random.choice([Reason.AWAITS_MODEL, Reason.THIN_STATEMENT, Reason.NO_F2P])
    earlier = random.choice(STAGES[: max(record.candidate.stage.position, 1)])
    back = SendBack(dossier, Feedback(earlier, code, "why"))
    return random.choice([back, back, Hold(dossier, code, "why"), Reject(dossier, code, "why")])


def any_event(random, record, undoable):
    """Mostly what the engine would do next, and now and then what a person, a setting or a source might."""
    candidate = record.candidate
    if candidate.attempt_id and random.randrange(6):
        finished = Finished(any_verdict(random, record), full_at=random.choice([None] * 7 + [1]))
        troubles = [events.Failed("down"), events.Interrupted(), events.Frozen(candidate.paused)]
        return finished if random.randrange(8) else random.choice(troubles)
    if candidate.state in (State.WAITING, State.ERROR) and random.randrange(6):
        return events.Started(next(SERIALS))
    choices = [
        *(events.Pause(), events.Resume(), events.Resume(), events.Accept(), events.Dismiss("no"), events.Retry()),
        *(events.CapReached(1), events.ModelAdded(), events.Revived(), events.EditStatement(f"mine {next(SERIALS)}")),
        *(kind(random.choice(STAGES)) for kind in (events.Retry, events.Return)),
        *(events.DropTest(random.choice(["old", "older"])), events.Tag("mine")),
        *map(events.Undo, undoable[-2:]),
    ]
    if candidate.attempt_id is None:
        choices.append(events.DiscussionFound((Passage("issue", "It fails."),), decided=bool(undoable)))
        choices.append(events.FlakesKnown(frozenset([random.choice(["variant 0", "other"])])))
    if candidate.state in (State.ACCEPTED, State.HELD) and record.dossier.review:
        choices += [flagged(record)] * 2
    return random.choice(choices)


def test_no_run_of_events_accepts_on_stale_evidence_or_loses_a_persons_work():
    assert sum(play(Random(seed)) for seed in range(200)) > 1000, "too few runs reach acceptance to show anything"


def play(random):
    """Applies random events, checking the invariants after each. Returns how often the candidate stood accepted."""
    record, undoable, discredited, accepted = NEW, [], set(), 0
    for _ in range(100):
        old, event = record, any_event(random, record, undoable)
        try:
            record = apply(old, event)
        except InputError:
            continue
        candidate, dossier = record.candidate, record.dossier
        if isinstance(event, events.Decision):
            undoable.append(old)
        if isinstance(event, events.Rechecked):
            discredited.add(dossier.validation.last)

        if isinstance(event, events.Undo):
            assert event.before is undoable.pop(), "a later decision would be lost"
            assert dossier == replace(event.before.dossier, tags=old.dossier.tags)
        elif old.dossier.statement and old.dossier.statement.by_person and not isinstance(event, events.EditStatement):
            assert (dossier.statement.text, dossier.statement.author) == (old.dossier.statement.text, PERSON)
        decided = old.candidate.state is State.ACCEPTED or old.candidate.code is Reason.BY_PERSON
        if decided and not isinstance(event, events.PersonEvent | events.Rechecked | events.FlakesKnown):
            assert (candidate.state, candidate.code) == (old.candidate.state, old.candidate.code)

        if candidate.state is State.ACCEPTED:
            assert candidate.validated and dossier.validation.image_id == validated_parts(dossier)
            assert dossier.review.findings[0].message == reviewed_parts(dossier)
            assert not (isinstance(event, Finished) and dossier.validation.last in discredited)
            assert not set(dossier.dropped_tests) & set(dossier.validation.lists.p2p)
            accepted += 1
        assert candidate.validated == (candidate.stage.position > StageName.VALIDATE.position)
        assert bool(candidate.code) == (candidate.state in (State.HELD, State.REJECTED))
    return accepted


@given(st.randoms(), st.integers(1, 4), st.integers(1, 4))
def test_any_verdicts_lead_to_an_end_within_the_limits(random, attempts, failed_reviews):
    record, passed, steps = NEW, set(), 0
    while record.candidate.state is State.WAITING:
        stage, steps, verdict = record.candidate.stage, steps + 1, any_verdict(random, record)
        record = apply(record, Finished(verdict, RetryLimits(attempts, failed_reviews)))
        candidate = record.candidate
        passed |= {stage} if isinstance(verdict, Advance) else set()
        if (stage, candidate.stage) == (StageName.VALIDATE, StageName.REVIEW):
            passed.add(StageName.DESCRIBE)
        if candidate.state is State.WAITING:
            passed -= set(STAGES[candidate.stage.position :])
        assert candidate.validated == (StageName.VALIDATE in passed)
        assert candidate.attempt <= attempts
        assert steps <= 36 * attempts
    assert (candidate.state is State.ACCEPTED) == (passed == set(STAGES))
    assert bool(candidate.reason) == (candidate.state is not State.ACCEPTED)
    assert candidate.failed_reviews <= failed_reviews


def test_a_new_statement_keeps_the_validation_and_new_tests_do_not():
    record = advanced(NEW, StageName.REVIEW)
    valid = record.dossier.validation
    for stage, kept in ((StageName.DESCRIBE, valid), (StageName.TESTS, None), (StageName.ENVIRONMENT, None)):
        moved = apply(record, Finished(SendBack(record.dossier, Feedback(stage, Reason.LEAK, "why"))))
        assert (moved.dossier.validation, moved.candidate.validated) == (kept, bool(kept))


def test_the_statement_is_written_again_only_if_the_lists_changed():
    record = apply(advanced(NEW), events.Return(StageName.VALIDATE))
    for variant, stage in ((0, StageName.REVIEW), (1, StageName.DESCRIBE)):
        assert apply(record, Finished(Advance(work(record, variant)))).candidate.stage is stage


def test_a_review_does_not_outlive_the_statement_that_it_read():
    record = advanced(NEW, StageName.REVIEW)
    record = apply(record, Finished(SendBack(work(record), Feedback(StageName.DESCRIBE, Reason.LEAK, "why"))))
    same, other = (apply(record, Finished(Hold(work(record, n), Reason.THIN_STATEMENT, "thin"))) for n in (0, 1))
    assert apply(same, events.Accept()).candidate.state is State.ACCEPTED
    with pytest.raises(InputError, match="before its checks have run"):
        apply(other, events.Accept())


@pytest.mark.parametrize(
    "event",
    [events.Retry(), events.Retry(StageName.DESCRIBE), events.EditStatement("Mine."), events.Return(StageName.REVIEW)],
)
def test_y1_a_flagged_task_is_validated_again_whatever_takes_it_up(event):
    accepted = advanced(NEW)
    held = apply(accepted, flagged(accepted))
    for record in (held, apply(held, events.Accept()), apply(held, events.Dismiss("no"))):
        queued = apply(record, event)
        assert (queued.candidate.stage, queued.candidate.validated) == (StageName.ENVIRONMENT, False)
        assert advanced(queued).dossier.validation.last != accepted.dossier.validation.last


def test_y1_a_model_does_not_take_up_a_flagged_task():
    accepted = advanced(NEW)
    held = apply(accepted, flagged(accepted))
    assert apply(apply(held, events.ModelAdded()), events.Revived()) == held


def test_w6_a_task_that_rests_on_a_flaky_test_is_no_longer_accepted():
    flakes = events.FlakesKnown(frozenset(["variant 0"]))
    accepted, on_its_way = (apply(advanced(NEW, stage), flakes).candidate for stage in (None, StageName.REVIEW))
    assert (accepted.state, accepted.code) == (State.HELD, Reason.NO_LONGER_HOLDS)
    assert (on_its_way.state, on_its_way.code, on_its_way.validated) == (State.REJECTED, Reason.FLAKY, False)


def test_a_dropped_test_stays_out_and_a_tag_stays_on_through_retries_and_undo():
    accepted = advanced(NEW)
    tagged = apply(apply(accepted, events.DropTest("older")), events.Tag("mine"))
    assert apply(tagged, events.Undo(accepted)).dossier == replace(accepted.dossier, tags=("mine",))
    again = advanced(apply(tagged, events.Retry(StageName.SELECT))).dossier
    assert (again.validation.lists.p2p, again.tags) == (("old",), ("mine",))
    with pytest.raises(InputError, match="does not list the test 'older'"):
        apply(tagged, events.DropTest("older"))


def test_y3_an_edited_task_stays_held_in_a_repository_at_its_cap():
    record = advanced(NEW, StageName.REVIEW)
    record = apply(apply(record, Finished(Hold(work(record), Reason.LEAK, "why"))), events.EditStatement("Mine."))
    assert apply(record, events.CapReached(1)) == record
    held = apply(record, Finished(Advance(work(record)), full_at=1))
    assert (held.candidate.state, held.candidate.code) == (State.HELD, Reason.CAP_REACHED)
    assert apply(held, events.Accept()).candidate.state is State.ACCEPTED


def test_y7_a_decision_can_be_undone_until_the_candidate_moves_on():
    accepted = advanced(NEW)
    edited = apply(accepted, events.EditStatement("Mine."))
    assert apply(apply(edited, events.Started(7)), events.Undo(accepted)) == accepted
    with pytest.raises(InputError, match="has moved on"):
        apply(advanced(edited), events.Undo(accepted))


def test_a_check_of_a_task_that_has_since_been_edited_is_not_recorded():
    accepted = advanced(NEW)
    with pytest.raises(Trouble, match="changed while it was being checked"):
        apply(advanced(apply(accepted, events.EditStatement("Mine."))), flagged(accepted))


@pytest.mark.parametrize("stage", STAGES)
def test_y8_a_persons_text_stays_whichever_stage_runs_again(stage):
    edited = advanced(apply(advanced(NEW), events.EditStatement("Mine.")))
    for event in (events.Retry(stage), events.Return(stage)):
        again = advanced(apply(edited, event))
        assert (again.candidate.state, again.dossier.statement.text) == (State.ACCEPTED, "Mine.")
