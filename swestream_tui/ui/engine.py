"""The engine beside the app. It has a thread and a loop of its own, so neither waits for the other's work."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from swestream_tui.domain.errors import SwestreamError
from swestream_tui.settings import Settings, load_settings
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace


class EngineThread:
    def __init__(self, workspace: Workspace, flags: Sequence[str], locked: bool) -> None:
        """`flags` are the values of `--set`. `locked` says that this process already holds the workspace's lock."""
        self.locked = locked
        self.failure = ""
        """Why the engine stopped by itself."""
        self._workspace, self._flags = workspace, flags
        self._lock = ExitStack()
        self._thread: threading.Thread | None = None
        self._task: asyncio.Task[None] | None = None
        self._stopping = False

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def read_settings(self) -> Settings:
        return load_settings(self._workspace.settings_file, self._flags)

    def start(self, settings: Settings) -> bool:
        """False if an engine already runs, here or in another process."""
        if not self.locked:
            self._lock.close()
            self.locked = self._lock.enter_context(self._workspace.lock())
        if self.running or not self.locked or self._stopping:
            return False
        self.failure = ""
        self._thread = threading.Thread(target=self._main, args=[settings], name="engine")
        self._thread.start()
        return True

    def cancel(self) -> None:
        """Only the first call counts: a second cancellation would cut the engine's tidying short."""
        task, again, self._stopping = self._task, self._stopping, True
        if task and not again:
            with suppress(RuntimeError):  # Its loop has closed.
                task.get_loop().call_soon_threadsafe(task.cancel)

    def halt(self) -> None:
        """Like `stop`, but it keeps the workspace's lock, and the engine can be started again."""
        self.cancel()
        if self._thread:
            self._thread.join()
        self._task, self._stopping = None, False

    def stop(self) -> None:
        """Returns once the engine has removed its containers."""
        self.cancel()
        if self._thread:
            self._thread.join()
        self._lock.close()

    def _main(self, settings: Settings) -> None:
        try:
            asyncio.run(self._run(settings))
        except asyncio.CancelledError:
            pass
        except Exception as error:
            self.failure = str(error) if isinstance(error, SwestreamError) else f"internal error: {error!r}"

    async def _run(self, settings: Settings) -> None:
        from swestream_tui.engine import run_engine  # Slow to import, and no reason to delay the first paint.

        self._task = asyncio.current_task()
        if not self._stopping:
            async with open_database(self._workspace.database) as db:
                await run_engine(self._workspace, settings, db)
