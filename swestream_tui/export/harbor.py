"""A task as a Harbor folder, which can be built with nothing but what it holds."""

import math
from dataclasses import asdict

import tomli_w

from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.grading import task_script
from swestream_tui.sandbox import layers
from swestream_tui.settings import Settings

_SOLVE = """#!/bin/bash
cd /testbed && git apply --whitespace=nowarn /solution/fix.patch
"""
# Harbor prefers reward.json, and the code under test has just had the chance to write either file.
# A grader that broke writes neither, which Harbor reports as an error and not as a wrong solution.
_TEST = """#!/bin/bash
/bin/bash /tests/grade.sh
status=$?
/bin/rm -rf /logs/verifier/reward.json /logs/verifier/reward.txt
/bin/mkdir -p /logs/verifier
[ $status -le 1 ] || exit $status
echo $((1 - status)) >/logs/verifier/reward.txt
"""


def harbor_files(
    finished: FinishedTask, image: str, testbed: bytes, settings: Settings, offline: bool
) -> dict[str, str | bytes]:
    """The files of one task's folder, by path. `testbed` is the tar of the repository at base."""
    task, recipe = finished.spec, finished.spec.recipe
    root = settings.sandbox.base_image
    return {
        "instruction.md": task.statement.rstrip("\n") + "\n",
        "task.toml": tomli_w.dumps(_configuration(finished, image, settings, offline)),
        "environment/Dockerfile": layers.containerfile(recipe, layers.ROOT if root in ("auto", "bootstrap") else root),
        f"environment/{layers.TESTBED}": testbed,
        **{f"environment/{name}": text for name, text in layers.context(recipe).items()},
        "solution/solve.sh": _SOLVE,
        "solution/fix.patch": task.fix,
        "tests/test.sh": _TEST,
        "tests/grade.sh": task_script(task),
    }


def _configuration(finished: FinishedTask, image: str, settings: Settings, offline: bool) -> dict[str, object]:
    task = finished.spec
    return {
        "schema_version": "1.4",
        "task": {"name": "swestream/" + task.id.lstrip("_").replace("..", "--"), "keywords": [task.language]},
        "metadata": {
            "instance_id": task.id,
            "repo": task.repo,
            "base_commit": task.base_commit,
            **asdict(finished.about),
            "versions": task.versions,
        },
        "agent": {"timeout_sec": settings.rollout.timeout_minutes * 60},
        "verifier": {"timeout_sec": task.time_limit},
        "environment": {
            "docker_image": image,
            "workdir": "/testbed",
            "build_timeout_sec": settings.environment.timeout_minutes * 60,
            "cpus": math.ceil(task.limits.cpus),
            "memory_mb": math.ceil(task.limits.memory / 2**20),
            **({"network_mode": "no-network"} if offline else {}),
        },
    }
