"""Builds the test binaries of a package."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from invocation import platform, test_command

IMAGE_TIME = 1_041_379_200
"""The start of 2003. What the image holds is dated before it, and all that has changed since is dated after it."""
# Cargo starts this in place of each test binary, which shows the variables that the binary is to get.
_RUNNER = '#!/bin/sh\nenv -0 >"$0.$(basename "$1")"\n'
_ONLY_FOR_BUILDS = ("RUSTC_WORKSPACE_WRAPPER", "CARGO_MAKEFLAGS")


@dataclass
class Binary:
    path: str
    folder: str
    env: dict
    is_from_image: bool
    """Whether it was compiled with the image, so that the solution has no part in it."""


def script(text):
    """The path of a new program with this text."""
    path = Path(tempfile.mkdtemp(), "script")
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


def build(package, targets):
    """Yields each target with its `Binary`, or else with the compiler's errors.

    Cargo stops at the first target that does not compile, so it is started again without that one.
    """
    yield from ((each, f"There is no file {each['root']}.") for each in targets if not os.path.isfile(each["root"]))
    pending = [target for target in targets if os.path.isfile(target["root"])]
    while pending:
        binaries, errors, output = _attempt(package, pending)
        failed = [target for target in pending if _key(target) in errors]
        if binaries or not failed:
            cause = "".join(errors.values()) or output
            yield from ((target, binaries.get(_key(target), cause)) for target in pending)
            return
        yield from ((target, errors[_key(target)]) for target in failed)
        pending = [target for target in pending if target not in failed]


def _key(target):
    return os.path.realpath(target["root"])


def _attempt(package, targets):
    """The binaries if all were built, and the compiler's errors, both by a target's root file; and Cargo's text."""
    runner, variable = script(_RUNNER), re.sub(r"\W", "_", f"CARGO_TARGET_{platform()}_RUNNER").upper()
    command = [*test_command(package), "--message-format=json-diagnostic-short", *(each["flag"] for each in targets)]
    env = os.environ | {variable: runner}
    try:
        done = subprocess.run(command, cwd=package["folder"], env=env, capture_output=True, text=True, errors="replace")
    except OSError as error:
        return {}, {}, str(error)
    binaries, errors = {}, {}
    for message in (json.loads(line) for line in done.stdout.split("\n") if line.startswith('{"reason":')):
        root = os.path.realpath(message.get("target", {}).get("src_path", ""))
        if message["reason"] == "compiler-message" and message["message"]["level"].startswith("error"):
            text = message["message"]["rendered"]
            if text not in errors.get(root, "") and not text.startswith("error: aborting"):
                errors[root] = errors.get(root, "") + text
        elif not done.returncode and (path := message.get("executable")) and message["profile"]["test"]:
            env = _variables(Path(f"{runner}.{Path(path).name}"), variable)
            binaries[root] = Binary(path, package["folder"], env, os.stat(path).st_mtime < IMAGE_TIME)
    print(done.stderr[-4000:], "".join(errors.values())[:6000], sep="", end="", flush=True)
    start = re.search(r"(?m)^error", done.stderr)
    return binaries, errors, done.stderr[start.start() if start else 0 :]


def _variables(file, runner_variable):
    pairs = (entry.partition("=") for entry in os.fsdecode(file.read_bytes()).split("\0") if entry)
    return {name: value for name, _, value in pairs if name not in (runner_variable, *_ONLY_FOR_BUILDS)}
