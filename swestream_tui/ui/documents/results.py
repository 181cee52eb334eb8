"""Each test's outcome before and after the fix."""

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, TestLists, Trial
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.text import one_line
from swestream_tui.ui.documents.base import Document, DocumentLine, Listed
from swestream_tui.ui.lines import Line, line

_LOOKS = {Outcome.PASSED: ("✓", "ok"), Outcome.FAILED: ("✗", "bad"), Outcome.UNLOADED: ("✗", "warn")}


def outcome(value: Outcome) -> Line:
    glyph, style = _LOOKS.get(value, ("–", "dim"))
    return line((f"{glyph} {value}", style))


def results(dossier: Dossier, runs: Trial | None) -> Document:
    """Until validation has passed, they are those of the trial."""
    pair, lists = runs and runs.pair, _lists(dossier, runs)
    if not (pair and lists):
        return Listed([], DocumentLine, "The tests have not run yet.")
    rows = [("", "")] + [("F2P", test) for test in lists.f2p] + [("drop", test) for test in lists.dropped]
    rows += [("P2P", test) for test in lists.p2p]

    def entry(row: tuple[str, str]) -> DocumentLine:
        role, test = row
        if not role:
            source = f"the same in {dossier.validation.pairs} pairs" if dossier.validation else "in the trial pair only"
            return DocumentLine(
                line(("test", "bold"), (f"  ({source})", "dim")),
                line((f"{'':5}{'before':11}{'after':11}", "bold")),
                "band",
            )
        name = line((f"{role:<5}", {"F2P": "bold accent", "drop": "warn"}.get(role, "dim")))
        before, after = (outcome(run.outcome(test)).fit(11) for run in (pair.before, pair.after))
        causes = (lists.dropped.get(test, ""), pair.after.message(test) or pair.before.message(test))
        why = "".join(f"  {one_line(cause, 200)}" for cause in causes if cause)
        return DocumentLine(line(test, (why, "dim")), name + before + after)

    return Listed(rows, entry)


def _lists(dossier: Dossier, runs: Trial | None) -> TestLists | None:
    if dossier.validation:
        return dossier.validation.lists
    return derive(dossier.suite.plan, [runs.pair], runs.base) if runs and dossier.suite else None
