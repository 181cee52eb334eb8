"""One candidate as a row of the list, and as the preview below it."""

from collections.abc import Sequence
from functools import lru_cache

from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.domain.text import duration, size
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.views.listing import Row, View
from swestream_tui.store.views.overview import Pulse
from swestream_tui.ui import states
from swestream_tui.ui.documents.log import log_line
from swestream_tui.ui.figures import Column, Table
from swestream_tui.ui.lines import Line, Part, apart, joined, line

VIEW_STYLES = {
    View.ALL: "dim",
    View.ACTIVE: "accent",
    View.HELD: "warn",
    View.PAUSED: "rest",
    View.ERRORS: "alarm",
    View.ACCEPTED: "ok",
    View.REJECTED: "bad",
    View.SCREENED: "dim",
}
COLUMNS = (
    Column("candidate", 21, grow=1),
    Column("title", 20, grow=8, needs=110),
    Column("lang", 10, needs=145),
    Column("stages", 6, label=""),
    Column("now", 13, needs=90, label="stage"),
    Column("state", 10),
    Column("time", 5, right=True),
    Column("memory", 8, right=True, needs=135),
    Column("latest", 20, grow=8),
)


def latest(row: Row, pulse: Pulse) -> str:
    """What it is doing, what it waits for, or why it ended."""
    candidate, detail = row.candidate, row.attempt.detail if row.attempt else ""
    match states.state_word(candidate, pulse):
        case "pausing":
            return f"waits for: {detail}" if detail else "waits for the engine"
        case State.PAUSED:
            return f"frozen at: {detail}" if candidate.attempt_id else f"paused before {candidate.stage}"
        case State.ERROR:
            wait = (row.due_at or 0) - pulse.now
            return f"retry {f'in {duration(wait)}' if wait >= 1 else 'is due'}: {candidate.reason}"
        case State.WAITING if candidate.attempt_id:
            return detail
        case State.WAITING if row.attempt and row.attempt.result != "passed":
            return f"{row.attempt.result}: {detail}".replace("sent back: ", "sent back ")
        case State.WAITING:
            return f"queued for {candidate.stage}"
        case State.ACCEPTED if row.rollout:
            return row.rollout.removesuffix(": ")
        case State.ACCEPTED if row.attempt and row.attempt.result != "passed":
            return "accepted by a person"
    return candidate.reason or detail or f"starting {candidate.stage}"


def took(attempt: Attempt, now: float) -> str:
    return duration((attempt.ended_at or now) - attempt.started_at)


def short_id(candidate: Candidate, width: int) -> str:
    """The end of an id is what tells it from its neighbours."""
    name = candidate.id.partition("__")[2] or candidate.id
    return name if len(name) <= width else "…" + name[1 - width :]


def draw(row: Row, pulse: Pulse, width: int) -> Line:
    candidate, table = row.candidate, table_for(width)
    flying = row.attempt if candidate.attempt_id else None
    quiet = "dim" if candidate.state in (State.REJECTED, State.WAITING) else ""
    titled = "title" not in table.widths and candidate.state is State.ACCEPTED and not row.rollout
    cells: dict[str, Part] = {
        "candidate": (short_id(candidate, table.widths["candidate"]), quiet),
        "title": (candidate.title, quiet),
        "lang": (candidate.language, "dim"),
        "stages": states.track(candidate),
        "now": line((candidate.stage.value, quiet), (f" {candidate.attempt}" if candidate.attempt > 1 else "", "warn")),
        "state": states.badge(states.state_word(candidate, pulse)),
        "time": took(flying, pulse.now) if flying and candidate.state is State.RUNNING else "",
        "memory": size(flying.usage.memory) if flying and flying.usage else "",
        "latest": (candidate.title if titled else latest(row, pulse), "" if flying else "dim"),
    }
    return table.row(cells)


def preview(row: Row, statement: str, log: Sequence[str], pulse: Pulse, width: int, height: int) -> list[Line]:
    candidate = row.candidate
    word = states.state_word(candidate, pulse)
    facts = joined([(candidate.repo, "dim"), (candidate.language, "dim")], (" · ", "faint"))
    top = [apart(line((candidate.title, "bold")), facts, width)]
    top += line(states.badge(word), (f" at {candidate.stage}  ", "dim"), latest(row, pulse)).wrap(width)[:2]
    room = height - len(top)
    if statement:
        said = (text for text in statement.split("\n") if text.strip() not in ("", candidate.title))
        return top + [each for text in said for each in line((text, "dim")).wrap(width)]
    return top + [log_line(text).clip(width) for text in log[-room:] if room > 0]


@lru_cache(maxsize=4)
def table_for(width: int) -> Table:
    return Table(COLUMNS, width)
