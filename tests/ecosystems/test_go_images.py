"""Layouts other than one plain module, built and run."""

from datetime import date

import pytest

from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.rig import Change

SOURCE = 'package shelf\n\nimport "%s"\n\nvar Answer = one.One + 1\n'
TEST = 'package shelf\n\nimport "testing"\n\nfunc TestAnswer(t *testing.T) { if Answer != 3 { t.Fail() } }\n'
ONE = "package one\n\nconst One = 1\n"
MODULE = "module host.test/shelf\n\ngo 1.21\n"
LAYOUTS = {
    "vendored": (
        "",
        "host.test/one",
        {
            "go.mod": MODULE + "require host.test/one v1.0.0\n",
            "vendor/modules.txt": "# host.test/one v1.0.0\n## explicit\nhost.test/one\n",
            "vendor/host.test/one/one.go": ONE,
        },
    ),
    "workspace": (
        "shelf/",
        "host.test/one",
        {
            "go.work": "go 1.21\n\nuse (\n\t./shelf\n\t./one\n)\n",
            "shelf/go.mod": MODULE,
            "one/go.mod": MODULE.replace("shelf", "one"),
            "one/one.go": ONE,
        },
    ),
    "no go.mod": ("", "host.test/shelf/one", {"one/one.go": ONE}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_fix_passes_offline(rig, history, layout):
    folder, imported, files = LAYOUTS[layout]
    source = SOURCE % imported
    history.commit("Start", files | {f"{folder}shelf.go": source})
    change = Change(history, {f"{folder}shelf.go": source.replace("+ 1", "+ 2"), f"{folder}shelf_test.go": TEST}, "go")
    run = rig.run(rig.build(change), change, change.fix)
    assert run.outcomes == {"host.test/shelf::TestAnswer": Outcome.PASSED}, run.output


@pytest.mark.optional
@pytest.mark.sandbox
def test_w5_the_moved_clock_reaches_go(rig, history):
    source = 'package shelf\n\nimport "time"\n\nvar Answer = min(3, time.Now().Year()-%d)\n'
    history.commit("Start", {"go.mod": MODULE, "shelf.go": source % 0})
    change = Change(history, {"shelf.go": source % date.today().year, "shelf_test.go": TEST}, "go")
    run = rig.run(rig.build(change), change, change.fix, clock_offset=4 * 365 * 86400)
    assert run.outcomes == {"host.test/shelf::TestAnswer": Outcome.PASSED}, run.output
