"""Small plots of the latest run, from its start until now."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from statistics import fmean

from textual.containers import Horizontal

from swestream_tui.domain.text import duration
from swestream_tui.store import trends
from swestream_tui.store.database import Reader
from swestream_tui.store.trends import Sample
from swestream_tui.store.views import overview
from swestream_tui.store.views.overview import HOUR
from swestream_tui.ui.figures import percent, short, sparkline
from swestream_tui.ui.lines import BLANK, Line, line
from swestream_tui.ui.widgets.canvas import Pane

RATE_STEPS = 12


class Trends(Horizontal):
    def __init__(self) -> None:
        self._rate, self._cpu, self._memory, self._slots, self._intake = panes = [Pane() for _ in range(5)]
        super().__init__(*panes, id="trends")
        self._read: tuple[list[Sample], bool] | None = None

    async def update(self, db: Reader, is_live: bool) -> None:
        """Unless the run `is_live`, its last sample is not given as the present."""
        samples = await trends.samples(db)
        if (samples, is_live) == self._read:
            return
        self._read = samples, is_live
        self.set_class(len(samples) > 1, "-drawn")
        if len(samples) < 2:
            return
        first, last = samples[0], samples[-1]
        seconds, slots = max(last.at - first.at, 1), last.slots or 1
        slowed = "warn" if any(each.intake < each.slots for each in samples) else "dim"
        rates = [0.0] * RATE_STEPS
        for step, total in await overview.accepted_by_step(db, first.at, seconds, RATE_STEPS):
            rates[step] = total * HOUR * RATE_STEPS / seconds

        def series(value: Callable[[Sample], float]) -> list[float]:
            return list(map(value, samples))

        for pane, name, now, values, top, style in (
            (self._rate, "Tasks", f"{short(fmean(rates))}/h", rates, max(rates), "ok"),
            (self._cpu, "CPU", percent(last.cpu), series(lambda each: each.cpu), 1, "teal"),
            (self._memory, "Memory", percent(last.memory), series(lambda each: each.memory), 1, "rest"),
            (self._slots, "Slots", f"{last.busy:.0f}/{slots:.0f}", series(lambda each: each.busy), slots, "accent"),
            (self._intake, "Intake", f"{last.intake:.0f}/{slots:.0f}", series(lambda each: each.intake), slots, slowed),
        ):
            pane.heading = line((name, "bold"), (f" {now}" if is_live or pane is self._rate else "", style))
            pane.footnote = line((f"over {duration(seconds)}", "dim")) if pane is self._rate else BLANK
            pane.show(partial(_plot, values, top, style))


def _plot(values: Sequence[float], top: float, style: str, width: int, height: int) -> list[Line]:
    """The values are stretched or averaged to fill the width."""
    edges = [column * len(values) // width for column in range(width + 1)]
    columns = [fmean(values[start : max(end, start + 1)]) for start, end in pairwise(edges)]
    return sparkline(columns, height, top, style)
