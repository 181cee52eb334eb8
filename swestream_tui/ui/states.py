"""How a candidate's state looks: always a glyph and a word, as well as a colour."""

from swestream_tui.domain.candidate import STAGES, Candidate, StageName, State
from swestream_tui.store.views.overview import Pulse
from swestream_tui.ui.lines import Line, line

LOOKS = {
    State.WAITING: ("○", "dim"),
    State.RUNNING: ("▶", "accent"),
    State.PAUSED: ("‖", "rest"),
    State.HELD: ("?", "warn"),
    State.ERROR: ("!", "alarm"),
    State.ACCEPTED: ("✓", "ok"),
    State.REJECTED: ("✗", "bad"),
}
_RESULTS = {
    "passed": LOOKS[State.ACCEPTED],
    "resolved": LOOKS[State.ACCEPTED],
    "unresolved": LOOKS[State.REJECTED],
    "sent back": ("↩", "warn"),
    "no memory": ("!", "warn"),
    **{state.value: look for state, look in LOOKS.items()},
}


def state_word(candidate: Candidate, pulse: Pulse) -> str:
    """A begun step is `pausing` until the engine has frozen it, and `running` only while it holds a slot."""
    if candidate.state is State.RUNNING and (candidate.paused or pulse.paused):
        return "pausing"
    if candidate.state is State.RUNNING and candidate.id in pulse.status.slotless:
        return State.WAITING.value
    return candidate.state.value


def badge(word: str) -> Line:
    """For a state, or for how an attempt ended."""
    glyph, style = _RESULTS.get("paused" if word == "pausing" else word, ("–", "dim"))
    return line((f"{glyph} {word}", style))


def stage_look(candidate: Candidate, stage: StageName) -> tuple[str, str]:
    if stage is candidate.stage:
        return LOOKS[candidate.state]
    return ("✓", "ok") if stage.position < candidate.stage.position else ("·", "faint")


def track(candidate: Candidate) -> Line:
    return line(*(stage_look(candidate, stage) for stage in STAGES))
