"""`swestream`, with a record of where its CPU time goes. throughput.py starts it, on this checkout or on another.

    python benchmarks/metered.py RECORD.jsonl [--usual] ARGUMENT...

Each line of the record is one piece of work: its candidate, stage, kind and CPU seconds. With `--usual`, candidates
share no layer above the toolchain, and every run compiles and runs all the task's tests.
"""

import asyncio
import json
import re
import secrets
import sys
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

import psutil

from swestream_tui import cli, ecosystems, engine, stages
from swestream_tui.grading import Grader
from swestream_tui.sandbox.container import Container
from swestream_tui.sandbox.images import Images

KINDS = {
    "Builds": "building|trying the|starting the services",
    "Trial": "trial",
    "Repeats": "(the )?pair|some tests",
    "Examples": r"running [\d,]+ example",
    "Controls": "controls",
    "Strength": "strength",
    "Audit and fairness": "",
}
"""By how the dashboard's words for the work begin."""
HELPERS = {"Podman service": "system service", "Workers": "swestream_tui.workers"}
step_now, is_whole_run = ContextVar("step", default=None), ContextVar("whole", default=False)


def wrap(owner, name):
    """Replaces a method by the decorated function, which gets the method as its first argument."""

    def decorate(function):
        original = getattr(owner, name)
        setattr(owner, name, lambda *arguments, **options: function(original, *arguments, **options))

    return decorate


def meter(note):
    for name, run in stages.STAGES.items():
        stages.STAGES[name] = lambda step, run=run: (step_now.set(step), run(step))[1]

    @wrap(Grader, "run")
    async def graded(run, grader, exam, solution=b"", *rest, **options):
        token = is_whole_run.set(bool(solution) and getattr(exam, "only", None) is None and len(exam.plan.files))
        try:
            return await run(grader, exam, solution, *rest, **options)
        finally:
            is_whole_run.reset(token)

    @wrap(Container, "run")
    async def ran(run, container, *arguments, **options):
        try:
            return await run(container, *arguments, **options)
        finally:
            earlier, container.metered = getattr(container, "metered", 0), (await container._stats())[0]
            if step := step_now.get():
                words = container._activity.now
                kind = next(kind for kind, start in KINDS.items() if re.match(start, words))
                place = {"candidate": step.candidate.id, "stage": step.candidate.stage, "words": words}
                note(kind, max(container.metered - earlier, 0), files=is_whole_run.get(), **place)

    @wrap(engine, "run_engine")
    async def served(run, *arguments, **options):
        ecosystems.every()
        helpers, start = {("Metering", 0): 0}, time.process_time()
        watching = asyncio.create_task(watch(helpers))
        try:
            return await run(*arguments, **options)
        finally:
            watching.cancel()
            note("Engine", time.process_time() - start - helpers["Metering", 0])
            for (kind, _), seconds in helpers.items():
                note(kind, seconds)


async def watch(seconds):
    """Keeps the latest CPU time of each of the engine's lasting children, without that of their own children."""
    while True:
        start = time.thread_time()
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                for kind in (kind for kind, sign in HELPERS.items() if sign in " ".join(child.cmdline())):
                    family = [each for each in child.children() if each.cmdline() == child.cmdline()]
                    seconds.update({(kind, each.pid): sum(each.cpu_times()[:2]) for each in (child, *family)})
        seconds["Metering", 0] += time.thread_time() - start
        await asyncio.sleep(2)


def share_nothing():
    mark = secrets.token_hex()

    @wrap(Images, "build")
    def built(build, images, recipe, commit, *rest):
        marked = (replace(layer, script=f"# {mark} {commit}\n{layer.script}") for layer in recipe.layers)
        return build(images, replace(recipe, layers=tuple(marked)), commit, *rest)


def repeat_everything():
    from swestream_tui.experiments.repeats import Repeats
    from swestream_tui.experiments.trials import SuiteRunner
    from swestream_tui.experiments.workbench import Workbench

    Repeats.pair = lambda repeats, turn, label, **date: repeats.runner.pair(
        turn, label, repeats.trial.pair.before.hung, **date
    )
    SuiteRunner.wider_trial = lambda runner, after, _: runner.trial(after)
    Workbench.cache = lambda *_: None


def main():
    record, *arguments = sys.argv[1:]
    if "--usual" in arguments:
        arguments.remove("--usual")
        share_nothing()
        repeat_everything()
    with Path(record).open("a", buffering=1) as file:
        meter(lambda kind, seconds, **more: print(json.dumps({"kind": kind, "seconds": seconds, **more}), file=file))
        sys.argv[1:] = arguments
        cli.main()


if __name__ == "__main__":
    main()
