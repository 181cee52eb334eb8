"""Builds the test binary of a package."""

import json
import os
import re
import secrets
import subprocess
import tempfile
from pathlib import Path

import clock
import console
import overlay
from binary import Binary

_CLASH = re.compile(r"redeclared|already declared")


class DoesNotCompile(Exception):
    pass


class Compiler:
    def __init__(self, clock_offset):
        self._clock_offset = clock_offset
        self._texts = overlay.recording() | (clock.movable() if clock_offset else {})

    def build(self, package):
        folder, seal = package["folder"], secrets.token_hex(16)
        if not os.path.isdir(folder):
            raise DoesNotCompile(f"There is no folder {folder}.")
        # Some tests know that they are tests by the name that `go test` gives their binary.
        path = Path(tempfile.mkdtemp(), f"{package['binary']}.test")
        command = ["go", "test", "-c", "-vet=off", f"-p={os.environ['CPUS']}", *package["flags"], "-o", path]
        # `go test` links without symbols too, unless it is asked to keep the binary.
        command.append(f"-ldflags=-s -w -X=testing.swestreamSeal={seal} -X=time.swestreamOffset={self._clock_offset}")
        errors = self._run(command, folder, {})
        # A solver cannot know which names the hidden tests use for their helpers, so the tests give way.
        if not path.exists() and _CLASH.search(errors) and (renamed := _renamed_tests(package)):
            errors = self._run(command, folder, renamed)
        if not path.exists():
            raise DoesNotCompile(errors[:2000])
        return Binary(path, folder, seal, can_skip=any('"test.skip"' in text for text in self._texts.values()))

    def _run(self, command, folder, replaced):
        command = [*command, f"-overlay={overlay.write(self._texts | replaced)}"]
        return console.run(command, cwd=folder, env={**os.environ, "GOGC": "400"})[1]


def _renamed_tests(package):
    listing = ["go", "list", "-e", "-json", *package["flags"], "."]
    listed = subprocess.run(listing, cwd=package["folder"], stdout=subprocess.PIPE).stdout
    renaming = ["go", "run", Path(__file__).with_name("rename.go")]
    done = subprocess.run(renaming, cwd=tempfile.mkdtemp(), input=listed, stdout=subprocess.PIPE)
    return {} if done.returncode else json.loads(done.stdout)
