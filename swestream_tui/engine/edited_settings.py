"""Following the settings file while the engine runs: recipes are used at once, and other edits are named."""

import asyncio
from contextlib import suppress
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.settings import Settings, load_settings
from swestream_tui.store import runs
from swestream_tui.store.database import Database

WATCH_SECONDS = 2


class EditedSettings:
    def __init__(self, file: Path, started_with: Settings, db: Database) -> None:
        self._file, self._db, self._current = file, db, started_with
        self._stamp = self._modified()
        self._saved = Settings.model_validate({})
        """The file's own values, without those of the command line."""
        with suppress(InputError):
            self._saved = load_settings(file, environ={})

    async def current(self) -> Settings:
        """The settings for a step that begins now. Each edit to the file is told once, as an event."""
        if (stamp := self._modified()) != self._stamp:
            self._stamp = stamp
            if news := self._take_edits():
                async with self._db.transaction() as tx:
                    await runs.record(tx, "settings", news)
        return self._current

    async def watch(self) -> None:
        """Tells of edits also while no step begins."""
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            await self.current()

    def _take_edits(self) -> str:
        try:
            saved = load_settings(self._file, environ={})
        except InputError as error:
            return f"the edited settings are not used: {error}"
        before, self._saved = self._saved, saved
        old, new = before.model_dump(by_alias=True), saved.model_dump(by_alias=True)
        edited = [f"[{section}]" for section in new if new[section] != old[section] and section != "recipes"]
        news = [f"the edits to {', '.join(edited)} in {self._file.name} need a restart of the run"] if edited else []
        if saved.recipes != before.recipes:
            from_flags = {repo: each for repo, each in self._current.recipes.items() if repo not in before.recipes}
            self._current = self._current.model_copy(update={"recipes": from_flags | saved.recipes})
            news.append("the edited recipes are now in use")
        return "; ".join(news)

    def _modified(self) -> int | None:
        with suppress(OSError):
            return self._file.stat().st_mtime_ns
        return None
