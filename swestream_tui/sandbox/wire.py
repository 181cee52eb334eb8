"""The host's side of sandboxes/runtime/serve.sh: one request and its reply."""

import asyncio
import re
import secrets
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from swestream_tui.domain.errors import InputError

HEAD, TAIL = 64 * 1024, 192 * 1024
"""How much of a command's output is kept."""
LOGGED = 2 * 2**20
MOST_OUTPUT = 64 * 2**20
"""A command that prints more is stopped."""
MOST_COLLECTED = 256 * 2**20


def exports(variables: Mapping[str, str]) -> str:
    if bad := [name for name in variables if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)]:
        raise InputError(f"{bad[0]!r} cannot be the name of an environment variable.")
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())


@dataclass(frozen=True)
class CommandEnd:
    exit_code: int
    oom_kills: int
    collected: bytes


class Exchange:
    """Sends one command to a container, and reads its output until the token that marks the end."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, log: Callable[[str], None]) -> None:
        self.stopped = False
        self._reader, self._writer, self._log = reader, writer, log
        self._token = secrets.token_hex(12).encode()
        self._pending = self._head = self._tail = b""
        self._size = 0

    @property
    def output(self) -> str:
        cut = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{cut:,} bytes cut]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    async def run(self, request: bytes) -> CommandEnd:
        self._writer.write(b"%d %s\n" % (len(request), self._token) + request)
        while self._token not in self._pending:
            # The token holds no newline, so whole lines are safe to pass on, as is all but the end of a long one.
            safe = max(self._pending.rfind(b"\n") + 1, len(self._pending) - HEAD)
            self._keep(self._pending[:safe])
            self._pending = self._pending[safe:] + await self._frame()
        text, _, rest = self._pending.partition(self._token)
        self._keep(text)
        self._pending = b""
        while b"\n" not in rest:
            rest += await self._frame()
        line, _, start = rest.partition(b"\n")
        exit_code, kills, size = map(int, line.split())
        collected, seen = bytearray(start), len(start)
        while seen < size:
            frame = await self._frame()
            seen += len(frame)
            if size <= MOST_COLLECTED:
                collected += frame
        return CommandEnd(exit_code, kills, bytes(collected) if size <= MOST_COLLECTED else b"")

    def stop(self) -> None:
        if not self.stopped:
            self.stopped = True
            self._writer.write(b"\n")

    async def _frame(self) -> bytes:
        header = await self._reader.readexactly(8)
        return await self._reader.readexactly(int.from_bytes(header[4:]))

    def _keep(self, text: bytes) -> None:
        if text and self._size < LOGGED:
            self._log(text.decode(errors="replace"))
            if self._size + len(text) >= LOGGED:
                self._log("\n[the rest of this output is not logged]\n")
        self._size += len(text)
        room = HEAD - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:])[-TAIL:]
        if self._size > MOST_OUTPUT:
            self.stop()
