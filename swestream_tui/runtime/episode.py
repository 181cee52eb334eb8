"""A solver's time in a task's image, which holds neither the fix nor the hidden tests."""

from dataclasses import dataclass

from swestream_tui import shipped
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage, SwestreamError, Trouble
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.text import one_line, size, tail
from swestream_tui.sandbox.protocol import Command, Result, Session

MOST_PATCH = 16 * 2**20
KILLED = 137
"""The exit status of a process that got SIGKILL."""


class Forfeit(SwestreamError):
    """The solver left nothing that can be graded."""


class SandboxLost(Trouble):
    """The sandbox ended during one of the solver's commands, which may or may not have been the cause."""


@dataclass
class Episode:
    """One sandbox in which a solver runs commands. Only its patch is taken out."""

    task: TaskSpec
    _session: Session
    _first_tree: str
    _commands: int = 0

    @classmethod
    async def begin(cls, task: TaskSpec, session: Session) -> "Episode":
        # The image's build may have changed tracked files, so the patch is taken against those and not against base.
        start = await session.run(_read_tree(FROM=task.base_commit))
        if start.exit_code != 0:
            raise Trouble(f"the task's work tree cannot be read: {tail(start.output, 3)}")
        return cls(task, session, start.collected.decode().strip())

    async def run(self, command: Command) -> Result:
        """Runs a solver's command. If it exhausts a limit, that is the solver's doing and no trouble of ours."""
        self._commands += 1
        try:
            return await self._session.run(command)
        except OutOfMemory as error:
            return Result(KILLED, f"Killed: {error}.")
        except OutOfStorage as error:
            raise Forfeit(str(error)) from error
        except Trouble as error:
            raise SandboxLost(f"the sandbox ended during command {self._commands}") from error

    async def patch(self) -> bytes:
        """All that the solver has changed so far, as a git patch, whether they have committed it or not."""
        result = await self.run(_read_tree(FROM=self._first_tree, WITH_NEW="1"))
        if result.exit_code != 0:
            raise Forfeit(f"its patch cannot be read: {one_line(tail(result.output, 3))}")
        if len(result.collected) > MOST_PATCH:
            raise Forfeit(f"its patch is larger than {size(MOST_PATCH)}")
        return result.collected


def _read_tree(**variables: str) -> Command:
    return Command(shipped.read("sandboxes/rollout/tree.sh"), 600, env={"MOST_BYTES": str(MOST_PATCH + 1), **variables})
