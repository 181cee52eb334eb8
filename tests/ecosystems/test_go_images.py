"""Layouts other than one plain module, built and run."""

from datetime import date

import pytest

from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.rig import Change
from tests.support.history import History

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


@pytest.mark.sandbox
def test_w5_the_moved_clock_reaches_go(rig, history):
    source = 'package shelf\n\nimport "time"\n\nvar Answer = min(3, time.Now().Year()-%d)\n'
    history.commit("Start", {"go.mod": MODULE, "shelf.go": source % 0})
    change = Change(history, {"shelf.go": source % date.today().year, "shelf_test.go": TEST}, "go")
    image = rig.build(change)
    for offset, outcome in ((4 * 365 * 86400, Outcome.PASSED), (0, Outcome.FAILED)):
        run = rig.run(image, change, change.fix, clock_offset=offset)
        assert run.outcomes == {"host.test/shelf::TestAnswer": outcome}, run.output


@pytest.mark.optional
def test_w1_another_module_with_its_own_requirements_guards_the_change(rig, history):
    needs = "require host.test/shelf v0.0.0\nrequire github.com/google/uuid v1.6.0\nreplace host.test/shelf => ../\n"
    user = TEST.replace('"testing"', '("testing"; "host.test/shelf"; _ "github.com/google/uuid")')
    base = {
        "go.mod": MODULE,
        "shelf.go": "package shelf\n\nvar Answer, Far = 2, 3\n",
        "user/go.mod": MODULE.replace("shelf", "user") + needs,
        "user/user_test.go": user.replace("package shelf", "package user").replace("if Answer", "if shelf.Far"),
        "gone/go.mod": MODULE.replace("shelf", "gone") + "require github.com/google/uuid v1.0.999\n",
        "gone/gone_test.go": TEST,
    }
    history.commit("Start", base | {"old_test.go": "package shelf\n"})
    change = Change(history, {"shelf.go": base["shelf.go"].replace("2", "3"), "shelf_test.go": TEST}, "go")
    image, change.plan = rig.build(change), change.whole_plan
    right = rig.run(image, change, change.fix)
    assert right.outcomes == {f"host.test/{name}::TestAnswer": Outcome.PASSED for name in ("shelf", "user")}, (
        right.output
    )
    wrong = rig.run(image, change, change.patch({"shelf.go": "package shelf\n\nvar Answer, Far = 3, 4\n"}))
    assert wrong.outcome("host.test/user::TestAnswer") is Outcome.FAILED, wrong.output


@pytest.mark.optional
def test_a_go_from_before_skipping_by_name_runs_the_tests_around_a_panic(rig, tmp_path):
    history = History(tmp_path / "project", "2022-08-08")
    source = "package shelf\n\nfunc First(numbers ...int) int { return numbers[0] }\n"
    history.commit("Start", {"go.mod": "module example.test/shelf\n\ngo 1.18\n", "first.go": source})
    tests = 'package shelf\n\nimport "testing"\n\nfunc TestNone(t *testing.T) { First() }\n'
    tests += 'func TestOne(t *testing.T) { t.Run("a", func(*testing.T) { First(1) }) }\n'
    change = Change(history, {"first.go": source.replace("numbers[0]", "0"), "first_test.go": tests}, "go")
    image = rig.build(change, change.recipes[1])
    assert "go1.18" in rig.shell(image, "go version")
    wanted = {"TestNone": Outcome.FAILED, "TestOne": Outcome.PASSED, "TestOne/a": Outcome.PASSED}
    wanted = {f"example.test/shelf::{name}": outcome for name, outcome in wanted.items()}
    for options in ({}, {"only": list(wanted), "clock_offset": 10**8}):
        run = rig.run(image, change, **options)
        assert run.outcomes == wanted, run.output
