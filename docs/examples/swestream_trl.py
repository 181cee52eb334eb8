"""SWE-Stream's tasks as an environment of TRL's GRPOTrainer: python swestream_trl.py BUNDLE MODEL"""

import sys
from contextlib import ExitStack
from functools import partial

from swestream_tui import NotGraded, open_tasks

PROMPT = "Resolve this issue in the repository at /testbed, using the bash tool. There is no network.\n\n"
SHOWN = 10_000


class TaskEnvironment:
    """TRL makes one for each rollout of a batch, and offers each public method to the model as a tool."""

    def __init__(self, tasks):
        self._tasks, self._open, self._episode = tasks, ExitStack(), None

    def reset(self, task_id, **_):
        self._open.close()
        try:
            self._episode = self._open.enter_context(self._tasks.start(task_id))
        except NotGraded:
            self._episode = None
        return self._tasks.spec(task_id).statement

    def bash(self, command: str) -> str:
        """Run a bash command. Files, the working folder and variables last; processes do not.

        Args:
            command: The command to run.

        Returns:
            Its output and exit code.
        """
        if self._episode is None:
            return "The sandbox is not available."
        result = self._episode.run(command, timeout=120)  # TRL shows any exception to the model, and goes on.
        return f"{result.output[-SHOWN:]}\n[exit {result.exit_code}]"

    def get_reward(self):
        """TRL leaves a rollout whose reward is None out of its group's baseline, and learns nothing from it."""
        with self._open:
            try:
                return self._episode.grade().reward if self._episode else None
            except NotGraded:
                return None


def rows(tasks):
    """TRL passes each row to `reset`, and adds what that returns to the prompt."""
    train = [name for name in tasks.ids if tasks.about(name)["split"] == "train"]
    return [{"prompt": [{"role": "user", "content": PROMPT}], "task_id": name} for name in train]


if __name__ == "__main__":
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    with open_tasks(sys.argv[1]) as opened:
        opened.prepare()
        GRPOTrainer(
            model=sys.argv[2],
            args=GRPOConfig(max_completion_length=16_384),
            train_dataset=Dataset.from_list(rows(opened)),
            environment_factory=partial(TaskEnvironment, opened),
        ).train()
