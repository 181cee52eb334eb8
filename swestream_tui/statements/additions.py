"""Adding a behaviour's example to a statement, at a person's wish."""

import re

from swestream_tui.checks.sufficiency import INTERFACE
from swestream_tui.domain import excerpts
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.task import Task
from swestream_tui.statements.examples import fenced


def example_of(task: Task, test: str) -> str:
    """The example that was run for an F2P test or, if there is none, the test's own body.

    It is empty where the rules know that the test's code would not tell a solver what to do, as with a snapshot.
    """
    for behaviour in task.statement.behaviours or ():
        if test in behaviour.tests and (behaviour.example or behaviour.obstacle):
            return behaviour.example
    return excerpts.body_of(test, task.test_patch)


def with_example(task: Task, text: str, test: str, example: str) -> tuple[str, int]:
    """`text` with an example for an F2P test, before its interface section, and the line at which that starts."""
    if test not in task.validation.lists.f2p:
        raise InputError(f"{task.candidate.id} has no F2P test {test!r}. `swestream show` gives the ids.")
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", excerpts.title_of(test))
    topic = " ".join(word.lower() for word in words if word.lower() != "test")
    topic = topic if example else ""  # The checks would take these words alone as telling of the test.
    account, heading, interface = text.partition(INTERFACE)
    lead = f"{account.rstrip()}\n\nThis should work{f' ({topic})' if topic else ''}:\n\n".lstrip()
    added = lead + fenced(example, task.candidate.language)
    return "\n\n".join(filter(None, [added, heading + interface])), lead.count("\n") + 2
