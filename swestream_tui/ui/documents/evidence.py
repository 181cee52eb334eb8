"""Why a task can be trusted, who made each part, and what it cost."""

from collections.abc import Iterator
from datetime import UTC, datetime

from swestream_tui.domain.evidence import ControlResult, Evidence
from swestream_tui.domain.review import Finding
from swestream_tui.domain.text import count
from swestream_tui.store.views.cases import Case
from swestream_tui.ui.documents.base import DocumentLine, Page
from swestream_tui.ui.figures import short
from swestream_tui.ui.lines import BLANK, Line, Part, line

_CONTROL_STYLES = {ControlResult.EARNED: "bad", ControlResult.MENDED: "warn", ControlResult.SKIPPED: "dim"}


def finding_mark(finding: Finding) -> Line:
    return line(("✓ ok", "ok") if finding.passed else ("✗ FATAL" if finding.fatal else "✗ FAIL", "bold bad"))


def evidence(case: Case) -> Page:
    dossier = case.dossier
    findings = sorted(dossier.review.findings, key=lambda each: each.passed) if dossier.review else []
    sections = {
        "Checks": [
            DocumentLine(line(each.message), finding_mark(each).fit(8) + line(each.check).fit(15) + line(" "))
            for each in findings
        ],
        "Measured": [_fact(*fact) for fact in _measured(dossier.evidence)] if dossier.evidence else [],
        "Made by": [_fact(*fact) for fact in _makers(case)],
        "Labels": [_fact(*label) for label in dossier.labels.items()],
        "Model use": [
            _fact(
                use.role,
                f"{use.model}: {count(use.spending.calls, 'call')}, {short(use.spending.tokens_in)} tokens in,"
                f" {short(use.spending.tokens_out)} out"
                + (f", ${use.spending.cost:,.2f}" if use.spending.cost else ""),
            )
            for use in case.uses
        ],
    }
    entries: list[DocumentLine | Line] = []
    for title, listed in sections.items():
        entries += [DocumentLine(line((title, "bold")), fill="band"), *listed, BLANK] if listed else []
    return Page(entries[:-1], "The checks have not run yet.")


def _fact(name: str, value: Part) -> DocumentLine:
    return DocumentLine(line(value), line((name, "dim")).fit(23) + line(" "))


def _measured(found: Evidence) -> Iterator[tuple[str, Part]]:
    if strength := found.strength:
        yield "test strength", strength.summary
        for hunk in strength.unnoticed:
            yield "  not noticed", (f"{hunk.path} {hunk.text.partition(chr(10))[0]}", "warn")
        for mutant in strength.survivors:
            yield "  not noticed", (f"{mutant.path}:{mutant.line} {mutant.new}", "warn")
    for control in found.controls.tried if found.controls else ():
        style = _CONTROL_STYLES.get(control.result, "")
        yield f"control: {control.result}", (control.message, style)
    if audit := found.audit:
        searched = f"{count(audit.objects, 'git object')} and {count(audit.lines, 'line')}"
        yield "image audit", f"looked for {searched} in {count(audit.files, 'file')}: {len(audit.leaks)} found"
        yield from (("  leak", (leak, "bad")) for leak in audit.leaks)
    yield from (("the tests need", need.line or need.text) for need in found.needs)
    if found.verified_at:
        yield "verified", f"{datetime.fromtimestamp(found.verified_at, UTC):%Y-%m-%d %H:%M} UTC"


def _makers(case: Case) -> Iterator[tuple[str, str]]:
    dossier = case.dossier
    if task := case.task:
        yield "provenance", task.provenance
        yield "assurance", f"{case.assurance}, with {count(task.kept_back, 'case')} kept back"
    if dossier.environment:
        yield "image", f"{dossier.environment.recipe.author}, with the {dossier.environment.recipe.name} recipe"
    if dossier.suite:
        yield "tests", f"the change, and {dossier.suite.author}" if dossier.suite.generated_patch else "the change"
    if dossier.statement:
        yield "statement", f"{dossier.statement.author}, from: {dossier.statement.origin}"
    if dossier.review:
        yield "review", dossier.review.author
    if decision := case.decision:
        note = f": {decision.note}" if decision.note else ""
        yield "decision", f"a person chose to {decision.action} what the pipeline had {decision.automatic}{note}"
    if dossier.change:
        yield "licence", dossier.change.licence
