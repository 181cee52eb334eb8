"""The only code that decides a candidate's next state: one pure function from a record and an event to a record."""

from dataclasses import replace

from swestream_tui.domain import events
from swestream_tui.domain.candidate import STAGES, Candidate, StageName, State
from swestream_tui.domain.derivation import (
    BY_PERSON,
    OUTPUTS,
    for_fresh_start,
    for_revision,
    keeping_persons_work,
    without_stale,
    without_tests,
)
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.domain.events import Event, Record, RetryLimits
from swestream_tui.domain.listing import UNSTABLE, family_of
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import NO_NOTE, Dossier, Feedback, Task
from swestream_tui.domain.verdict import Advance, Hold, Reject, SendBack

FOR_AN_AGENT = (Reason.NO_TESTS, Reason.NO_ENVIRONMENT, Reason.TESTS_BROKEN, Reason.NO_F2P, Reason.NO_P2P)
"""The rejections that an agent may overcome."""
FOR_A_PERSON = (Reason.AWAITS_PERSON, Reason.UNSURE, Reason.NO_LONGER_HOLDS, Reason.CAP_REACHED)
"""The holds that no model can lift."""
SET_ASIDE = (Reason.CAP_REACHED, Reason.AWAITS_MODEL, Reason.EXCLUDED)
"""The ends that follow from a setting, and that another setting undoes."""
NOT_LIFTED_BY_IMPORT = (Reason.NO_LONGER_HOLDS, Reason.LEAK, Reason.FLAKY, Reason.DUPLICATE, Reason.EXCLUDED)
"""The ends that stand even if another workspace made a task of the same change."""
_BOOKKEEPING = (
    events.Started,
    events.Frozen,
    events.Failed,
    events.Interrupted,
    events.Pause,
    events.Resume,
    events.Tag,
)
"""Events that change nothing of what is known about a candidate, so a decision can still be undone after them."""


def apply(record: Record, event: Event) -> Record:
    """The record after the event. Raises `InputError` for a person's request that cannot be granted."""
    if isinstance(event, events.Undo):
        return _undo(record, event.before)
    moved = _move(record, event)
    if isinstance(event, _BOOKKEEPING) or (moved == record and not isinstance(event, events.Decision)):
        return moved
    return replace(moved, candidate=replace(moved.candidate, revision=record.candidate.revision + 1))


def _move(record: Record, event: Event) -> Record:
    match event:
        case events.Finished():
            return _finish(record, event)
        case events.CapReached(cap):
            return _set_aside(record, cap)
        case events.Revived(repo_paused):
            return _revive(record, repo_paused)
        case events.DiscussionFound():
            return _add_discussion(record, event)
        case events.Rechecked():
            return _recheck(record, event)
        case events.FlakesKnown(families):
            return _drop_flakes(record, families)
        case events.Imported():
            return _import(record, event)
        case events.Retry(stage):
            return _retry(record, stage)
        case events.Accept():
            return _accept(record)
        case events.Dismiss(reason):
            return _close(record, State.REJECTED, Reason.BY_PERSON, reason)
        case events.Return(stage, note):
            return _return(record, stage, note)
        case events.DropTest(test):
            return _drop_test(record, test)
        case events.Tag(tag, present):
            tags = {*record.dossier.tags, tag} if present else set(record.dossier.tags) - {tag}
            return replace(record, dossier=replace(record.dossier, tags=tuple(sorted(tags))))
        case events.EditStatement(text):
            return _edit(record, text)
        case events.UndoEdit(before):
            return _undo_edit(record, before.dossier)
        case _:
            return replace(record, candidate=_mark(record.candidate, event))


def _mark(candidate: Candidate, event: Event) -> Candidate:
    """The events that leave the dossier alone. A candidate in flight keeps its state until the engine has frozen it."""
    match event:
        case events.Started(attempt_id):
            return replace(candidate, state=State.RUNNING, reason="", attempt_id=attempt_id)
        case events.Frozen(frozen) if candidate.attempt_id:
            return replace(candidate, state=State.PAUSED if frozen else State.RUNNING)
        case events.Interrupted():
            return _queued(candidate, candidate.stage)
        case events.Failed(message):
            failed = replace(_queued(candidate, candidate.stage), failures=candidate.failures + 1, reason=message)
            return failed if failed.paused else replace(failed, state=State.ERROR)
        case events.Pause() if not candidate.state.is_final:
            return replace(candidate, paused=True, state=candidate.state if candidate.attempt_id else State.PAUSED)
        case events.Resume() if candidate.paused:
            return replace(candidate, paused=False, state=candidate.state if candidate.attempt_id else State.WAITING)
        case events.ModelAdded() if _model_may_help(candidate):
            return replace(candidate, code=Reason.AWAITS_MODEL, returns={}, failed_reviews=0)
        case _:
            return candidate


def _finish(record: Record, event: events.Finished) -> Record:
    candidate, verdict = replace(record.candidate, failures=0), event.verdict
    dossier = keeping_persons_work(record.dossier, verdict.dossier)
    record = Record(candidate, without_stale(record.dossier, dossier, fresh=OUTPUTS[candidate.stage]))
    match verdict:
        case Advance():
            return _advance(record, event.full_at)
        case SendBack(_, feedback):
            return _send_back(record, feedback, event.limits)
        case Hold(_, code, message):
            return _close(record, State.HELD, code, message)
        case Reject(_, code, message):
            return _close(record, State.REJECTED, code, message)


def _advance(record: Record, full_at: int | None) -> Record:
    candidate, dossier = record.candidate, replace(record.dossier, feedback=None)
    record = Record(candidate, dossier)
    if dossier.dropped_tests and dossier.validation and not _has_both_lists(dossier):
        return _unvalidate(record, Reason.BY_PERSON, "without the tests that a person dropped, a list is empty")
    if candidate.stage is StageName.REVIEW:
        if full_at is None:
            return _close(record, State.ACCEPTED)
        state = State.HELD if _was_edited(dossier) else State.REJECTED
        return _close(record, state, Reason.CAP_REACHED, _cap_message(full_at))
    stage = STAGES[candidate.stage.position + 1]
    if candidate.stage is StageName.VALIDATE:
        candidate = replace(candidate, validated=True)
        if dossier.statement and dossier.validation and dossier.statement.basis == dossier.validation.basis:
            stage = StageName.REVIEW  # The lists are those that the statement was written for.
    return Record(_queued(candidate, stage), dossier)


def _send_back(record: Record, feedback: Feedback, limits: RetryLimits) -> Record:
    candidate = record.candidate
    returns = candidate.returns.get(feedback.stage, 0) + 1
    if candidate.stage is StageName.REVIEW:
        candidate = replace(candidate, failed_reviews=candidate.failed_reviews + 1)
    if candidate.failed_reviews >= limits.failed_reviews:
        spent = f"after {candidate.failed_reviews} failed reviews"
    elif returns >= limits.attempts:
        spent = f"after {returns} attempts at {feedback.stage}"
    else:
        candidate = replace(candidate, returns={**candidate.returns, feedback.stage: returns})
        dossier = replace(for_revision(record.dossier, feedback.stage), feedback=feedback)
        return Record(_queued(candidate, feedback.stage), dossier)
    return _close(Record(candidate, record.dossier), State.REJECTED, feedback.code, f"{feedback.message} ({spent})")


def _set_aside(record: Record, cap: int) -> Record:
    """A task that a person has edited is still checked, and then waits for them."""
    if record.candidate.state not in (State.WAITING, State.ERROR) or _was_edited(record.dossier):
        return record
    return _close(record, State.REJECTED, Reason.CAP_REACHED, _cap_message(cap))


def _revive(record: Record, repo_paused: bool) -> Record:
    candidate = record.candidate
    if candidate.code not in SET_ASIDE:
        return record
    return _reopen(record, replace(candidate, paused=repo_paused), record.dossier, candidate.stage)


def _add_discussion(record: Record, event: events.DiscussionFound) -> Record:
    """The statement is made again from the fuller text, unless the task is settled or a person has had a hand in it."""
    candidate, dossier = record.candidate, record.dossier
    change = dossier.change and replace(dossier.change, passages=event.passages + dossier.change.passages)
    dossier = replace(dossier, discussion=event.passages, change=change)
    settled = event.decided or candidate.state in (State.ACCEPTED, State.REJECTED)
    if settled or candidate.stage.position < StageName.DESCRIBE.position:
        return Record(candidate, dossier)
    return _reopen(record, candidate, for_fresh_start(dossier, StageName.DESCRIBE), StageName.DESCRIBE)


def _recheck(record: Record, event: events.Rechecked) -> Record:
    """A task with a fault is held, even one that a person had accepted."""
    if record.candidate.revision != event.revision or not record.candidate.state.is_final:
        raise Trouble("it was changed while it was being checked")
    record = Record(record.candidate, keeping_persons_work(record.dossier, event.dossier))
    return _close(record, State.HELD, Reason.NO_LONGER_HOLDS, event.fault) if event.fault else record


def _drop_flakes(record: Record, families: frozenset[str]) -> Record:
    """A task that would be left without a list no longer holds."""
    candidate, dossier, review = record.candidate, record.dossier, record.dossier.review
    if not (dossier.suite and dossier.validation) or candidate.state is State.REJECTED or (review and review.flagged):
        return record
    lists = dossier.validation.lists
    flaky = [test for test in lists.f2p + lists.p2p if family_of(dossier.suite.plan, test) in families]
    if _has_both_lists(narrowed := without_tests(dossier, flaky, UNSTABLE)):
        return Record(candidate, narrowed)
    message = f"it rests on {flaky[0]}, which was flaky in another task of the repository"
    if candidate.state is State.ACCEPTED and review:  # It may have been exported, so a person is told.
        review = replace(review, findings=(*review.findings, Finding(Check.VERIFY, False, message)))
        return _close(Record(candidate, replace(dossier, review=review)), State.HELD, Reason.NO_LONGER_HOLDS, message)
    return _unvalidate(record, Reason.FLAKY, message)


def _unvalidate(record: Record, code: Reason, message: str) -> Record:
    """Rejects a candidate at the validate stage, because its lists have become useless."""
    back = Record(_queued(record.candidate, StageName.VALIDATE), for_revision(record.dossier, StageName.VALIDATE))
    return _close(back, State.REJECTED, code, message)


def _import(record: Record, event: events.Imported) -> Record:
    """Takes on the other workspace's result, unless that would undo a decision or a finding of this one."""
    ours, theirs = record.candidate, event.record.candidate
    if event.decided_here or ours.merge_commit != theirs.merge_commit:
        return record
    if theirs.state is State.REJECTED:
        return _close(record, State.REJECTED, theirs.code, theirs.reason) if event.decided_there else record
    flagged = bool(record.dossier.review and record.dossier.review.flagged)
    if flagged or ours.code in NOT_LIFTED_BY_IMPORT:
        return record
    has_verdict = ours.validated and ours.state.is_final and ours.code is not Reason.AWAITS_MODEL
    if has_verdict and not (event.decided_there or event.untouched):
        return record
    dossier = replace(event.record.dossier, tags=record.dossier.tags)
    return Record(replace(theirs, id=ours.id, repo=ours.repo, revision=ours.revision), dossier)


def _retry(record: Record, stage: StageName | None) -> Record:
    candidate, dossier = record.candidate, record.dossier
    start = _reachable(candidate, stage or candidate.stage)
    if stage or candidate.state.is_final:
        dossier = for_fresh_start(dossier, start)
    return _reopen(record, replace(candidate, returns={}, failed_reviews=0, failures=0, paused=False), dossier, start)


def _accept(record: Record) -> Record:
    candidate, review = record.candidate, record.dossier.review
    if not Task.require(candidate, record.dossier).statement.text.strip():
        raise InputError(f"{candidate.id} has no statement. Write one on the review screen.")
    if review is None or not candidate.state.is_final:
        raise InputError(f"{candidate.id} cannot be accepted before its checks have run.")
    if fatal := [finding.message for finding in review.failed if finding.fatal]:
        raise InputError(f"{candidate.id} cannot be accepted: {fatal[0]}")
    return _close(record, State.ACCEPTED)


def _return(record: Record, stage: StageName, note: str) -> Record:
    _reachable(record.candidate, stage)
    feedback = Feedback(stage, Reason.BY_PERSON, note or NO_NOTE, author=PERSON)
    candidate = replace(record.candidate, returns={stage: 1}, failed_reviews=0, failures=0)
    dossier = replace(for_revision(record.dossier, stage), feedback=feedback, review=None)
    return _reopen(record, candidate, dossier, stage)


def _edit(record: Record, text: str) -> Record:
    task = Task.require(record.candidate, record.dossier)
    if not text.strip():
        raise InputError("A statement cannot be empty.")
    statement = replace(task.statement, text=text, author=PERSON, original=False, basis=task.validation.basis)
    dossier = replace(record.dossier, statement=statement, review=None, feedback=None)
    return _reopen(record, replace(record.candidate, failed_reviews=0), dossier, StageName.REVIEW)


def _drop_test(record: Record, test: str) -> Record:
    lists = Task.require(record.candidate, record.dossier).validation.lists
    if test not in lists.f2p + lists.p2p:
        raise InputError(
            f"{record.candidate.id} does not list the test {test!r}. `swestream show --json` gives the ids."
        )
    dossier = without_tests(record.dossier, [test], BY_PERSON)
    if not _has_both_lists(dossier):
        raise InputError(f"{test} is the last test of its list, and a task needs both. Reject the task instead.")
    dossier = replace(dossier, dropped_tests=(*dossier.dropped_tests, test), review=None, feedback=None)
    return _reopen(record, replace(record.candidate, failed_reviews=0), dossier, StageName.REVIEW)


def _undo(record: Record, before: Record) -> Record:
    now = record.candidate
    if now.revision != before.candidate.revision + 1:
        raise InputError(f"{now.id} has moved on since that decision, so it cannot be undone.")
    candidate = before.candidate
    if not candidate.state.is_final:
        candidate = _queued(replace(candidate, paused=candidate.paused or now.paused), candidate.stage)
    return Record(candidate, replace(before.dossier, tags=record.dossier.tags))


def _undo_edit(record: Record, before: Dossier) -> Record:
    """The old verdict is not restored with the old text and lists: the task is checked once more."""
    candidate, now, then = record.candidate, record.dossier.validation, before.validation
    if not (now and then and before.statement and now.last == then.last and candidate.stage is StageName.REVIEW):
        raise InputError(f"{candidate.id} has moved on since that decision, so it cannot be undone.")
    flaky = [test for test, cause in now.lists.dropped.items() if cause == UNSTABLE]
    validation = replace(now, lists=then.lists.without(flaky, UNSTABLE))
    statement = replace(before.statement, basis=validation.basis)
    dossier = replace(record.dossier, validation=validation, statement=statement, dropped_tests=before.dropped_tests)
    if not _has_both_lists(dossier):
        raise InputError(f"The tests that {candidate.id} listed before have since proved flaky.")
    dossier = replace(dossier, review=None, feedback=None)
    return _reopen(record, replace(candidate, failed_reviews=0), dossier, StageName.REVIEW)


def _reopen(old: Record, candidate: Candidate, dossier: Dossier, stage: StageName) -> Record:
    """Queues a candidate at a stage. If `verify` has flagged it, its runs prove nothing, and all are made again."""
    flagged = old.candidate.code is Reason.NO_LONGER_HOLDS or bool(old.dossier.review and old.dossier.review.flagged)
    if flagged and stage.position > StageName.ENVIRONMENT.position:
        stage = StageName.ENVIRONMENT
        dossier = replace(for_revision(dossier, stage), feedback=None)
    return Record(_queued(candidate, stage), dossier)


def _queued(candidate: Candidate, stage: StageName) -> Candidate:
    return replace(
        candidate,
        stage=stage,
        state=State.PAUSED if candidate.paused else State.WAITING,
        validated=candidate.validated and stage.position > StageName.VALIDATE.position,
        code=Reason.NONE,
        reason="",
        attempt_id=None,
    )


def _close(record: Record, state: State, code: Reason = Reason.NONE, reason: str = "") -> Record:
    closed = replace(record.candidate, state=state, code=code, reason=reason, paused=False, attempt_id=None)
    return replace(record, candidate=closed)


def _reachable(candidate: Candidate, stage: StageName) -> StageName:
    if not candidate.base_commit:
        raise InputError(f"{candidate.id} has no parent commit to start from.")
    if stage.position > candidate.stage.position:
        raise InputError(f"{candidate.id} has not reached {stage}; it is at {candidate.stage}.")
    return stage


def _model_may_help(candidate: Candidate) -> bool:
    if candidate.state is State.HELD:
        return candidate.code not in FOR_A_PERSON
    return candidate.state is State.REJECTED and candidate.code in FOR_AN_AGENT


def _has_both_lists(dossier: Dossier) -> bool:
    return bool(dossier.validation and dossier.validation.lists.f2p and dossier.validation.lists.p2p)


def _was_edited(dossier: Dossier) -> bool:
    return bool(dossier.dropped_tests or (dossier.statement and dossier.statement.by_person))


def _cap_message(cap: int) -> str:
    return f"the repository has its {cap} tasks; raise select.max_per_repo to go on"
