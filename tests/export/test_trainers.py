"""The example adapters in docs/examples."""

import inspect
import json
import os
import runpy
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from swestream_tui import open_tasks
from tests.export.tasks import DAYS, FIXES, ZERO, rows_of, task_of, turn_of
from tests.support.model import ModelServer, Raw
from tests.support.podman import podman

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
pytestmark = pytest.mark.sandbox


def test_the_trl_environment_gives_1_for_a_fix_and_none_for_a_lost_sandbox(workspace):
    """It is called as TRL 1.20 calls it: `reset` with the whole row, the tools by keyword, then `get_reward`."""
    example = runpy.run_path(str(EXAMPLES / "swestream_trl.py"))
    methods = inspect.getmembers(example["TaskEnvironment"], inspect.isfunction)
    assert [name for name, _ in methods if not name.startswith("_")] == ["bash", "get_reward", "reset"]
    with open_tasks(workspace.path) as tasks:
        environment, row = example["TaskEnvironment"](tasks), example["rows"](tasks)[0]
        assert "render(0)" in environment.reset(**row)
        assert environment.bash(command=FIXES[ZERO]) == "\n[exit 0]"
        assert environment.get_reward() == 1.0
        environment.reset(**row)
        podman("kill", podman("ps", "--quiet", f"--filter=name=^swestream-episodes-{os.getpid()}-").strip())
        assert environment.get_reward() is None


@pytest.mark.optional
def test_grpo_takes_a_step_on_episodes_of_which_some_are_resolved(workspace, tmp_path, monkeypatch):
    """It needs the `train` extra. The policy has learnt by heart to fix the task half of the time."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    from tests.export.tiny_policy import fitted_to

    example = runpy.run_path(str(EXAMPLES / "swestream_trl.py"))
    call = {"type": "function", "function": {"name": "bash", "arguments": {"command": FIXES[ZERO]}}}
    fixing = [{"role": "assistant", "content": "", "tool_calls": [call]}, {"role": "tool", "content": "\n[exit 0]"}]
    done = {"role": "assistant", "content": "Done."}
    with open_tasks(workspace.path) as tasks:
        asked = {"role": "user", "content": example["PROMPT"] + tasks.spec(ZERO).statement}
        tools = [example["TaskEnvironment"](tasks).bash]
        model, tokenizer = fitted_to([[asked, *fixing, done], [asked, done]], tools)
        before = model.lm_head.weight.detach().clone()
        sizes = {"num_generations": 8, "per_device_train_batch_size": 8, "max_completion_length": 200, "max_steps": 1}
        trainer = GRPOTrainer(
            model=model,
            processing_class=tokenizer,
            args=GRPOConfig(str(tmp_path), use_cpu=True, bf16=False, logging_steps=1, learning_rate=1e-4, **sizes),
            train_dataset=Dataset.from_list(example["rows"](tasks)[:1]),
            environment_factory=partial(example["TaskEnvironment"], tasks),
        )
        trainer.train()
    step = trainer.state.log_history[0]
    print(step)
    assert 0 < step["reward"] <= step["tools/call_frequency"] < 1 and step["grad_norm"] > 0
    assert not model.lm_head.weight.equal(before)


def streamed(text):
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}
    return Raw(200, f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", {"Content-Type": "text/event-stream"})


@pytest.mark.optional
def test_verifiers_scores_a_fix_1_and_an_idle_solver_0(workspace, tmp_path):
    """It needs `uv` on PATH, and `vf-eval` from an environment that has SWE-Stream too."""
    assert shutil.which("vf-eval") and shutil.which("uv")

    def script(request):
        fixing = task_of(request) == ZERO and not turn_of(request)
        return streamed(f"I will fix it.\n```bash\n{FIXES[ZERO]}\n```" if fixing else "Done.")

    with ModelServer(script) as server:
        command = ["vf-eval", "swestream-verifiers", "--env.taskset.path", workspace.path, "--no-push", "--no-rich"]
        command += ["--model", "scripted", "--client.base-url", server.url, "--client.api-key-var", "SCRIPTED_KEY"]
        env = os.environ | {"PYTHONPATH": str(EXAMPLES), "SCRIPTED_KEY": "none"}
        subprocess.run(command, env=env, cwd=tmp_path, check=True, timeout=600)
    [traces] = tmp_path.glob("outputs/*/traces.jsonl")
    rewards = {row["task"]["data"]["id"]: [each["rewards"] for each in row["traces"]] for row in rows_of(traces)}
    scores = {name: [each["resolved"]["score"] for each in found] for name, found in rewards.items()}
    assert scores == {ZERO: [1.0], DAYS: [0.0]}, json.dumps(rewards)
