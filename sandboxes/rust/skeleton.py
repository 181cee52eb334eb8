"""Lays out a workspace that has the project's manifests and none of its code."""

import json
import os
import tempfile
from pathlib import Path

from toml_text import dumps


def lay_out(name):
    """Writes the files that `name` in $INPUT describes, and returns the workspace's folder."""
    described, top = json.loads(Path(os.environ["INPUT"], name).read_text()), Path(tempfile.mkdtemp())
    for path, content in described["files"].items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(content if isinstance(content, str) else dumps(content))
    return top / described["workspace"]
