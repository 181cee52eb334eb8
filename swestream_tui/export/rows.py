"""A task as one JSON row. No value is ever null and no key varies, or Arrow could not infer a column's type."""

import json
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from swestream_tui.catalogue.tasks import FinishedTask
from swestream_tui.domain import evidence
from swestream_tui.grading import task_script
from swestream_tui.sources.address import split_url
from swestream_tui.sources.git import Git

Row = dict[str, Any]


def swebench_row(entry: FinishedTask) -> Row:
    task, candidate = entry.task, entry.task.candidate
    return {
        "instance_id": entry.id,
        "repo": candidate.repo,
        "base_commit": candidate.base_commit,
        "environment_setup_commit": candidate.base_commit,
        "version": candidate.base_commit[:12],
        "created_at": datetime.fromtimestamp(candidate.merged_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "problem_statement": task.statement.text,
        "hints_text": "",
        "patch": task.change.fix,
        "test_patch": task.test_patch,
        "FAIL_TO_PASS": task.validation.lists.f2p,
        "PASS_TO_PASS": task.validation.lists.p2p,
        "image": entry.image,
        "image_name": entry.image,
        # Of the harness's parsers, this one keeps any id whole, whatever the language.
        "log_parser": "parse_log_jest_json",
        "eval_type": "pass_and_fail",
        "eval_script": task_script(task),
        **about(entry),
    }


def scale_swe_row(entry: FinishedTask) -> Row:
    task, candidate = entry.task, entry.task.candidate
    user, _, repo = candidate.repo.partition("/")
    return {
        "instance_id": entry.id,
        "user": user,
        "repo": repo,
        "workdir": "/testbed",
        "image_url": entry.image,
        "patch": task.change.fix,
        "pr_commit": candidate.merge_commit,
        "parent_commit": candidate.base_commit,
        "problem_statement": task.statement.text,
        "f2p_patch": task.test_patch,
        # Its readers put this text in a file of a fixed name, where no id of ours points. Written tests are a patch.
        "f2p_script": "",
        "FAIL_TO_PASS": json.dumps(task.validation.lists.f2p),
        "PASS_TO_PASS": json.dumps(task.validation.lists.p2p),
        "github_url": f"https://github.com/{candidate.repo}" if _on_github(entry.location) else "",
        # The image is at base already, and holds no later history to scrub.
        "pre_commands": "cd /testbed",
        "eval_script": task_script(task),
        **about(entry),
    }


def about(entry: FinishedTask) -> Row:
    """Where a task came from and why it can be trusted. Every format carries this."""
    task, candidate, decision = entry.task, entry.task.candidate, entry.decision
    return {
        "language": candidate.language,
        "merge_commit": candidate.merge_commit,
        "license": task.change.licence,
        "provenance": task.provenance,
        "statement_origin": task.statement.origin,
        "statement_by": task.statement.author,
        "tests_by": task.suite.author,
        "environment_by": task.environment.recipe.author,
        "state": candidate.state,
        "held_reason": candidate.reason if entry.held else "",
        "reviewer": entry.reviewer,
        "automatic_verdict": decision.automatic if decision else candidate.state,
        "review_note": decision.note if decision else "",
        "split": entry.split,
        "strength": entry.strength,
        "validation_pairs": task.validation.pairs,
        "evidence": json.dumps(evidence.summary(task.evidence, entry.review)),
        "labels": json.dumps(entry.labels, sort_keys=True),
    }


@cache
def _on_github(location: str) -> bool:
    url = Git(Path(location)).maybe("remote", "get-url", "origin") if Path(location).is_dir() else location
    return (split_url(url) or ("",))[0] == "github.com"
