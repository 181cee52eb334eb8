"""The tasks that a person is stepping through. The order is fixed, so nothing moves under a key press."""

from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum

from swestream_tui.store.database import Database
from swestream_tui.store.views import reviews
from swestream_tui.store.views.reviews import Queue, Queued

CHOSEN = "CHOSEN"


class Grouping(StrEnum):
    DOUBT = "doubt"
    REPOSITORY = "repository"
    NONE = "time"

    def group_of(self, task: Queued) -> str:
        return {Grouping.DOUBT: task.doubt.replace("_", " "), Grouping.REPOSITORY: task.repo}.get(self, "")


class Worklist:
    def __init__(self, db: Database) -> None:
        self.queue: Queue | None = Queue.HELD
        """None for candidates that were chosen on another screen."""
        self.grouping = Grouping.DOUBT
        self.tasks: list[Queued] = []
        self.position = 0
        """One past the last, at the end."""
        self.marks: set[str] = set()
        self._db = db
        self._arrived: dict[str, Queued] = {}
        """The same tasks, in the order that they joined."""
        self._finished: set[str] = set()
        self._revision: object = None

    @property
    def name(self) -> str:
        return self.queue.name if self.queue else CHOSEN

    @property
    def current(self) -> str | None:
        return self.tasks[self.position].id if self.position < len(self.tasks) else None

    @property
    def marked(self) -> list[str]:
        return [task.id for task in self.tasks if task.id in self.marks] if self.marks else []

    @property
    def ending(self) -> str:
        """What to say when there is no current task."""
        if not self.tasks:
            nothing = "Nothing is held for you" if self.queue is Queue.HELD else "There is no such verdict yet"
            return f"{nothing}. f shows the next queue; audit is a random sample of the pipeline's verdicts."
        decided = f"{len(self._finished):,} of {len(self.tasks):,}"
        back = "space goes to those that you skipped" if self._undecided else "H goes back"
        return f"That was the last: you decided on {decided}. {back}, f to the next queue, and E exports."

    @property
    def _undecided(self) -> list[int]:
        return [at for at, task in enumerate(self.tasks) if task.id not in self._finished]

    async def open(self, queue: Queue) -> None:
        self.queue = queue
        await self._start(await reviews.queue(self._db, queue))

    async def choose(self, ids: Sequence[str]) -> None:
        self.queue = None
        await self._start(ids)

    async def update(self, revision: object) -> None:
        """Tasks that are newly held, or held again, join the end of that queue."""
        if self.queue is not Queue.HELD or revision == self._revision:
            return
        self._revision, current = revision, self.current
        held = await reviews.queue(self._db, Queue.HELD)
        if joining := [name for name in held if name not in self._arrived or name in self._finished]:
            self._finished -= set(joining)
            new = await reviews.queued(self._db, [name for name in joining if name != current])
            moved = {task.id for task in new}
            kept = [task for task in self.tasks if task.id not in moved]
            self._arrived |= {task.id: task for task in new}
            self.tasks = kept + self._grouped(new)
            self.position = self._index(current) if current else len(kept)

    def regroup(self) -> None:
        """By the next grouping. The cursor stays with its task."""
        current, groupings = self.current, list(Grouping)
        self.grouping = groupings[(groupings.index(self.grouping) + 1) % len(groupings)]
        self.tasks = self._grouped(list(self._arrived.values()))
        self.position = self._index(current) if current else self.position

    def move(self, by: int) -> None:
        """From the end, a step on leads to the first task that was skipped."""
        if by > 0 and self.current is None and (skipped := self._undecided):
            self.position, by = skipped[0], 0
        self.position = max(min(self.position + by, len(self.tasks)), 0)

    def mark(self) -> None:
        if self.current:
            self.marks ^= {self.current}
            self.position = min(self.position + 1, len(self.tasks) - 1)

    def mark_group(self) -> None:
        """Marks the undecided tasks of the current one's group, or unmarks them if all are marked."""
        group = self.grouping.group_of(self.tasks[self.position])
        alike = {task.id for task in self.tasks if self.grouping.group_of(task) == group} - self._finished
        self.marks = self.marks - alike if alike <= self.marks else self.marks | alike

    def finish(self, ids: Collection[str]) -> None:
        self._finished.update(ids)
        self.marks.difference_update(ids)
        if self.current in ids:
            while self.current in self._finished:
                self.move(1)

    async def return_to(self, ids: Sequence[str]) -> None:
        for task in await reviews.queued(self._db, [name for name in ids if name not in self._arrived]):
            self._arrived[task.id] = task
            self.tasks.insert(self.position, task)
        self._finished.difference_update(ids)
        self.position = self._index(ids[0])

    async def _start(self, ids: Sequence[str]) -> None:
        tasks = await reviews.queued(self._db, ids)
        self._arrived, self.tasks = {task.id: task for task in tasks}, self._grouped(tasks)
        self.position, self.marks, self._finished, self._revision = 0, set(), set(), None

    def _grouped(self, tasks: list[Queued]) -> list[Queued]:
        """The largest group first. A random sample, and tasks that a person chose, keep their order."""
        if self.queue in (None, Queue.AUDIT) and self.grouping is Grouping.DOUBT:
            return tasks
        if self.queue is Queue.REJECTED and self.grouping is Grouping.DOUBT:  # Most of them never became tasks.
            ranks = {doubt: rank for rank, doubt in enumerate(dict.fromkeys(task.doubt for task in tasks))}
            return sorted(tasks, key=lambda task: ranks[task.doubt])
        group_of = self.grouping.group_of
        sizes = Counter(map(group_of, tasks))
        return sorted(tasks, key=lambda task: (-sizes[group_of(task)], group_of(task)))

    def _index(self, candidate_id: str) -> int:
        return next(at for at, task in enumerate(self.tasks) if task.id == candidate_id)
