"""An index of the lines in each layer of an image. A shared layer is read once on a machine."""

import asyncio
import json
import time
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import platformdirs

from swestream_tui import shipped
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.text import digest, tail
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.sandbox.images import only_builder
from swestream_tui.sandbox.protocol import Command, Result
from swestream_tui.sandbox.wire import MOST_COLLECTED

SHORTEST = 16
KEPT_SECONDS = 14 * 86400


def mark_of(line: str) -> int | None:
    """As sandboxes/audit/index.py computes it. None for a line too short to tell anything."""
    bare = line.encode().translate(None, b" \t\r\f\v").removeprefix(b"+")
    return zlib.crc32(bare) if len(bare) >= SHORTEST else None


class Index:
    """Says which files of one layer hold a line, by the line's checksum, which is called its mark."""

    def __init__(self, content: bytes) -> None:
        end = content.index(b"\n")
        about = json.loads(content[:end])
        self.files: list[str] = about["files"]
        self.built: dict[str, str] = {self.files[int(number)]: day for number, day in about["classes"].items()}
        """The day on which each archive of compiled Java was built."""
        self.newest: int = about["newest"]
        self._entries = memoryview(content)[end + 1 :].cast("Q")

    def holders(self, marks: Iterable[int]) -> dict[str, set[int]]:
        """Each file that holds any of these marks, with those that it holds."""
        found: dict[str, set[int]] = {}
        for mark in marks:
            start, end = (bisect_left(self._entries, value << 32) for value in (mark, mark + 1))
            for entry in self._entries[start:end]:
                found.setdefault(self.files[entry & 0xFFFFFFFF], set()).add(mark)
        return found


async def lower_indexes(bench: Workbench, lineage: list[tuple[str, int]]) -> list[Index]:
    """The indexes of the layers below the task's own.

    Each is made in that layer's own image, so it has the files that a later layer deleted.
    """
    folder = platformdirs.user_cache_path("swestream") / "indexes"
    folder.mkdir(parents=True, exist_ok=True)
    indexes: list[Index] = []
    # An image with no Python, like the lowest, gives no index. Its files are read with those of the next.
    for layer in lineage[1:-1]:
        file = folder / digest(layer[0], shipped.read("sandboxes/audit/index.py"))
        if not file.exists():
            async with only_builder(file.name, "the index of a shared layer", bench.activity):
                if not file.exists():
                    bench.activity.say("leak audit: indexing a shared layer")
                    with bench.activity.shared():
                        result = await run_indexer(bench, layer, indexes)
                    await asyncio.to_thread(_keep, file, result.collected)
        file.touch()
        if content := await asyncio.to_thread(file.read_bytes):
            indexes.append(Index(content))
    return indexes


async def run_indexer(
    bench: Workbench,
    layer: tuple[str, int],
    below: list[Index],
    first: str = "",
    files: Mapping[str, bytes] | None = None,
) -> Result:
    """Indexes what the image adds to those below it. `first` is Bash to run before that."""
    image, made_at = layer
    # A layer's files are written to the store after those below it, and after it was made. The earlier bound is safe.
    after = min(below[-1].newest, made_at * 10**9) if below else 0
    script = f'[ -x /usr/bin/python3 ] || exit 0\n{first}\n/usr/bin/python3 -I -S "$INPUT/index.py"'
    given = {"index.py": shipped.read("sandboxes/audit/index.py").encode(), **(files or {})}
    command = Command(
        f'{script} {after} && [ "$(stat -c %s "$OUTPUT")" -le {MOST_COLLECTED} ]',
        3600,
        given,
    )
    roomy = replace(bench.limits, memory=max(bench.limits.memory, 2**31))
    result = await bench.runtime.sandbox.run(image, command, roomy, bench.activity)
    if result.exit_code != 0:
        raise Trouble(f"the image cannot be searched for the fix: {tail(result.output, 2) or 'a layer is too large'}")
    return result


def _keep(file: Path, content: bytes) -> None:
    for old in file.parent.iterdir():
        if old.suffix != ".new" and old.stat().st_mtime < time.time() - KEPT_SECONDS:
            old.unlink(missing_ok=True)
    file.with_suffix(".new").write_bytes(content)
    file.with_suffix(".new").replace(file)
