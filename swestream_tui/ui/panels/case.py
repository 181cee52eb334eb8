"""One candidate: who it is, how far it has come, and what it uses."""

from swestream_tui.domain.candidate import STAGES
from swestream_tui.domain.change import Role
from swestream_tui.domain.rollout import Rollout
from swestream_tui.domain.text import count, size
from swestream_tui.store import spending
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.views.cases import Case
from swestream_tui.store.views.overview import Pulse
from swestream_tui.ui import states
from swestream_tui.ui.figures import Column, gauge, short
from swestream_tui.ui.lines import BLANK, Line, Part, apart, joined, line
from swestream_tui.ui.panels.rows import took

DOT = (" · ", "faint")
HISTORY = (
    Column("stage", 11),
    Column("try", 1),
    Column("result", 13),
    Column("time", 5, right=True),
    Column("why", 10, grow=1),
)


def title(case: Case, width: int, pulse: Pulse) -> Line:
    candidate = case.candidate
    badge = states.badge(states.state_word(candidate, pulse)).styled("bold")
    by_person = (" by you" if case.decision else "", "dim")
    return apart(
        line(" ", (candidate.id, "bold accent"), "  ", (candidate.title, "bold")), line(badge, by_person, " "), width
    )


def progress(case: Case, width: int) -> Line:
    candidate, change = case.candidate, case.dossier.change
    steps = []
    for stage in STAGES:
        glyph, style = states.stage_look(candidate, stage)
        steps.append(line((f"{glyph} ", style), (stage.value, style if stage is candidate.stage else "dim")))
    track = line(" ", joined(steps, (" → ", "faint") if width >= 120 else "  "))
    fix = [file for file in change.files if file.role is not Role.TEST] if change else []
    added, removed = sum(file.added for file in fix), sum(file.removed for file in fix)
    facts = [
        line((f"+{added:,}", "ok"), (f" -{removed:,}", "bad"), (f" in {count(len(fix), 'file')}", "dim"))
        if fix
        else "",
        (candidate.language, "dim"),
        (f"base {candidate.base_commit[:8]}" if candidate.base_commit else "", "dim"),
    ]
    while facts and (track + joined(facts, DOT)).width + 2 > width:
        facts.pop()
    return apart(track, joined(facts, DOT) + line(" "), width)


def history_cells(case: Case, run: Attempt | Rollout, pulse: Pulse) -> dict[str, Part]:
    cells: dict[str, Part] = {"try": (str(run.number), "dim")}
    if isinstance(run, Rollout):
        word = "paused" if run.paused and not run.finished else run.state
        why = joined([(run.model, "teal"), (count(run.turns, "turn"), "dim"), run.detail], DOT)
        return cells | {"stage": "rollout", "result": states.badge(word), "why": why}
    word = run.result or states.state_word(case.candidate, pulse)
    time = (took(run, pulse.now), "dim")
    return cells | {"stage": run.stage.value, "result": states.badge(word), "time": time, "why": run.detail}


def usage_note(attempt: Attempt | None) -> Line:
    if not (attempt and attempt.limits and attempt.usage):
        return BLANK
    usage, limits = attempt.usage, attempt.limits
    return line((f"{usage.cpus:.1f} of {limits.cpus:g} CPUs · {size(usage.memory)} of {size(limits.memory)}", "dim"))


def sandbox(case: Case, attempt: Attempt | None, width: int) -> list[Line]:
    def meter(name: str, share: float, text: str) -> Line:
        return line((f"{name:<7}", "dim"), gauge(share, width - 27), line(text).fit(20, right=True))

    def fact(name: str, text: str) -> Line:
        return line((f"{name:<7}", "dim"), text)

    rows = []
    if attempt and (limits := attempt.limits) and (usage := attempt.usage):
        rows = [
            meter("cpu", usage.cpus / limits.cpus, f"{usage.cpus:.1f} of {limits.cpus:g}"),
            meter("memory", usage.memory / limits.memory, f"{size(usage.memory)} of {size(limits.memory)}"),
            meter("disk", usage.storage / limits.storage, f"{size(usage.storage)} of {size(limits.storage)}"),
        ]
    elif attempt and (limits := attempt.limits):
        rows.append(fact("used", "not sampled"))
        rows.append(fact("limits", f"{limits.cpus:g} CPUs, {size(limits.memory)}, {size(limits.storage)} disk"))
    if rows:
        rows.append(BLANK)
    if environment := case.dossier.environment:
        rows.append(fact("image", environment.image.removeprefix("localhost/")))
        rows.append(fact("shell", "! before the fix, @ after"))
    if (used := spending.overall(use.spending for use in case.uses)).calls:
        cost = f", ${used.cost:,.2f}" if used.cost else ""
        rows.append(fact("tokens", f"{short(used.tokens_in)} in, {short(used.tokens_out)} out{cost}"))
    return rows


def verdict(case: Case) -> Line:
    """The automatic one, whatever a person has decided since."""
    candidate, decision = case.candidate, case.decision
    lists = case.dossier.validation and case.dossier.validation.lists
    parts: list[Part] = [
        ("The pipeline's verdict" if decision else "Verdict", "bold"),
        states.badge(decision.automatic if decision else candidate.state),
        ("" if decision else candidate.code.replace("_", " "), "dim"),
        (f"{len(lists.f2p):,} F2P, {len(lists.p2p):,} P2P" if lists else "", "dim"),
        (" ".join(f"#{tag}" for tag in case.dossier.tags), "teal"),
    ]
    return joined(parts)
