"""A task as a Harbor folder, which can be built with nothing but what it holds."""

import math

import tomli_w

from swestream_tui.catalogue.tasks import FinishedTask
from swestream_tui.export.rows import about
from swestream_tui.grading import task_script
from swestream_tui.sandbox import layers
from swestream_tui.settings import Settings

_SOLVE = """#!/bin/bash
cd /testbed && git apply --whitespace=nowarn /solution/fix.patch
"""
# Harbor prefers reward.json, and the code under test has just had the chance to write either file.
_TEST = """#!/bin/bash
if /bin/bash /tests/grade.sh; then reward=1; else reward=0; fi
/bin/rm -rf /logs/verifier/reward.json /logs/verifier/reward.txt
/bin/mkdir -p /logs/verifier
echo $reward >/logs/verifier/reward.txt
"""


def harbor_files(entry: FinishedTask, testbed: bytes, settings: Settings, offline: bool) -> dict[str, str | bytes]:
    task, recipe = entry.task, entry.task.environment.recipe
    root = settings.sandbox.base_image
    return {
        "instruction.md": task.statement.text.rstrip("\n") + "\n",
        "task.toml": tomli_w.dumps(_configuration(entry, settings, offline)),
        "environment/Dockerfile": layers.containerfile(recipe, layers.ROOT if root in ("auto", "bootstrap") else root),
        f"environment/{layers.TESTBED}": testbed,
        **{f"environment/{name}": text for name, text in layers.context(recipe).items()},
        "solution/solve.sh": _SOLVE,
        "solution/fix.patch": task.change.fix,
        "tests/test.sh": _TEST,
        "tests/grade.sh": task_script(task),
    }


def _configuration(entry: FinishedTask, settings: Settings, offline: bool) -> dict[str, object]:
    candidate, validation = entry.task.candidate, entry.task.validation
    return {
        "schema_version": "1.4",
        "task": {"name": "swestream/" + entry.id.lstrip("_").replace("..", "--"), "keywords": [candidate.language]},
        "metadata": {
            "instance_id": entry.id,
            "repo": candidate.repo,
            "base_commit": candidate.base_commit,
            **about(entry),
            "versions": entry.task.environment.versions,
        },
        "agent": {"timeout_sec": settings.rollout.timeout_minutes * 60},
        "verifier": {"timeout_sec": max(settings.tests.run_minutes * 60, 3 * math.ceil(validation.seconds))},
        "environment": {
            "docker_image": entry.image,
            "workdir": "/testbed",
            "build_timeout_sec": settings.environment.timeout_minutes * 60,
            "cpus": math.ceil(validation.limits.cpus),
            "memory_mb": math.ceil(validation.limits.memory / 2**20),
            **({"network_mode": "no-network"} if offline else {}),
        },
    }
