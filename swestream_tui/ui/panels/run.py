"""The run as a whole: its state, its funnel, its output and its host."""

from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.forecast import Forecast
from swestream_tui.domain.rollout import RolloutState
from swestream_tui.domain.status import EngineStatus
from swestream_tui.domain.text import count, duration, size
from swestream_tui.store.views.overview import Pace, Pulse, StageCounts
from swestream_tui.ui.figures import Column, Table, bar, gauge, number, percent, short, sparkline
from swestream_tui.ui.lines import BLANK, Line, Part, apart, joined, line
from swestream_tui.ui.session import Session

_FUNNEL = (
    Column("stage", 11),
    Column("queue", 7, right=True),
    Column("run", 3, right=True),
    Column("held", 4, right=True, needs=48),
    Column("reject", 7, right=True),
    Column("passed", 7, right=True),
    Column("bar", 6, grow=1, label="", needs=56),
    Column("pass", 4, right=True),
    Column("median", 6, right=True, needs=68),
)


def run_state(session: Session) -> Line:
    pulse = session.pulse
    if not session.alive:
        return line(("■ STOPPED", "alarm" if session.engine.failure else "dim"))
    if pulse.paused:
        return line(("‖ PAUSING" if pulse.total(State.RUNNING) else "‖ PAUSED", "bold rest"))
    if not (_working(pulse) or pulse.total(State.ERROR) or pulse.status.doing):
        return line(("● IDLE", "bold dim"))
    since = pulse.status.started_at
    return line(("▶ RUNNING", "bold ok"), (f" {duration(pulse.now - since)}" if since else "", "dim"))


def waiting_for(session: Session) -> Line:
    """What the run is doing or waiting for, and why intake is slowed."""
    pulse, status = session.pulse, session.pulse.status
    if session.engine.failure and not session.alive:
        return line((f"The engine stopped; R starts it again. {session.engine.failure}", "alarm"))
    if not session.alive:
        return line(("No engine runs on this workspace. R starts one here.", "warn"))
    if pulse.paused:
        return line(("The run is paused. R resumes it.", "rest"))
    if not pulse.alive(session.settings.engine.sample_seconds):
        return line(("Starting the engine…", "dim"))
    errors, held, paused = (pulse.total(state) for state in (State.ERROR, State.HELD, State.PAUSED))
    working = _working(pulse)
    parts: list[Part] = [
        (f"intake slowed: {status.slowed}" if status.slowed else "", "warn"),
        (f"{status.busy} of {count(status.slots, 'slot')} busy" if working else "", "dim"),
        (status.doing, "dim"),
        ("Nothing left to run" if not (working or status.doing or errors) else "", "dim"),
        (f"{errors:,} in error, to be retried" if errors else "", "alarm"),
        (_rollouts(pulse), "teal"),
        (f"{paused:,} paused" if paused else "", "rest"),
        (f"{held:,} held for you" if held else "", "warn", "app.go('review')"),
        ("" if session.engine.running else f"attached to process {status.pid}", "dim"),
    ]
    return joined(parts, (" · ", "faint"))


def _working(pulse: Pulse) -> bool:
    solving = pulse.solving(RolloutState.RUNNING, RolloutState.WAITING)
    return bool(pulse.status.busy or pulse.total(State.RUNNING, State.WAITING) or solving)


def _rollouts(pulse: Pulse) -> str:
    counts = [f"{total:,} {state}" for state in RolloutState if (total := pulse.solving(state))]
    return f"rollouts: {', '.join(counts)}" if counts else ""


def spent(session: Session) -> Line:
    used, model = session.pulse.spent, session.settings.model
    if used.cost or model.cost_cap:
        return line(f"${used.cost:,.2f}", (f" of ${model.cost_cap:,.2f}" if model.cost_cap else "", "dim"))
    if used.tokens or model.token_cap:
        return line(
            short(used.tokens), (f" of {short(model.token_cap)} tokens" if model.token_cap else " tokens", "dim")
        )
    return BLANK


def funnel(flows: list[StageCounts], medians: dict[StageName, float], width: int) -> list[Line]:
    table = Table(_FUNNEL, width)
    rows = [table.heading]
    for flow in flows:
        entered = flow.passed + flow.rejected + flow.held or 1
        shares = [(flow.passed / entered, "ok"), (flow.held / entered, "warn"), (flow.rejected / entered, "bad")]
        cells = {
            "stage": (flow.stage.value, "bold accent" if flow.running else ""),
            "queue": number(flow.waiting + flow.error, "alarm" if flow.error else ""),
            "run": number(flow.running, "bold accent"),
            "held": number(flow.held, "warn"),
            "reject": number(flow.rejected, "bad"),
            "passed": number(flow.passed, "ok"),
            "pass": (percent(flow.share), ""),
            "median": (duration(medians[flow.stage]) if flow.stage in medians else "", "dim"),
        }
        rows.append(table.row({**cells, "bar": bar(shares, table.widths.get("bar", 0))}))
    return rows


def output(session: Session, pace: Pace, expected: Forecast | None, width: int, height: int) -> list[Line]:
    """The tasks so far and, while work is left, the forecast."""
    pulse, used = session.pulse, session.pulse.spent
    buckets = [0.0] * width
    for moment in pace.accepted:
        buckets[min(int(moment * width), width - 1)] += 1
    facts = {"time left": "none"}
    if expected:
        cost, about = expected.cost, "about " if expected.measured else "perhaps "
        facts = {
            "tasks to come": about + short(expected.tasks),
            "time left": about + duration(cost.seconds),
            "more disk": about + size(cost.disk),
        }
    if expected and expected.cost.tokens:
        facts["more model"] = f"${cost.dollars:,.2f}" if cost.dollars else f"{short(cost.tokens)} tokens"
    elif used.calls:
        facts["tokens"] = f"{short(used.tokens_in)} in, {short(used.tokens_out)} out"
    else:
        facts["tokens"] = "none used" if session.settings.model.name else "no model"
    accepted = line((f"{pulse.total(State.ACCEPTED):,}", "bold ok"), " accepted")
    rate = line((short(pace.per_hour), "bold"), ("/h", "dim")) if pace.accepted else BLANK
    return [
        apart(accepted, rate, width),
        *sparkline(buckets, max(height - 1 - len(facts), 1)),
        *(apart(line((name, "dim")), line(value), width) for name, value in facts.items()),
    ]


def host(status: EngineStatus | None, width: int) -> list[Line]:
    if status is None:
        return [line(("measured while an engine runs", "dim"))]
    load = status.host

    def meter(name: str, share: float, note: str) -> Line:
        return line((f"{name:<7}", "dim"), gauge(share, width - 27), f" {percent(share):>4} ", (f"{note:>14}", "dim"))

    slots = status.slots or 1
    intake = line((f"slowed to {status.intake}: {status.slowed}", "warn")) if status.slowed else line(("open", "ok"))
    return [
        meter("cpu", load.cpu, f"of {count(load.cores, 'core')}"),
        meter("memory", load.memory, f"of {size(load.memory_total)}"),
        meter("disk", load.disk, f"{size(load.disk_free)} free"),
        meter("net", load.network, f"{load.network_bytes / 1e6:.1f} MB/s"),
        line(("slots  ", "dim"), bar([(status.busy / slots, "accent")], width - 27), f" {status.busy:>4} ")
        + line((f"of {status.slots}", "dim")).fit(14, right=True),
        *line(("intake ", "dim"), intake).wrap(width),
    ]
