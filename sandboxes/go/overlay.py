"""Prints the path of a build overlay that makes Go's `testing` package record its own results.

`go test -json` is made from console text, which the code under test can print too.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RECORDER = """
var swestreamFile = func() *os.File {
	file, _ := os.OpenFile(os.Getenv("SWESTREAM_RECORD"), os.O_WRONLY|os.O_APPEND, 0)
	os.Unsetenv("SWESTREAM_RECORD") // A test may start its own binary again.
	return file
}()

// The linker sets this anew for each binary. A line of the record counts only if it starts with it.
var swestreamSeal string

func swestreamNote(event, name string) {
	if swestreamFile != nil {
		fmt.Fprintf(swestreamFile, "\\n%s %s %x\\n", swestreamSeal, event, name)
	}
}

// Fails a canary test in each way, to see that nothing has disarmed this package.
func swestreamFinish() {
	for _, fail := range []func(TB){
		TB.Fail,
		TB.FailNow,
		func(t TB) { t.Error() },
		func(t TB) { t.Errorf("") },
		func(t TB) { t.Fatal() },
		func(t TB) { t.Fatalf("") },
	} {
		canary, done := new(T), make(chan bool)
		go func(fail func(TB)) {
			defer close(done)
			fail(canary)
		}(fail)
		if <-done; !canary.Failed() {
			swestreamNote("disarmed", "")
		}
	}
	swestreamNote("finished", "")
}

func swestreamEnd(name string, failed, skipped bool) {
	if failed {
		swestreamNote("failed", name)
	} else if skipped {
		swestreamNote("skipped", name)
	} else {
		swestreamNote("passed", name)
	}
}
"""
HOOKS = {
    r"tRunner\(t \*T,": 'swestreamNote("started", t.name)',
    r"\(t \*T\) report\(": "swestreamEnd(t.name, t.Failed(), t.Skipped())",
    r"fRunner\(f \*F,": 'swestreamNote("started", f.name)',
    r"\(f \*F\) report\(": "swestreamEnd(f.name, f.Failed(), f.Skipped())",
    r"runExample\(eg InternalExample\) \(ok bool\)": (
        'swestreamNote("started", eg.Name); defer func() { swestreamEnd(eg.Name, !ok, false) }()'
    ),
    r"\(m \*M\) after\(": "swestreamFinish()",
}


def recording():
    """The new text of the files of the `testing` package, by path."""
    root = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()) / "src/testing"
    texts = {name: (root / name).read_text() for name in ("testing.go", "fuzz.go", "example.go", "run_example.go")}
    for function, call in HOOKS.items():
        found = {name: re.search(rf"(?m)^func {function}.*\{{$", text) for name, text in texts.items()}
        if not any(found.values()):
            sys.exit(f"error: this Go's testing package has no function that matches {function}")
        for name, head in found.items():
            if head:  # On the same line, so that stack traces keep their numbers.
                texts[name] = texts[name].replace(head[0], f"{head[0]} {call};")
    texts["testing.go"] += RECORDER
    return {str(root / name): text for name, text in texts.items()}


def write(texts):
    """Writes an overlay that puts these texts in the place of the files at their paths, and returns its own path."""
    folder = Path(tempfile.mkdtemp())
    copies = {path: folder / f"{number}.go" for number, path in enumerate(texts)}
    for path, copy in copies.items():
        copy.write_text(texts[path], encoding="utf-8")
    overlay = folder / "overlay.json"
    overlay.write_text(json.dumps({"Replace": copies}, default=str))
    return overlay


if __name__ == "__main__":
    print(write(recording()))
