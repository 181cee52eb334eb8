"""A task as a Harbor folder, which can be built with nothing but what it holds."""

import math
import shlex
from dataclasses import asdict

import tomli_w

from swestream_tui import shipped
from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.domain.service import START_SERVICES
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.grading import task_script
from swestream_tui.runtime.episode import MOST_PATCH
from swestream_tui.sandbox import layers
from swestream_tui.settings import Settings

_SOLVE = """#!/bin/bash
cd /testbed && git apply --whitespace=nowarn /solution/fix.patch
"""
_NO_NETWORK = {"network_mode": "no-network"}
_WITH_SERVERS = {"healthcheck": {"command": START_SERVICES, "timeout_sec": 120}}
"""Harbor runs this in the container, and waits for it, before the agent begins."""


def harbor_files(
    finished: FinishedTask, image: str, testbed: bytes, settings: Settings, online: bool
) -> dict[str, str | bytes]:
    """The files of one task's folder, by path. `testbed` is the tar of the repository at base."""
    task, recipe = finished.spec, finished.spec.recipe
    root = settings.sandbox.base_image
    return {
        "instruction.md": task.statement.rstrip("\n") + "\n",
        "task.toml": tomli_w.dumps(_configuration(finished, image, settings, online)),
        "environment/Dockerfile": layers.containerfile(recipe, layers.ROOT if root in ("auto", "bootstrap") else root),
        f"environment/{layers.TESTBED}": testbed,
        **{f"environment/{name}": text for name, text in layers.context(recipe).items()},
        "solution/solve.sh": _SOLVE,
        "solution/fix.patch": task.fix,
        "tests/test.sh": shipped.read("sandboxes/rollout/harbor-test.sh").replace("BASE_COMMIT", task.base_commit),
        "tests/grade.sh": task_script(task),
    }


def _configuration(finished: FinishedTask, image: str, settings: Settings, online: bool) -> dict[str, object]:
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
        "verifier": {
            "timeout_sec": task.time_limit,
            "environment_mode": "separate",
            "collect": [{"command": _patch_command(task), "timeout_sec": 600}],
            **_NO_NETWORK,
        },
        "environment": {
            # After a trial, podman-compose deletes an image that is named localhost/..., but none named by digest.
            "docker_image": (task.image_id or image) if image == task.image else image,
            "workdir": "/testbed",
            "build_timeout_sec": settings.environment.timeout_minutes * 60,
            "cpus": math.ceil(task.limits.cpus),
            "memory_mb": math.ceil(task.limits.memory / 2**20),
            **({} if online else _NO_NETWORK),
            **(_WITH_SERVERS if any(service.listens_on for service in task.recipe.services) else {}),
        },
    }


def _patch_command(task: TaskSpec) -> str:
    """What Harbor runs at the end in the solver's container. It leaves the patch where Harbor carries it over."""
    variables = f"OUTPUT=/logs/artifacts/solution.patch FROM={task.base_commit} WITH_NEW=1 MOST_BYTES={MOST_PATCH}"
    script = shlex.quote(shipped.read("sandboxes/rollout/tree.sh"))
    return f"cd /testbed && mkdir -p /logs/artifacts && INPUT=$(mktemp -d) {variables} /bin/bash -c {script}"
