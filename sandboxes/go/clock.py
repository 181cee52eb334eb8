"""Moves the calendar for Go, which asks the kernel for the time and so ignores the grader's preloaded library."""

import re
import subprocess
from pathlib import Path

_NOW = re.compile(r"(?m)^func Now\(\) Time \{\n\s*sec, nsec, mono := \w+\(\)")


def moved(seconds):
    """The text of Go's `time.go`, by its path, with `time.Now` that many seconds ahead."""
    path = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src/time/time.go")
    text, found = _NOW.subn(rf"\g<0>; sec += {seconds}", path.read_text())
    if not found:
        print("The clock cannot be moved, since this Go's time.Now has an unknown form.")
    return {str(path): text} if found else {}
