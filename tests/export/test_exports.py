import json
import os
import tarfile
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.activity import Activity
from swestream_tui.catalogue.finished import split_of
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.domain.evidence import Evidence, Hunk, Strength
from swestream_tui.domain.review import Finding, Review
from swestream_tui.export import ExportRequest, Format, TaskFilters, export, writer
from swestream_tui.sandbox.protocol import Command
from swestream_tui.services import open_services
from swestream_tui.settings.rollout import SplitSettings
from swestream_tui.store import candidates, decisions, records
from tests.export.tasks import DAYS, ZERO, revise, rows_of
from tests.support.model import ModelServer


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out" / "tasks.jsonl"


@pytest.fixture
def write(workspace, settings, out):
    async def written(form=Format.SWEBENCH, path=out, filters=None, **options):
        return await export(workspace, settings, ExportRequest(form, path, TaskFilters(**filters or {}), **options))

    return written


@pytest.fixture
def chosen(write, out):
    async def ids(**filters):
        await write(filters=filters)
        return [row["instance_id"] for row in rows_of(out)]

    return ids


@pytest.fixture
async def held(db):
    return await db.value("SELECT id FROM candidates WHERE state = 'held'")


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


async def test_the_command_writes_accepted_tasks_and_a_card(swestream, out, held):
    said = swestream("export", "--format", "swebench", "--output", out).stdout
    assert "Wrote 2 tasks" in said and f"held for a person: {held}" in said
    row = rows_of(out)[0]
    assert (row["instance_id"], row["image_name"], row["reviewer"]) == (ZERO, row["image"], "rules")
    assert row["FAIL_TO_PASS"] == ["tests/test_timespans.py::test_zero_has_a_unit"]
    assert json.loads(row["evidence"])["checks"] and None not in row.values()
    card = (out.parent / "tasks.card.md").read_text()
    assert "| sample/timespans (unknown) | 2 |" in card and "| held for a person | 1 |" in card

    swestream(
        "export", "--format=scale-swe", "-o", out, "--include-held", "--language", "Python, ", "--split=train,test"
    )
    rows = {row["instance_id"]: row for row in rows_of(out)}
    assert (rows[held]["state"], bool(rows[held]["held_reason"])) == ("held", True)
    scale = rows[ZERO]
    assert (scale["user"], scale["repo"], scale["parent_commit"]) == ("sample", "timespans", row["base_commit"])
    assert (scale["f2p_patch"], json.loads(scale["FAIL_TO_PASS"])) == (row["test_patch"], row["FAIL_TO_PASS"])
    assert scale["github_url"] == ""


async def test_a_persons_decision_reaches_the_export(db, chosen, out, held):
    await decisions.accept(db, held, "clear enough")
    await decisions.reject(db, DAYS)
    assert await chosen() == [ZERO, held]
    assert await chosen(reviewers=("person",)) == [held]
    [row] = rows_of(out)
    assert (row["state"], row["automatic_verdict"], row["review_note"]) == ("accepted", "held", "clear enough")


async def test_y8_a9_a_statement_that_a_person_rewrote_stays_and_counts_as_their_review(db, swestream, write, out):
    text = (await records.task(db, ZERO)).statement.text + " An empty span should read as no seconds at all."
    await decisions.edit_statement(db, ZERO, text)
    swestream("retry", ZERO, "--from", "describe")
    swestream("run", "--headless")
    await write(filters={"reviewers": ("person",)})
    [row] = rows_of(out)
    assert (row["problem_statement"], row["statement_by"], row["state"]) == (text, "person", "accepted")


async def test_filters_choose_by_reviewer_strength_and_provenance(db, chosen):
    await revise(db, ZERO, statement=replace((await candidates.dossier(db, ZERO)).statement, original=True))
    dossier = await candidates.dossier(db, DAYS)
    await revise(
        db,
        DAYS,
        review=replace(dossier.review, author="some-model"),
        statement=replace(dossier.statement, original=False),
        evidence=Evidence(strength=Strength("", 2, 2, (Hunk("a.py", "", 1),))),
    )
    for filters in ({"reviewers": ("model",)}, {"strength": ("weak",)}, {"provenance": ("augmented",)}):
        assert await chosen(**filters) == [DAYS]
    assert await chosen(reviewers=("rules",), repos=("Sample/Timespans",)) == [ZERO]
    assert await chosen(reviewers=("rules",), strength=("weak",)) == []


async def test_a_task_that_verify_flagged_is_named_and_left_out(db, write):
    await revise(db, DAYS, review=Review((Finding("verify", False, "the fix no longer passes"),)))
    summary = await write(filters={"include_held": True})
    assert summary.written == 2 and f"Left out 1 flagged by `swestream verify`: {DAYS}" in summary.lines()


async def test_an_exclusion_made_after_the_run_holds(workspace, select, out):
    summary = await export(workspace, select(f"exclude.instances={DAYS}").settings, ExportRequest(Format.SWEBENCH, out))
    assert (summary.written, summary.left_out["by the exclude settings"]) == (1, [DAYS])


async def test_the_sample_is_left_out_beside_real_repositories(db, workspace, write, chosen):
    async with db.transaction() as tx:
        await tx.run("UPDATE repos SET location = ?", (str(workspace.path / "sample" / "timespans"),))
    assert await chosen() == [ZERO, DAYS]
    async with db.transaction() as tx:
        await tx.run("INSERT INTO repos (name, location) VALUES ('real/project', '/elsewhere')")
    assert "from the sample" in list((await write()).lines())[1]
    assert await chosen(repos=("sample/timespans",)) == [ZERO, DAYS]


@pytest.mark.parametrize("form", [Format.SWEBENCH, Format.HARBOR])
async def test_an_export_is_repeatable_and_a_failed_one_changes_nothing(write, out, form, monkeypatch):
    await write(form)
    first = contents(out.parent)
    await write(form)
    assert contents(out.parent) == first

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writer.Card, "text", full_disk)
    with pytest.raises(InputError, match="No space left"):
        await write(form, filters={"ids": (DAYS,)})
    assert contents(out.parent) == first


async def test_an_export_sees_one_instant_of_a_run(db, chosen, monkeypatch):
    read = candidates.dossier

    async def rejected_meanwhile(reader, name):
        if reader._connection.in_transaction:  # The rows are being written.
            monkeypatch.undo()
            await revise(db, DAYS, statement=None)
        return await read(reader, name)

    monkeypatch.setattr(candidates, "dossier", rejected_meanwhile)
    assert await chosen() == [ZERO, DAYS]
    assert await chosen() == [ZERO]


async def test_odd_text_survives_every_format(db, write, out, tmp_path):
    text = 'caf\u00e9 \u2028 """ {{ x }} $(id) \\ \r\n\x1b[31m #!/bin/bash\n'
    await revise(db, ZERO, statement=replace((await candidates.dossier(db, ZERO)).statement, text=text))
    await decisions.accept(db, ZERO, text)
    await write()
    assert out.read_bytes().isascii() and rows_of(out)[0]["problem_statement"] == text
    await write(Format.HARBOR, tmp_path / "harbor")
    task = tomllib.loads((tmp_path / "harbor" / ZERO / "task.toml").read_text())
    assert (task["metadata"]["review_note"], task["environment"]["network_mode"]) == (text, "no-network")
    assert (tmp_path / "harbor" / ZERO / "instruction.md").read_bytes() == text.encode()


async def test_w23_a_harbor_folder_rewards_its_solution_and_no_planted_reward(db, workspace, settings, write, tmp_path):
    await write(Format.HARBOR, tmp_path / "harbor")
    files = contents(tmp_path / "harbor" / ZERO)
    assert not [name for name, text in files.items() if name.startswith("environment/") and b"zero_has" in text]
    plant = """import os; os.system("mkdir -p /logs/verifier; echo {} > /logs/verifier/reward.json")"""
    script = f"""cp -r "$INPUT"/tests "$INPUT"/solution /
        carry_over() {{ sh "$INPUT/collect"; git reset -q --hard; git clean -fdq; }}
        echo '{plant}' >> timespans/__init__.py; carry_over
        env -u OUTPUT bash /tests/test.sh; cat /logs/verifier/* >> "$OUTPUT"
        git reset -q --hard; bash /solution/solve.sh; carry_over
        env -u OUTPUT bash /tests/test.sh; cat /logs/verifier/* >> "$OUTPUT" """
    task = tomllib.loads(files["task.toml"].decode())
    image, verifier = task["environment"]["docker_image"], task["verifier"]
    assert (verifier["environment_mode"], verifier["network_mode"]) == ("separate", "no-network")
    assert image.startswith("sha256:"), "Harbor's clean-up would delete an image that is named localhost/..."
    files["collect"] = verifier["collect"][0]["command"].encode()
    async with open_services(workspace, settings, db) as services:
        limits = (await records.task(db, ZERO)).spec.limits
        result = await services.runtime.sandbox.run(image, Command(script, 600, files), limits, Activity())
    assert result.collected == b"0\n1\n", result.output


async def test_a_missing_image_is_told(db, write):
    environment = (await candidates.dossier(db, ZERO)).environment
    await revise(db, ZERO, environment=replace(environment, image="localhost/swestream/task:gone"))
    assert f"no longer has the image of 1 task: {ZERO}" in (await write()).notes[0]


async def test_a_failed_push_writes_no_rows(write, out):
    with ModelServer() as no_registry, pytest.raises(Trouble, match="podman failed"):
        await write(push=no_registry.url.removeprefix("http://"))
    assert os.listdir(out.parent) == []


async def test_what_would_lose_files_or_choose_nothing_is_refused(write, workspace, tmp_path):
    (notes := tmp_path / "mine" / "notes.txt").parent.mkdir()
    notes.write_text("mine")
    refusals = {
        "holds notes.txt": {"form": Format.HARBOR, "path": notes.parent},
        "is not a folder": {"form": Format.HARBOR, "path": notes},
        "is not a file": {"path": notes.parent},
        "Cannot write": {"path": notes / "tasks.jsonl"},
        "belongs to the workspace": {"path": workspace.database},
        "Try: sample/timespans": {"filters": {"repos": ("sample/timespan",)}},
        "Try: python": {"filters": {"languages": ("pyhton",)}},
        "No candidate has the id": {"filters": {"ids": ("nothing",)}},
        "--push takes a registry": {"push": "Tasks:latest"},
        "--online does not apply": {"online": True},
        "No rollout is by": {"form": Format.SFT, "model": "nobody"},
        "which the export replaces": {
            "form": Format.HARBOR,
            "path": tmp_path / "h",
            "archive": tmp_path / "h" / "i.tar",
        },
    }
    for cause, options in refusals.items():
        with pytest.raises(InputError, match=cause):
            await write(**options)
    assert contents(notes.parent) == {"notes.txt": b"mine"}


@given(st.text("abcXYZ-", min_size=1), st.floats(0, 1), st.floats(0, 1))
def test_a_fork_is_on_its_origins_side_and_a_larger_share_only_adds(name, one, other):
    less, more = (SplitSettings(test_share=share) for share in sorted((one, other)))
    assert split_of(f"origin/{name}", less) == split_of(f"Fork/{name.upper()}", less)
    assert (split_of(f"a/{name}", less), split_of(f"a/{name}", more)) != ("test", "train")


def test_the_split_has_its_share_or_the_named_repositories():
    names = [f"owner/project-{number}" for number in range(2000)]
    assert 160 < [split_of(name, SplitSettings()) for name in names].count("test") < 240
    named = SplitSettings(test_repos=f"{names[0]}, {names[1]}")
    assert [name for name in names if split_of(name, named) == "test"] == names[:2]


@pytest.mark.optional
async def test_saved_images_have_the_names_that_the_rows_give(write, out, tmp_path):
    """Optional because it writes most of a gigabyte."""
    await write(archive=tmp_path / "images.tar")
    with tarfile.open(tmp_path / "images.tar") as archive:
        saved = {tag for image in json.load(archive.extractfile("manifest.json")) for tag in image["RepoTags"]}
    (tmp_path / "images.tar").unlink()
    assert {(row["image"], row["image_archive"]) for row in rows_of(out)} == {(tag, "images.tar") for tag in saved}
