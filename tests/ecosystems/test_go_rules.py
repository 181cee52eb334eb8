"""What the rules make of a Go repository, without building anything."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import Runner
from swestream_tui.ecosystems.go import ECOSYSTEM, syntax
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.suites import plan_for
from tests.ecosystems.rig import Change
from tests.support.history import History

MODULE = "module example.test/shelf/v2\n\ngo 1.21\n"
TEST = 'package shelf\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n'
SOURCE = {"go.mod": MODULE, "sums.go": "package shelf\n", "sums_test.go": TEST}
EDIT = {"sums.go": "package shelf\n\nvar A = 1\n"}


@pytest.fixture
def change(tmp_path_factory):
    def make(base, edit=EDIT, date="2024-04-10"):
        history = History(tmp_path_factory.mktemp("history") / "project", date)
        history.commit("Start", {path: text for path, text in (SOURCE | base).items() if text is not None})
        return Change(history, edit, "go")

    return make


def packages(change):
    return json.loads(change.plan.helpers["plan.json"])["packages"]


def manifests(change, layer="modules"):
    files = next((one.files for one in change.recipes[0].layers if one.name == layer), {})
    return [text for name, text in files.items() if name.endswith(".mod")]


@pytest.mark.parametrize(
    ("lines", "date", "minors"),
    [
        ("go 1.21", "2025-02-01", [22, 21]),
        ("go 1.21", "2025-03-01", [24, 21]),
        ("go 1.23.1", "2024-10-01", [23, 23]),
        ("go 1.21\ntoolchain go1.23.4", "2025-06-01", [24, 23]),
        ("go 1.12", "2019-06-01", [20, 18]),
    ],
)
def test_the_toolchain_follows_the_date_and_go_mod(change, lines, date, minors):
    made = change({"go.mod": f"module example.test/shelf\n\n{lines}\n"}, date=date)
    assert [recipe.toolchain for recipe in made.recipes] == [(f"go-nocgo=1.{minor}",) for minor in minors]


def test_the_modules_layer_ignores_how_go_mod_is_written(change):
    one = change({"go.mod": MODULE + "require a.test/a v1.0.0\nrequire b.test/b v1.2.0\n"})
    text = MODULE + 'require (\n\tb.test/b v1.2.0 // indirect\n\n\t"a.test/a" v1.0.0\n)\nretract v2.0.1\n'
    other = change({"go.mod": text.replace("\n", "\r\n")}, date="2024-12-01")
    assert one.recipes[0].layers == other.recipes[0].layers
    assert "require a.test/a v1.0.0" in manifests(one)[0]


def test_the_standard_packages_are_compiled_in_a_layer_that_neighbours_share(change):
    source = 'package shelf\n\nimport (\n"C"\n"encoding/xml"\n"a.test/a"\n)\n'
    one, other = (change({"xml.go": source + more}).recipes[0].layers[-1] for more in ("", "var x int\n"))
    assert one == other
    assert one.script.splitlines()[-1] == "warm -- testing encoding/xml"


def test_a_new_module_is_installed_and_named_only_if_the_source_needs_it(change):
    edit = {
        "go.mod": MODULE + "require (\na.test/a v1.0.0\nb.test/b v1.0.0\n)\n",
        "sums.go": 'package shelf\n\nimport x "a.test/a/sub"\n',
    }
    made = change({}, edit)
    assert ECOSYSTEM.new_dependencies(made.subject) == ("a.test/a",)
    assert "require b.test/b v1.0.0" in manifests(made)[0]


def test_a_newer_version_is_named_too(change):
    base = {"go.mod": MODULE + "require a.test/a v1.0.0\n", "use.go": 'package shelf\n\nimport "a.test/a"\n'}
    made = change(base, EDIT | {"go.mod": MODULE + "require a.test/a v1.1.0\n"})
    assert ECOSYSTEM.new_dependencies(made.subject) == ("a.test/a@v1.1.0",)
    assert len(manifests(made)) == 2


def test_a_module_in_a_subfolder_brings_the_needs_of_those_it_replaces(change):
    inner = "module example.test/tool\ngo 1.21\nrequire example.test/shelf/v2 v2.0.0\n"
    inner += "replace example.test/shelf/v2 => ../\n"
    base = {"go.mod": MODULE + "require a.test/a v1.0.0\n", "tool/go.mod": inner, "tool/a_test.go": TEST}
    made = change(base, {"tool/a.go": "package shelf\n"})
    assert made.plan.files == ("example.test/tool",)
    assert manifests(made) == ["module example.test/tool\ngo 1.21\nrequire a.test/a v1.0.0\n"]


def test_vendored_code_is_used_unless_the_change_alters_it(change):
    base = {"go.mod": MODULE + "require a.test/a v1.0.0\n", "vendor/modules.txt": "# a.test/a v1.0.0\n"}
    kept, altered = change(base), change(base, EDIT | {"vendor/a.test/a/a.go": "package a\n"})
    assert (packages(kept)[0]["flags"], manifests(kept)) == (["-mod=vendor"], [])
    assert packages(altered)[0]["flags"] == ["-mod=mod"] and manifests(altered)


def test_without_go_mod_the_path_comes_from_the_imports(change):
    made = change(
        {"go.mod": None, "sums.go": 'package shelf\nimport "host.test/a/b/util"\n', "util/u.go": ""},
        {"util/u.go": "package util\n"},
    )
    assert made.plan.files == ("host.test/a/b",)
    assert "go mod init host.test/a/b" in made.recipes[0].install.script


def test_data_and_untested_packages_lead_to_the_tests_that_use_them(change):
    base = {
        "sums.go": 'package shelf\n\nimport "example.test/shelf/v2/inner"\n',
        "inner/inner.go": "package inner\n",
        "parse/parse_test.go": TEST,
        "other/other_test.go": TEST,
    }
    made = change(base, {"inner/inner.go": "package inner\nvar A = 1\n", "parse/testdata/deep/a.txt": "a"})
    assert [(one["folder"], one["binary"]) for one in packages(made)] == [(".", "shelf"), ("parse", "parse")]


def test_sleeping_tests_of_unrelated_files_are_left_out_and_tags_are_set(change):
    sleeper = "package shelf\nfunc Test%s(t *testing.T) { time.Sleep(1) }\n"
    made = change(
        {"slow_test.go": sleeper % "Far", "sums_test.go": sleeper % "Near"},
        EDIT | {"new_test.go": "//go:build integration\n\n" + TEST},
    )
    [package] = packages(made)
    assert (package["left_out"], package["flags"][1:]) == (["TestFar"], ["-tags=integration"])


def test_only_added_and_altered_tests_are_touched(change):
    old = TEST + 'func TestB(t *testing.T) { t.Log("}") }\nfunc TestMoved(t *testing.T) {}\n'
    new = TEST.replace("{}", "{\n// Why.\n}") + 'func TestB(t *testing.T) { t.Log("}", 1) }\nfunc Testify() {}\n'
    made = change({"sums_test.go": old}, EDIT | {"sums_test.go": new, "b_test.go": "func TestMoved(t *testing.T) {}"})
    assert made.plan.touched == ("example.test/shelf/v2::TestB",)


def test_w1_other_modules_are_guarded_as_far_as_their_downloads_and_go_allow(change):
    def module(name, text):
        return {f"{name}/go.mod": f"module example.test/{name}\n{text}\n", f"{name}/a_test.go": TEST}

    def needs(name, number):
        return "".join(f"require {name}.test/n{each} v1.0.0\n" for each in range(number))

    user = module("user", needs("a", 100) + "require example.test/shelf/v2 v2.0.0\nreplace example.test/shelf/v2 => ..")
    made = change(user | module("apart", needs("b", 60)) | module("small", needs("c", 1)) | module("new", "go 1.30"))
    assert len(ECOSYSTEM.suite(made.subject)) == 5
    assert made.whole_plan.files == ("example.test/shelf/v2", "example.test/small", "example.test/user")
    assert [text.count("require") for text in manifests(made, "other modules")] == [1, 100]


def test_w1_the_suite_is_every_tested_package(change):
    sleeper = "package far\nfunc TestSlow(t *testing.T) { time.Sleep(1) }\n"
    inner = {"examples/go.mod": "module example.test/examples\n", "examples/a_test.go": TEST}
    made = change({"far/far_test.go": sleeper, "testdata/a_test.go": TEST, **inner})
    assert ECOSYSTEM.suite(made.subject) == ["example.test/shelf/v2", "example.test/shelf/v2/far"]
    assert made.plan.files == ("example.test/shelf/v2",)
    assert [one["left_out"] for one in json.loads(made.whole_plan.helpers["plan.json"])["packages"]] == [
        [],
        ["TestSlow"],
    ]


def protected(change, *paths):
    return [path for path in paths if any(re.search(pattern, path) for pattern in change.plan.protected)]


def test_w3_a_package_that_the_product_imports_is_source_whatever_its_name(change):
    imports = 'package a\n\nimport "example.test/shelf/v2/%s"\n'
    base = {
        "sums.go": imports % "cmd/test",
        "cmd/test/test.go": imports % "internal/speed_test",
        "internal/speed_test/speed.go": "package a\n",
        "check/check.go": imports % "internal/testutil" + 'import "testing"\n',
        "internal/testutil/same.go": "package a\n",
    }
    made = change(base, {"internal/speed_test/speed.go": "package a\n\nvar A = 1\n"})
    assert [file.role for file in made.subject.change.files] == [Role.SOURCE]
    kept = ["internal/testutil/same.go", "cmd/test/a_test.go", "cmd/test/testdata/a.go"]
    assert protected(made, "cmd/test/test.go", "cmd/test/new.go", "internal/speed_test/speed.go", *kept) == kept


def test_w16_a_solution_cannot_add_a_module_or_a_workspace(change):
    made = change({"tool/go.mod": "module tool\n", "vendor/modules.txt": "#\n"})
    kept = ["names/go.mod", "go.work", "names/go.work", "vendor/a.test/a/a.go", "go.mod"]
    assert protected(made, "tool/go.mod", "vendoring.go", *kept) == kept


def test_a_repository_without_tests_says_so(change):
    with pytest.raises(Unsupported, match=r"_test\.go"):
        _ = change({"sums_test.go": None}).plan


def test_comments_are_not_code_but_directives_are():
    assert ECOSYSTEM.same_code("a.go", "var a=1 // one\n", "/* two */\nvar a = 1\n")
    assert not ECOSYSTEM.same_code("a.go", 'var a = "// one"', 'var a = "// two"')
    assert not ECOSYSTEM.same_code("a.go", "//go:embed a\nvar a string", "//go:embed b\nvar a string")


@given(st.text('func TestA(){}"`/*\n\\'))
def test_any_text_can_be_searched_for_tests(text):
    assert all(name in text for name in syntax.tests(text))
    # In a string or a comment, the same text neither makes a test nor hides one.
    quoted, comment = json.dumps(text + "func TestQuoted() {}"), text.replace("\n", " ") + "func TestRemark() {}"
    source = f"{TEST}func TestB(t *testing.T) {{ t.Log({quoted}) }}\n// {comment}\nfunc TestC(t *testing.T) {{}}\n"
    assert list(syntax.tests(source)) == ["TestA", "TestB", "TestC"]


def test_runs_share_no_cache_that_could_miss_a_change_or_replay_a_result(change):
    plain = change({})
    assert plain.plan.compile_cache
    assert not change({"native/sums.h": "int total;\n"}).plan.compile_cache
    assert not plan_for(ECOSYSTEM, plain.subject, Runner(command="go test -json ./...")).compile_cache
