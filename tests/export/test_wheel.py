"""The README's example, as a trainer on another machine runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.optional
def test_the_readmes_example_runs_from_a_wheel_on_a_bundle_alone(swestream, empty_store, tmp_path):
    swestream("export", "--format", "bundle", "--output", tmp_path / "my-bundle")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    install = ["install", "--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    [example] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text())
    said = subprocess.check_output([python, "-I", "-c", example], cwd=tmp_path, env=os.environ | empty_store, text=True)
    assert "render(0)" in said and "nothing to commit" in said and said.endswith("\n0.0\n1.0\n")
