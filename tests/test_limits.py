"""Input beyond the limits of docs/limits.md, under a cap on memory and time, and a short round of fuzzing."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

MIB = 2**20
CAPS = ("prlimit", f"--as={1536 * MIB}", "--cpu=30")
DEEP = 100_000


def write(path, start, filler, mebibytes):
    with path.open("w") as file:
        file.write(start)
        for _ in range(mebibytes):
            file.write(filler * (MIB // len(filler)))


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def bundle_with_a_huge_index(path):
    sparse(index := path.with_name("index.jsonl"), 513 * MIB)
    with index.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    path.write_text(json.dumps({"version": 1, "made_by": "", "index_sha256": digest}))


RUN, IMPORT = ("run", "--headless", "{}"), ("import", "{.parent}")
CASES = {
    "a long line": ("a.txt", lambda path: write(path, "", "x", 257), RUN, "longer than 256 MiB"),
    "a large value": ("a.json", lambda path: write(path, "[\n", "1234567,\n", 257), RUN, "over 256 MiB"),
    "a long source": ("a.txt", lambda path: write(path, "a/", "x", 1), RUN, "is not a path that exists"),
    "deep JSON": ("a.json", lambda path: path.write_text("[" * DEEP + "]" * DEEP), RUN, "nested too deeply"),
    "large settings": ("swestream.toml", lambda path: sparse(path, 2**33), ("gc",), "larger than 4 MiB"),
    "deep settings": ("swestream.toml", lambda path: path.write_text("a=" + "[" * DEEP), ("gc",), "nested too deeply"),
    "a large patch": ("a.diff", lambda path: sparse(path, 2**33), ("grade", "a", "--patch={}"), "which is 64 MiB"),
    "a long statement": ("a.md", lambda path: sparse(path, 2**33), ("review", "a", "--statement={}"), "1,000,000"),
    "a large manifest": ("bundle.json", lambda path: sparse(path, 2**33), IMPORT, "is too large"),
    "a deep manifest": ("bundle.json", lambda path: path.write_text("[" * DEEP), IMPORT, "is not valid"),
    "a large index": ("bundle.json", bundle_with_a_huge_index, IMPORT, "index.jsonl is too large"),
}


@pytest.mark.optional  # It writes half a gigabyte.
@pytest.mark.parametrize("case", CASES)
def test_input_beyond_a_limit_gets_one_message(tmp_path, case):
    name, make, arguments, message = CASES[case]
    make(path := tmp_path / name)
    command = [*CAPS, sys.executable, "-m", "swestream_tui", "--workspace", tmp_path]
    done = subprocess.run([*command, *(each.format(path) for each in arguments)], capture_output=True, text=True)
    path.unlink()
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr


def test_damaged_input_breaks_no_parser():
    fuzz = Path(__file__).parents[1] / "benchmarks/fuzz.py"
    done = subprocess.run([sys.executable, fuzz, "--rounds=8"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
