"""The exports under the programs that read them. Each test needs its program on PATH, or importable."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from swestream_tui.export import ExportRequest, Format, TaskFilters, export
from tests.export.tasks import FIXES, ZERO, flags, roll_out, rows_of, solver
from tests.support.cli import Cli
from tests.support.model import ModelServer, bash

pytestmark = pytest.mark.optional
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
INSPECT = """
import asyncio, pathlib, sys
from minisweagent.run.utilities.inspector import TrajectoryInspector
async def main():
    app = TrajectoryInspector(sorted(pathlib.Path(sys.argv[1]).rglob("*.traj.json")))
    async with app.run_test() as pilot:
        await pilot.press("l")
        print(app.n_trajectories, app.n_steps, *(each.content for each in app.query(".message-content")))
asyncio.run(main())
"""


def program(name):
    found = shutil.which(name)
    assert found, f"This test needs {name} on PATH."
    return Path(found)


@pytest.fixture
async def rolled_out(select):
    with ModelServer(solver) as server:
        assert await roll_out(select(*flags(server))) == []


def test_harbor_rewards_its_oracle_and_not_its_nop_agent(swestream, tmp_path):
    swestream("export", ZERO, "--format", "harbor", "--output", tmp_path / "tasks")
    benchmark = Path(__file__).parents[2] / "benchmarks" / "harbor_rewards.py"
    command = [sys.executable, benchmark, "--harbor", program("harbor"), tmp_path / "tasks"]
    assert f"| {ZERO} | python | 1.0 | 0.0 |" in subprocess.check_output(command, text=True)


def test_mini_swe_agent_solves_an_exported_task(swestream, tmp_path):
    swestream("export", ZERO, "--output", tmp_path / "data" / "test.jsonl")
    swestream.env |= {"MSWEA_GLOBAL_CONFIG_DIR": str(tmp_path), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    swestream.env |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hf")}
    with ModelServer([bash(FIXES[ZERO]), bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git diff")]) as server:
        configuration = [
            *("swebench.yaml", "environment.executable=podman", 'environment.run_args=["--rm", "--network=none"]'),
            *(f"model.model_kwargs.api_base={server.url}", "model.model_kwargs.api_key=none"),
            "model.cost_tracking=ignore_errors",
        ]
        swestream(
            *("socket", program("mini-extra"), "swebench", "--subset", tmp_path / "data", "--split", "test"),
            *("--model", "openai/scripted", "--output", tmp_path / "run", *(f"--config={c}" for c in configuration)),
        )
    assert "render(0)" in server.requests[0]["messages"][1]["content"]
    (tmp_path / "patch").write_text(json.loads((tmp_path / "run" / "preds.json").read_text())[ZERO]["model_patch"])
    assert swestream("grade", ZERO, "--patch", tmp_path / "patch").stdout.startswith("resolved")


async def test_mini_swe_agents_inspector_opens_the_trajectories(rolled_out, workspace, settings, tmp_path):
    await export(workspace, settings, ExportRequest(Format.TRAJECTORIES, tmp_path / "all"))
    command = [program("mini-extra").resolve().with_name("python"), "-c", INSPECT, tmp_path / "all"]
    env = {**os.environ, "MSWEA_GLOBAL_CONFIG_DIR": str(tmp_path), "MSWEA_SILENT_STARTUP": "1"}
    shown = subprocess.check_output(command, text=True, env=env)  # noqa: ASYNC221
    assert shown.startswith("2 3") and FIXES[ZERO] in shown


async def test_datasets_loads_each_jsonl_export(rolled_out, workspace, settings, tmp_path):
    import datasets

    for form in (Format.SWEBENCH, Format.SCALE_SWE, Format.SFT):
        await export(
            workspace, settings, ExportRequest(form, path := tmp_path / f"{form}.jsonl", TaskFilters(include_held=True))
        )
        loaded = datasets.Dataset.from_json(str(path), cache_dir=str(tmp_path / "cache"))
        assert len(loaded) >= 2
        for row, written in zip(loaded, rows_of(path), strict=True):
            assert row | {"created_at": ""} == written | {"created_at": ""}


LATIN = b"# coding: latin-1\ndef greeting(name):\n    return 'Ol\xe1' + %s\n"
GREETING = """A greeting lacks its space

Calling `greeting("Ana")` runs the two words together. There should be one space between them."""


def test_p18_swebench_grades_a_latin_1_fix_from_parquet(history, tmp_path):
    old = {"tests/test_old.py": "def test_loads():\n    import greet\n    assert greet.greeting('')\n"}
    history.commit("Start", {"greet.py": LATIN % b"name", "README": secrets.token_hex()} | old)
    test = "from greet import greeting\n\n\ndef test_space():\n    assert greeting('Ana').endswith(' Ana')\n"
    history.commit(GREETING, {"greet.py": LATIN % b"' ' + name", "tests/test_greet.py": test})
    (swestream := Cli(tmp_path / "latin")).run(history.path, "--set=engine.congested_cpu=1")
    swestream.env |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hf")}
    for name in ("tasks.jsonl", "tasks.parquet"):
        swestream("export", "--include-held", "--output", tmp_path / name)
    [row] = rows_of(tmp_path / "tasks.jsonl")
    assert "GIT binary patch" in row["patch"]
    command = ("socket", program("swebench"), "eval", "tasks.parquet", "--gold", "--run-id", "check")
    said = swestream.start(*command, cwd=tmp_path).communicate()
    [report] = list(tmp_path.glob(f"logs/**/{row['instance_id']}/report.json")) or pytest.fail("".join(said))
    assert json.loads(report.read_text())[row["instance_id"]]["resolved"]


async def test_datasets_loads_parquet_and_both_splits_of_the_hubs_layout(db, swestream, tmp_path):
    import datasets

    async with db.transaction() as tx:
        await tx.run("INSERT INTO repos (name, location) VALUES ('sample/other', '')")
        await tx.run("UPDATE candidates SET repo = 'sample/other' WHERE id = ?", (ZERO,))
    both = ("--repo=sample/other,sample/timespans", "--set=split.test_repos=sample/other")
    for name, form in (("tasks.jsonl", "swebench"), ("tasks.parquet", "swebench"), ("hub", "hub")):
        swestream("export", *both, "--format", form, "--output", tmp_path / name)
    rows, cache = rows_of(tmp_path / "tasks.jsonl"), str(tmp_path / "cache")
    assert datasets.Dataset.from_parquet(str(tmp_path / "tasks.parquet"), cache_dir=cache).to_list() == rows
    splits = datasets.load_dataset(str(tmp_path / "hub"), cache_dir=cache)
    assert {name: split.to_list() for name, split in splits.items()} == {"test": rows[:1], "train": rows[1:]}


async def test_fine_tuning_lowers_the_loss_on_the_assistants_turns(rolled_out, select, swestream, tmp_path):
    from swestream_tui.training import trainer_for

    swestream("export", "--format", "sft", "--output", file := tmp_path / "sft.jsonl")
    trainer = trainer_for(file, SMALL_MODEL, tmp_path / "unused", select().settings.train, print)
    row = trainer.train_dataset[0]
    whole = trainer.processing_class.decode(row["input_ids"])
    learned = trainer.processing_class.decode([token for token in row["labels"] if token != -100])
    call = json.dumps({"name": "bash", "arguments": {"command": FIXES[ZERO]}})
    assert learned == f"<tool_call>\n{call}\n</tool_call><|im_end|>Fixed.<|im_end|>"
    assert all(text in whole for text in ("render(0)", "[exit 0]", "Run a bash command"))

    quick = ("train.batch_size=2", "train.epochs=4", "train.learning_rate=1e-4", "train.trl.save_strategy=no")
    swestream("train", file, "--model", SMALL_MODEL, "--output", tmp_path / "tuned", *(f"--set={q}" for q in quick))
    log = json.loads((tmp_path / "tuned" / "trainer_state.json").read_text())["log_history"]
    losses = [step["loss"] for step in log if "loss" in step]
    print("losses:", losses)
    assert len(losses) == 4 and losses[-1] < losses[0] / 2
    assert "<tool_call>" in (tmp_path / "tuned" / "chat_template.jinja").read_text()


def test_pushed_images_have_the_names_that_the_rows_give(swestream, registry, tmp_path):
    swestream("export", "--output", tmp_path / "tasks.jsonl", "--push", f"{registry}/team/tasks")
    tags = httpx.get(f"http://{registry}/v2/team/tasks/tags/list", trust_env=False).json()["tags"]
    assert len(tags) == 2
    assert {row["image"] for row in rows_of(tmp_path / "tasks.jsonl")} == {f"{registry}/team/tasks:{t}" for t in tags}
