"""SWE-Stream's tasks as a verifiers environment. With this file on PYTHONPATH:

vf-eval swestream-verifiers --env.taskset.path BUNDLE --no-push --model MODEL --client.base-url URL
"""

import re
from contextlib import AsyncExitStack

import verifiers.v1 as vf
from verifiers.v1.harnesses.null import NullHarness
from verifiers.v1.runtimes import RuntimeConfig, SubprocessConfig

from swestream_tui import open_tasks

# Exporting NullHarness makes it the default. It only chats, so the model's commands run nowhere but in the episode.
__all__ = ["NullHarness", "SweStreamEnv", "SweStreamTaskset"]

SYSTEM = (
    "Resolve the issue in the repository at /testbed. There is no network. To run a command, end your reply with one"
    " ```bash block. When you are done, reply with none."
)
COMMAND = re.compile(r"^```bash\n(.*)\n```", re.DOTALL | re.MULTILINE)
SHOWN = 10_000


class SweStreamConfig(vf.TasksetConfig):
    path: str = "."
    """A bundle or a workspace."""


class SweStreamTaskset(vf.Taskset[vf.Task, SweStreamConfig]):
    def load(self):
        with open_tasks(self.config.path) as tasks:
            statements = {name: tasks.spec(name).statement for name in tasks.ids}
        for name, statement in statements.items():
            yield vf.Task(vf.TaskData(id=name, name=name, prompt=statement, system_prompt=SYSTEM), self.config.task)


class SolverConfig(vf.AgentConfig):
    runtime: RuntimeConfig = SubprocessConfig()
    max_turns: int | None = 100


class SweStreamEnvConfig(vf.EnvConfig):
    solver: SolverConfig = SolverConfig()


class SweStreamEnv(vf.Env[SweStreamEnvConfig]):
    async def start(self):
        self._open = AsyncExitStack()
        self._tasks = await self._open.enter_async_context(open_tasks(self.config.taskset.path))

    async def stop(self):
        await self._open.aclose()

    async def run(self, task, agents):
        """If this raises `NotGraded`, verifiers records an error and no reward."""
        async with self._tasks.start(task.data.id) as episode:
            async with agents.solver.interaction(task) as interaction:
                segment = await interaction.turn()
                while command := COMMAND.search(segment.last_reply):
                    result = await episode.run(command[1], timeout=120)
                    segment = await interaction.turn(f"{result.output[-SHOWN:]}\n[exit {result.exit_code}]")
            if interaction.trace.ok:  # A model server that failed is no verdict either.
                grade = await episode.grade()
                interaction.trace.record_reward("resolved", grade.reward)
                interaction.trace.record_metric("tampered", float(grade.tampered))
