"""A solver's time in a task's image, which holds neither the fix nor the hidden tests."""

import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from swestream_tui import shipped
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage, SwestreamError, Trouble
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.text import one_line, size, tail
from swestream_tui.sandbox.protocol import Command, Result, Session

MOST_PATCH = 16 * 2**20
MOST_SHELL_STATE = 2**20
KILLED = 137
"""The exit status of a process that got SIGKILL."""


class Forfeit(SwestreamError):
    """The solver left nothing that can be graded."""


class SandboxLost(Trouble):
    """The sandbox ended during one of the solver's commands, which may or may not have been the cause."""


class SandboxWrecked(SandboxLost):
    """The sandbox ended because the solver had broken the programs that it needs to take a command."""


@dataclass
class Episode:
    """One sandbox in which a solver runs commands. Only its patch is taken out."""

    task: TaskSpec
    _session: Session
    _first_tree: str
    _wrecked: Callable[[], Awaitable[bool]]
    _shell_state: bytes = b""
    _commands: int = 0

    @classmethod
    async def begin(cls, task: TaskSpec, session: Session, wrecked: Callable[[], Awaitable[bool]]) -> "Episode":
        """`wrecked` is asked once the sandbox has ended, and tells whether it was broken from inside."""
        # The image's build may have changed tracked files, so the patch is taken against those and not against base.
        start = await session.run(_read_tree(FROM=task.base_commit))
        if start.exit_code != 0:
            raise Trouble(f"the task's work tree cannot be read: {tail(start.output, 3)}")
        return cls(task, session, start.collected.decode().strip(), wrecked)

    async def run(self, command: Command) -> Result:
        """Runs a solver's command in the folder, and with the variables and functions, that the last one left."""
        script = f"{shipped.read('sandboxes/rollout/shell.sh')}eval -- {shlex.quote(command.script)}\n"
        result = await self._run(replace(command, script=script, files={"state": self._shell_state}))
        if 0 < len(result.collected) <= MOST_SHELL_STATE:
            self._shell_state = result.collected
        return replace(result, collected=b"")

    async def patch(self) -> bytes:
        """All that the solver has changed so far, as a git patch, whether they have committed it or not."""
        result = await self._run(_read_tree(FROM=self._first_tree, WITH_NEW="1"))
        if result.exit_code != 0:
            if "No space left on device" in result.output:  # A sandbox is stopped long before it can fill the disk.
                raise Trouble("the disk is full")
            raise Forfeit(f"its patch cannot be read: {one_line(tail(result.output, 3))}")
        if len(result.collected) > MOST_PATCH:
            raise Forfeit(f"its patch is larger than {size(MOST_PATCH)}")
        return result.collected

    async def _run(self, command: Command) -> Result:
        """A command that exhausts a limit is the solver's doing, and no trouble of ours."""
        self._commands += 1
        try:
            return await self._session.run(command)
        except OutOfMemory as error:
            return Result(KILLED, f"Killed: {error}.")
        except OutOfStorage as error:
            raise Forfeit(str(error)) from error
        except Trouble as error:
            lost = SandboxWrecked if await self._wrecked() else SandboxLost
            raise lost(f"the sandbox ended during command {self._commands}") from error


def _read_tree(**variables: str) -> Command:
    return Command(shipped.read("sandboxes/rollout/tree.sh"), 600, env={"MOST_BYTES": str(MOST_PATCH + 1), **variables})
