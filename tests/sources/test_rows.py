"""SWE-bench rows as a source."""

import csv
import io
import json

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.reading import Published
from swestream_tui.domain.reason import Reason
from swestream_tui.sources.rows import read_rows
from swestream_tui.sources.rules import refusal
from swestream_tui.store import published
from tests.sources.rig import fix


@pytest.fixture
def row(project, github, monkeypatch):
    """Its fix is in no history, and an `insteadOf` rule points its repository at a clone."""
    base = project.git("rev-parse", "HEAD")
    project.write(fix("a") | {"calc/checks.py": "helper = 1\n"})
    project.git("add", "-A")
    patch, tests = (project.git("diff", "--cached", *paths) for paths in (["calc/a.py"], ["tests", "calc/checks.py"]))
    project.git("reset", "-q", "--hard")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{project.path}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", f"{github.url}/acme/calc")
    return {
        **{"instance_id": "acme__calc-7", "repo": "acme/calc", "base_commit": base, "patch": patch},
        **{"test_patch": tests, "problem_statement": "No a\r\nThere is none.", "hints_text": "Add one."},
        **{"created_at": "2024-05-01T10:00:00Z", "FAIL_TO_PASS": ["t::a b"], "PASS_TO_PASS": [], "version": 1.0},
    }


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "rows").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "rows"

    return save


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(row):
    text = io.StringIO()
    csv.writer(text).writerows([row, [json.dumps(cell) if isinstance(cell, list) else cell for cell in row.values()]])
    return text.getvalue()


@pytest.mark.parametrize(
    "written",
    [
        jsonl,
        table,
        lambda row: table({name.replace("_", " ").title(): cell for name, cell in row.items()}),
        lambda row: json.dumps({name: {"0": cell} for name, cell in row.items()}),
        lambda row: json.dumps([row], indent=1),
        lambda row: json.dumps(row, indent=1),
        lambda row: json.dumps({row["instance_id"]: row}),
        lambda row: "\ufeff" + jsonl(row | {"FAIL_TO_PASS": '["t::a b"]', "PASS_TO_PASS": ""}, row) + "\r\n",
        lambda row: jsonl(row | {"created_at": 1714557600000, "PASS_TO_PASS": None}),
    ],
)
async def test_a_row_keeps_its_id_its_split_its_text_and_its_labels(row, save, rig, db, github, written):
    [candidate] = (await rig.read(save(written(row)))).values()

    assert (candidate.id, candidate.base_commit, candidate.language) == ("acme__calc-7", row["base_commit"], "python")
    assert candidate.merged_at == 1714557600
    assert rig.change(candidate).paths(Role.TEST) == ["calc/checks.py", "tests/test_a.py"]
    assert [(each.title, each.text, each.original) for each in await rig.discussion(candidate)] == [
        ("No a", "There is none.", True),
        ("", "Add one.", False),
    ]
    assert await published.get(db, candidate.id) == Published(("t::a b",), ())
    assert github.queries == github.fetches == rig.warnings == []


async def test_a_bad_row_is_named_and_the_rest_go_on(row, save, rig):
    lacking = {key: value for key, value in row.items() if key != "base_commit"}
    bad = [
        row | {"instance_id": "stale", "patch": row["patch"].replace("calc/a.py", "calc/__init__.py")},
        row | {"instance_id": "lost", "base_commit": "f" * 40},
        row | {"instance_id": "elsewhere", "repo": "acme/gone"},
    ]
    latin = json.dumps(row | {"instance_id": "latin", "problem_statement": "café"}, ensure_ascii=False)
    text = jsonl(lacking, row | {"instance_id": "../up"}) + "{broken\n" + latin + "\n" + jsonl(*bad, row)

    await rig.read(save(text.encode("latin-1")))

    assert [each.id for each in await rig.all()] == ["acme__calc-7"]
    causes = ["1: base_commit is missing", "2: instance_id is not valid", "3: it is not JSON", "4: it is not UTF-8"]
    causes += ["stale: its patch does not apply", "Left out lost: ", "Left out the rows of acme/gone"]
    for cause, message in zip(causes, rig.warnings + rig.failures, strict=True):
        assert cause in message


async def test_rows_added_again_are_not_doubled_and_no_id_is_ever_altered(row, save, rig):
    first = await rig.read(save(jsonl(row)))

    assert await rig.read(save(jsonl(row))) == first
    assert await rig.read(save(jsonl(row | {"test_patch": ""}))) == first
    assert "another change in this workspace has that id" in rig.failures[0]
    assert len(await rig.all()) == 1


async def test_a_row_skips_the_selection_rules_but_not_an_exclusion(row, save, rig):
    [candidate] = (await rig.read(save(jsonl(row | {"test_patch": ""})))).values()
    subject = rig.mirror(candidate), candidate, rig.change(candidate)

    assert refusal(*subject, rig.settings) is None
    rig.flags = ["exclude.repos=acme/calc"]
    assert refusal(*subject, rig.settings)[0] == Reason.EXCLUDED


async def test_the_limit_takes_each_repositorys_newest_rows(row, save, rig):
    rows = [row | {"instance_id": f"day-{day}", "created_at": f"2024-05-0{day}"} for day in (1, 3, 2)]

    await rig.read(save(jsonl(*rows)), limit=2)

    assert [each.id for each in await rig.all()] == ["day-3", "day-2"]


async def test_u9_a_second_row_with_one_id_and_a_row_without_a_date_are_named(row, save, rig):
    rows = jsonl(row, row | {"hints_text": "Other."}, row | {"instance_id": "undated", "created_at": None})

    await rig.read(save(rows), since=0)

    assert [each.id for each in await rig.all()] == ["acme__calc-7"]
    assert rig.warnings[0].endswith("line 2: the id acme__calc-7 is taken by line 1.")
    assert "Left out 1 row" in rig.failures[0] and "need a created_at" in rig.failures[0]


def test_a_title_above_the_header_is_named_as_such(tmp_path):
    (file := tmp_path / "rows.csv").write_text("My rows\ninstance_id,repo,base_commit,patch\na-1,a/b,0123456,x\n")
    title, row = read_rows(file)
    assert "line 1: it is no row: it stands before the table's header" in str(title)
    assert row.instance_id == "a-1"
