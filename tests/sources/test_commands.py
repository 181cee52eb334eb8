"""`run` and `find`, as a user types them."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.sources.github.client import Client
from swestream_tui.sources.github.search import search
from tests.sources import oddities
from tests.sources.rig import fix
from tests.support.github import TOKEN
from tests.support.history import History
from tests.support.model import Raw

PYPROJECT = """\
[build-system]
requires = ["flit_core>=3.4"]
build-backend = "flit_core.buildapi"

[project]
name = "calc"
version = "0.1.0"
description = "Sums"
requires-python = ">=3.11"

[project.optional-dependencies]
test = ["pytest"]
"""
TESTS = "from calc import mean\n\n\ndef test_two():\n    assert mean([1, 3]) == 2\n"
REPORT = """\
Calling `mean([])` raises `ZeroDivisionError`, which brings down our nightly report whenever a day has no sales.

```python
>>> from calc import mean
>>> mean([])
ZeroDivisionError: division by zero
```

I expected it to return 0 for an empty list, and to leave every other result as it is."""


@pytest.mark.sandbox
def test_from_owner_and_name_to_an_exported_task_whose_statement_is_the_issue(github, swestream, tmp_path):
    history = History(tmp_path / "calc", start="2025-02-20")
    hosted = github.host("acme/calc", history, private=True)
    code = "def mean(values):\n    return sum(values) / len(values)\n"
    start = {"pyproject.toml": PYPROJECT, "calc/__init__.py": code, "tests/test_calc.py": TESTS}
    base = history.commit("Start", start | oddities.BEFORE)
    issue = hosted.issue("The mean of an empty list crashes", REPORT)
    oddities.write_odd_change(history)
    steps = [
        {"calc/__init__.py": code.replace("len(values)", "max(len(values), 1)")},
        {"tests/test_calc.py": TESTS + "\n\ndef test_empty():\n    assert mean([]) == 0\n"},
    ]
    hosted.land("Guard the divisor", *steps, style="rebase", body="AFTERWARDS: clamp it.", closes=[issue])
    issue.edit(f"{REPORT}\n\nAFTERWARDS: solved by clamping.")
    issue.rename("AFTERWARDS: clamp the divisor")
    issue.comment("AFTERWARDS: thanks!")

    output = swestream("run", "--headless", "acme/calc")
    swestream("export", "--format", "swebench", "--include-held", "--output", tmp_path / "tasks.jsonl")

    exported = (tmp_path / "tasks.jsonl").read_text()
    task = json.loads(exported)
    assert (task["instance_id"], task["base_commit"]) == ("acme__calc-2", base)
    assert task["problem_statement"].strip() == f"The mean of an empty list crashes\n\n{REPORT}"
    assert "AFTERWARDS" not in exported
    assert oddities.tree_after(history, base, task["test_patch"], task["patch"]) == history.git("rev-parse", "main:")
    stored = b"".join(file.read_bytes() for file in swestream.workspace.rglob("*") if file.is_file())
    assert TOKEN not in output.stdout + output.stderr + exported + stored.decode(errors="replace")


def test_a_dry_run_shows_what_would_be_kept_and_why_and_leaves_nothing(project, swestream):
    project.commit("Too early", fix("a"))
    project.now += timedelta(days=2)
    project.commit("Add b (#4)", fix("b"))
    project.commit("Explain b (#5)", {"README.md": "b\n"})

    shown = swestream("run", "--dry-run", "--since", "2024-04-12", project.path).stdout

    assert shown.splitlines() == [
        "drop  local__project-5  Explain b  [it changes only documentation]",
        "keep  local__project-4  Add b  [a python change that no rule drops]",
        "Would keep 1 of 2 changes; drop 1 documentation.",
    ]
    assert list(swestream.workspace.iterdir()) == []


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        (None, "..", "is not a git repository"),
        (None, ".", "is an empty repository"),
        ({"lib/a.rb": "", "lib/b.rb": "", "release.py": ""}, ".", "is written in Ruby, which is not supported"),
    ],
)
def test_an_unusable_folder_gets_one_clear_message(history, swestream, files, source, message):
    if files:
        history.commit("Start", files)

    refused = swestream("run", "--headless", history.path / source, code=2)

    [line] = refused.stderr.splitlines()
    assert message in line
    assert list(swestream.workspace.iterdir()) == []


async def test_other_unusable_sources_are_named(project, github, rig, tmp_path):
    github.host("acme/empty", History(tmp_path / "empty"))
    with pytest.raises(InputError, match="a folder inside"):
        await rig.add(project.path / "calc")
    with pytest.raises(InputError, match="does not exist"):
        await rig.add(tmp_path / "nowhere")

    assert await rig.read("acme/empty") == {}
    assert "is an empty repository" in rig.failures[0]


def searchable(name, stars, day=0, language="python", licence="MIT", pushed="2025-01-01T00:00:00Z"):
    created = datetime(2015, 1, 1, tzinfo=UTC) + timedelta(days=day)
    about = {"licenseInfo": {"spdxId": licence}, "pushedAt": pushed, "created": created, "language": language}
    return {"nameWithOwner": name, "stargazerCount": stars, **about}


async def test_find_prints_a_list_that_run_takes(github, swestream, rig, tmp_path):
    github.searchable = [
        searchable("acme/small", 150, licence="Apache-2.0"),
        searchable("acme/large", 9000),
        searchable("acme/unknown", 99),
        searchable("acme/gopher", 500, language="go"),
        searchable("acme/copyleft", 500, licence="GPL-3.0"),
        searchable("acme/asleep", 500, pushed="2019-01-01T00:00:00Z"),
    ]

    found = swestream("find", "--licence", "MIT,Apache-2.0", "--active-since", "2024-01-01").stdout

    assert found == "repo,stars,licence,pushed\nacme/large,9000,MIT,2025-01-01\nacme/small,150,Apache-2.0,2025-01-01\n"
    (tmp_path / "found.csv").write_text(found)
    await rig.add(tmp_path / "found.csv")
    assert (await rig.db.value("SELECT count(*) FROM sources"), rig.warnings) == (2, [])


async def names(rig, limit=None):
    client = Client(rig.settings.github, TOKEN, rig.said)
    try:
        return [match.name async for match in search(client, "language:python", 5, limit)]
    finally:
        await client.close()


async def test_a_search_of_over_1000_results_is_not_cut(github, rig):
    github.searchable = [searchable(f"acme/r{n}", max(5, 100 - n), day=n) for n in range(1150)]

    found = await names(rig)

    assert sorted(found) == sorted(each["nameWithOwner"] for each in github.searchable)
    assert found[:3] == await names(rig, limit=3) == ["acme/r0", "acme/r1", "acme/r2"]


async def test_an_empty_page_does_not_end_a_search(github, rig):
    assert await names(rig) == []
    github.searchable = [searchable("acme/calc", 10)]
    empty = {"repositoryCount": 1, "pageInfo": {"hasNextPage": True, "endCursor": "0"}, "nodes": [None]}
    github.intercept = lambda query: Raw(200, {"data": {"search": empty}}) if len(github.queries) == 2 else None

    assert await names(rig) == ["acme/calc"]
