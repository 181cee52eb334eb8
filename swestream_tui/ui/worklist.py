"""The tasks that a person is stepping through. The order is fixed, so nothing moves under a key press."""

from collections.abc import Sequence

from swestream_tui.domain import sampling
from swestream_tui.store.database import Reader
from swestream_tui.store.views import reviews
from swestream_tui.store.views.reviews import Queue

CHOSEN = "CHOSEN"


class Worklist:
    def __init__(self, db: Reader) -> None:
        self.queue: Queue | None = Queue.HELD
        """None for candidates that were chosen on another screen."""
        self.ids: list[str] = []
        self.position = 0
        """One past the last, at the end."""
        self._db = db
        self._sampled: list[str] = []
        """All that audits have drawn since the app opened. Tasks that a person picked are no random sample."""
        self._finished: set[str] = set()
        self._revision: object = None

    @property
    def name(self) -> str:
        return self.queue.name if self.queue else CHOSEN

    @property
    def current(self) -> str | None:
        return self.ids[self.position] if self.position < len(self.ids) else None

    async def ending(self) -> str:
        """What to say when there is no current task."""
        if not self.ids:
            nothing = "Nothing is held for you" if self.queue is Queue.HELD else "There is no such verdict yet"
            return f"{nothing}. f shows the next queue; audit is a random sample of the pipeline's verdicts."
        decided = f"{len(self._finished):,} of {len(self.ids):,}"
        shown = ""
        if self.queue is Queue.AUDIT and (sample := await reviews.agreement(self._db, self._sampled)).compared:
            shown = f" The audit: {sampling.summary(sample.compared - sample.agreed, sample.compared)}."
        return f"That was the last: you decided on {decided}.{shown} H goes back, f to the next queue."

    async def open(self, queue: Queue) -> None:
        self.choose(await reviews.queue(self._db, queue))
        self.queue = queue
        if queue is Queue.AUDIT:
            self._sampled += self.ids

    def choose(self, ids: Sequence[str]) -> None:
        self.queue, self.ids, self.position, self._finished, self._revision = None, list(ids), 0, set(), None

    async def update(self, revision: object) -> None:
        """Tasks that are newly held, or held again, join the end of that queue."""
        if self.queue is Queue.HELD and revision != self._revision:
            self._revision, waiting = revision, set(self.ids) - self._finished
            joining = [each for each in await reviews.queue(self._db, Queue.HELD) if each not in waiting]
            self._finished -= set(joining)
            self.ids += joining

    def move(self, by: int) -> None:
        self.position = max(min(self.position + by, len(self.ids)), 0)

    def finish(self, candidate_id: str) -> None:
        self._finished.add(candidate_id)
        self.move(1)

    def return_to(self, candidate_id: str) -> None:
        if candidate_id not in self.ids:
            self.ids.insert(self.position, candidate_id)
        self._finished.discard(candidate_id)
        self.position = self.ids.index(candidate_id)
