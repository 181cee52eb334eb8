"""Lets the linker move the calendar for Go, which asks the kernel for the time and so ignores a preloaded library.

Run as a script, it edits the toolchain's own `time` package. Nearly every package depends on that one, so an edit at
the time of a run would have all of them compiled again.
"""

import re
import subprocess
from pathlib import Path

_NOW = re.compile(r"(?m)^func Now\(\) Time \{\n\s*sec, nsec, mono := \w+\(\)")
_OFFSET = """
// The linker may set this to a number of seconds.
var swestreamOffset string

var swestreamSeconds = func() (seconds int64) {
	for _, digit := range []byte(swestreamOffset) {
		seconds = seconds*10 + int64(digit-'0')
	}
	return
}()
"""


def movable():
    """The text of Go's `time.go` with the offset, by its path. Empty if the toolchain's own has it already."""
    path = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src/time/time.go")
    if _OFFSET in (text := path.read_text()):
        return {}
    text, found = _NOW.subn(r"\g<0>; sec += swestreamSeconds", text)
    if not found:
        print("The clock cannot be moved, since this Go's time.Now has an unknown form.")
    return {str(path): text + _OFFSET} if found else {}


if __name__ == "__main__":
    for path, text in movable().items():
        Path(path).write_text(text)
