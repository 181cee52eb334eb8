"""W19: a patch applies as git wrote it and as people save it. This is the sandbox's own code, run on the host."""

import subprocess
import sys

import pytest

from swestream_tui import shipped

BASE = {"unix.txt": "one\ntwo\n", "dos.txt": "one\r\n++ two\r\n-- three\r\n", "open end.txt": "one\r\ntwo"}
SOLVED = {"unix.txt": "one\n2\n", "dos.txt": "one\r\n++ 2\r\n++ 3\r\n", "open end.txt": "1\r\ntwo", "new.txt": "a\nb\n"}
APPLY = "import sys, solution; print(sorted(solution.apply(sys.stdin.buffer.read())))"
SAVED = {
    "by git": lambda patch: patch,
    "with a byte order mark and no last newline": lambda patch: b"\xef\xbb\xbf" + patch.rstrip(b"\n"),
    "with Windows line ends": lambda patch: patch.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "through a Windows text stream": lambda patch: patch.replace(b"\n", b"\r\n"),
    "with Windows line ends but the last": lambda patch: patch.replace(b"\n", b"\r\n").removesuffix(b"\r\n"),
}


def apply(history, patch):
    env = {"PYTHONPATH": str(shipped.ROOT / "sandboxes/grader"), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([sys.executable, "-c", APPLY], input=patch, cwd=history.path, env=env, capture_output=True)


def plain_diff(history, files):
    base = history.commit("Start", BASE)
    patch = subprocess.check_output(["git", "diff", base, history.commit("Solve", files)], cwd=history.path)
    history.git("checkout", "-q", base)
    return patch


@pytest.mark.parametrize("saved", SAVED)
def test_w19_each_file_keeps_its_own_line_ends_and_a_binary_stub_is_left_out(history, saved):
    patch = plain_diff(history, SOLVED | {"left.db": "\0over"})
    assert b"Binary files" in patch
    done = apply(history, SAVED[saved](patch))
    assert done.stdout.decode() == f"{sorted(SOLVED)}\n", done.stderr
    assert {file.name: file.read_bytes().decode() for file in history.path.glob("*.*") if file.is_file()} == SOLVED


@pytest.mark.parametrize("spoil", [lambda patch: patch.replace(b"-two", b"-TWO"), lambda patch: b"I fixed it.\n"])
def test_g6_what_does_not_apply_whole_changes_nothing(history, spoil):
    done = apply(history, spoil(plain_diff(history, SOLVED)))
    assert (b"GitFailed" in done.stderr, history.git("status", "--short")) == (True, "")
