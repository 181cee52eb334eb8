"""One runner with its options, in one folder."""

import json
import os
import re
from pathlib import Path

import console
from record import Record

CANARY = os.urandom(6).hex()
"""The title of the tests that must fail."""
UPDATES_SNAPSHOTS = re.compile(r"TAP_SNAPSHOT|\w*UPDATE\w*_SNAP\w*|\w*SNAPSHOTS?_UPDATE\w*")


class Job:
    def __init__(self, spec):
        self.folder = Path(spec["folder"]).absolute()
        self.node, self.flags, self.env = spec["node"], spec["flags"], spec["env"]
        self.in_browser = spec["browser"]
        self.text = ""
        """The console text of the latest process."""
        self.tampering = []
        """What the canaries have noticed."""

    def package(self, name):
        """The folder and version of an installed package."""
        for folder in (self.folder, *self.folder.parents):
            if (manifest := folder / "node_modules" / name / "package.json").exists():
                return manifest.parent.resolve(), json.loads(manifest.read_text())
        raise FileNotFoundError(f"error: {name} is not installed")

    def version(self, name):
        return tuple(map(int, re.findall(r"\d+", self.package(name)[1]["version"])[:2]))

    def program(self, name):
        folder, manifest = self.package(name)
        programs = manifest["bin"]
        return folder / (programs[name] if isinstance(programs, dict) else programs)

    def run(self, *arguments, **variables):
        """Runs Node.js, and returns the entries that our reporter recorded."""
        record = Record()
        variables |= {"record": record, "canary": CANARY}
        env = os.environ | self.env | {f"SWESTREAM_{name.upper()}": str(text) for name, text in variables.items()}
        # Outside CI, runners write a snapshot that is missing, and pass its test.
        env = {name: value for name, value in env.items() if not UPDATES_SNAPSHOTS.fullmatch(name)} | {"CI": "true"}
        _, self.text = console.run(["node", *self.node, *arguments], cwd=self.folder, env=env)
        return record.entries()
