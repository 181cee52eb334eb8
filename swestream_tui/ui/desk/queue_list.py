"""The queue, in its groups, with what has become of each task."""

from collections.abc import Sequence
from itertools import groupby

from swestream_tui.store.views.reviews import Queued
from swestream_tui.ui import states
from swestream_tui.ui.desk.worklist import Grouping, Worklist
from swestream_tui.ui.figures import choices
from swestream_tui.ui.lines import BLANK, Line, line
from swestream_tui.ui.widgets.picker import Cursored

ID_WIDTH = 22


class QueueList(Cursored):
    def __init__(self, work: Worklist) -> None:
        super().__init__(id="queue")
        self.states: dict[str, str] = {}
        """Of the tasks in `nearby`."""
        self._work, self._top = work, 0
        self._laid: tuple[object, ...] = ()
        self._rows: list[int | tuple[str, int]] = []
        """A task's position, or a group's name and size."""

    @property
    def position(self) -> int:
        return self._work.position

    @property
    def nearby(self) -> list[str]:
        reach = self.app.size.height
        return [task.id for task in self._work.tasks[max(self.position - reach, 0) : self.position + reach]]

    async def action_step(self, by: int) -> None:
        target = max(min(self.position + by, len(self._work.tasks) - 1), 0)
        await self.run_action(f"screen.move({target - self.position})")

    async def action_seek(self, share: float) -> None:
        await self.action_step(round(share * (len(self._work.tasks) - 1)) - self.position)

    def extent(self) -> tuple[int, int, int]:
        return self._top, self.inner[1], len(self._rows)

    def caption(self, width: int) -> Line:
        groupings = choices({each.value: each.value for each in Grouping}, self._work.grouping.value, "screen.group")
        return line(("Queue", "bold"), ("  o ", "bold accent"), ("by ", "dim"), groupings)

    def body(self, width: int, height: int) -> Sequence[Line]:
        work = self._work
        hint = line(("m", "bold accent"), (" mark  ", "dim"), ("*", "bold accent"), (" mark the group", "dim"))
        self.footnote = hint if work.tasks[1:] else BLANK
        self._lay_out()
        at = self._rows.index(self.position) if work.current else len(self._rows)
        self._top = max(min(max(min(self._top, at - 1), at - height + 2), len(self._rows) - height), 0)
        return [
            self.row(self._row_of(work.tasks[row]), width, row)
            if isinstance(row, int)
            else line((row[0], "bold teal"), (f"  {row[1]:,}", "dim"))
            for row in self._rows[self._top : self._top + height]
        ]

    def _lay_out(self) -> None:
        tasks, grouping = self._work.tasks, self._work.grouping
        if self._laid and self._laid[0] is tasks and self._laid[1:] == (len(tasks), grouping):
            return
        self._laid, self._rows = (tasks, len(tasks), grouping), []
        for group, members in groupby(range(len(tasks)), lambda at: grouping.group_of(tasks[at])):
            positions = list(members)
            self._rows += [(group, len(positions)), *positions] if group else positions

    def _row_of(self, task: Queued) -> Line:
        name = task.id.partition("__")[2] or task.id
        name = name if len(name) <= ID_WIDTH else "…" + name[1 - ID_WIDTH :]
        mark = ("●", "warn") if task.id in self._work.marks else " "
        state = states.badge(self.states.get(task.id, "")).fit(11)
        return line(mark, line(name).fit(ID_WIDTH), " ", state, (task.title, "dim"))
