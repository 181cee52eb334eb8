"""A task as one JSON row. No value is ever null and no key varies, or Arrow could not infer a column's type."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.grading import task_script
from swestream_tui.sources.address import split_url
from swestream_tui.sources.git import Git

Row = dict[str, Any]


def swebench_row(finished: FinishedTask, image: str) -> Row:
    task = finished.spec
    return {
        "instance_id": task.id,
        "repo": task.repo,
        "base_commit": task.base_commit,
        "environment_setup_commit": task.base_commit,
        "version": task.base_commit[:12],
        "created_at": datetime.fromtimestamp(task.merged_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "problem_statement": task.statement,
        "hints_text": "",
        "patch": task.fix,
        "test_patch": task.test_patch,
        "FAIL_TO_PASS": task.f2p,
        "PASS_TO_PASS": task.p2p,
        "image": image,
        "image_name": image,
        # Of the harness's parsers, this one keeps any id whole, whatever the language.
        "log_parser": "parse_log_jest_json",
        "eval_type": "pass_and_fail",
        "eval_script": task_script(task),
        **asdict(finished.about),
    }


def scale_swe_row(finished: FinishedTask, image: str) -> Row:
    task = finished.spec
    user, _, repo = task.repo.partition("/")
    return {
        "instance_id": task.id,
        "user": user,
        "repo": repo,
        "workdir": "/testbed",
        "image_url": image,
        "patch": task.fix,
        "pr_commit": task.merge_commit,
        "parent_commit": task.base_commit,
        "problem_statement": task.statement,
        "f2p_patch": task.test_patch,
        # Its readers put this text in a file of a fixed name, where no id of ours points. Written tests are a patch.
        "f2p_script": "",
        "FAIL_TO_PASS": json.dumps(task.f2p),
        "PASS_TO_PASS": json.dumps(task.p2p),
        "github_url": f"https://github.com/{task.repo}" if _on_github(finished.location) else "",
        # The image is at base already, and holds no later history to scrub.
        "pre_commands": "cd /testbed",
        "eval_script": task_script(task),
        **asdict(finished.about),
    }


@cache
def _on_github(location: str) -> bool:
    url = Git(Path(location)).maybe("remote", "get-url", "origin") if location.startswith("/") else location
    return (split_url(url) or ("",))[0] == "github.com"
