"""What the rules make of a C++ repository, without building anything."""

import json

import pytest

from swestream_tui.ecosystems.cpp import ECOSYSTEM, syntax
from swestream_tui.ecosystems.cpp.cmake import CMakeLists
from swestream_tui.ecosystems.protocol import Unsupported
from tests.ecosystems.rig import Change
from tests.support.history import History

SOURCE = {
    "CMakeLists.txt": "project(shelf)\n",
    "src/sums.cpp": "int a;\n",
    "test/main.cpp": "#include <gtest/gtest.h>\nint main() {}\n",
    "test/sums_test.cpp": "TEST(Sums, A) {}\n",
    "test/far_test.cpp": "TEST(Far, A) {}\n",
    "test/googletest-1.16.0/CMakeLists.txt": 'option(gtest_build_tests "" OFF)\n',
    "test/googletest-1.16.0/test/sums_test.cc": "TEST(Theirs, A) {}\n",
}
EDIT = {"src/sums.cpp": "int b;\n"}


@pytest.fixture
def change(tmp_path_factory):
    def make(base=(), edit=EDIT, date="2024-04-10", source=SOURCE):
        history = History(tmp_path_factory.mktemp("history") / "project", date)
        history.commit("Start", source | dict(base))
        return Change(history, edit, "cpp")

    return make


def job(files):
    return json.loads(files["job.json"])


def test_the_other_cases_are_left_out_and_a_bundled_framework_is_not_the_projects(change):
    made = change()
    assert made.plan.files == ("test/sums_test.cpp",)
    assert job(made.plan.helpers)["left_out"] == ["test/far_test.cpp"]
    assert job(made.plan.helpers)["options"] == ["-DBUILD_TESTING=ON"]


def test_w1_the_suite_is_every_file_of_cases_and_none_is_then_left_out(change):
    made = change()
    assert ECOSYSTEM.suite(made.subject) == ["test/far_test.cpp", "test/sums_test.cpp"]
    assert job(made.whole_plan.helpers)["left_out"] == []


def test_a_solution_may_do_with_macros_and_headers_what_the_project_does(change):
    test = '#include <cassert>\n#include "sums.h"\n#include "../common.h"\n#define OWN\nTEST(Sums, A) {}\n'
    base = {"src/sums.h": "#  define CHECK(x)\n", "test/sums_test.cpp": test, "test/common.h": ""}
    found = job(change(base).plan.helpers)
    assert (found["product_macros"], found["product_uses_framework"]) == (["CHECK"], False)
    assert found["test_includes"] == {"cassert": [], "common.h": ["test/common.h"], "gtest/gtest.h": []}


def test_a_project_is_found_in_a_subfolder(change):
    source = {f"native/{path}": text for path, text in SOURCE.items()}
    made = change({"setup.py": ""}, {"native/src/sums.cpp": "int b;\n"}, source=source)
    assert job(made.recipes[0].install.files)["root"] == "native"


def test_with_no_cmake_the_reason_says_so(change):
    made = change(source={"Makefile": "", "src/sums.cpp": ""})
    with pytest.raises(Unsupported, match=r"CMakeLists\.txt"):
        _ = made.recipes


def test_tests_are_switched_on_and_extras_off():
    names = ("A_BUILD_TESTS", "A_BuildTests", "A_DISABLE_TESTS", "A_CUDA_TEST", "A_BUILD_EXAMPLES", "A_LATEST", "A_PIC")
    text = "".join(f'OPTION( {name} "# why" OFF)\r\n' for name in names) + "# option(B_TESTS)"
    expected = ["-DA_BUILD_EXAMPLES=OFF", "-DA_BUILD_TESTS=ON", "-DA_BuildTests=ON", "-DBUILD_TESTING=ON"]
    assert CMakeLists([text]).options() == expected


def test_packages_are_installed_but_never_the_project_itself(change):
    lists = "project(fmt)\nfind_package(fmt REQUIRED)\nfind_package(PNG)\nFetchContent_Declare(googletest URL x)\n"
    made = change({"CMakeLists.txt": lists}, EDIT | {"CMakeLists.txt": lists + "find_package(ZLIB 1.2 REQUIRED)\n"})
    lean, packaged, _ = (recipe.layers[0].script for recipe in made.recipes)
    assert "recommends zlib1g-dev\n" in lean
    assert "recommends libgmock-dev libpng-dev zlib1g-dev\n" in packaged
    assert "-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest" in job(made.recipes[1].install.files)["options"]
    assert ECOSYSTEM.new_dependencies(made.subject) == ("ZLIB",)


@pytest.mark.parametrize(
    ("lists", "date", "compilers"),
    [
        ("", "2024-04-10", [(), (), ("gxx=14",)]),
        ("", "2018-04-10", [(), (), ("gxx=9",)]),
        ("set(CMAKE_CXX_STANDARD 23)", "2024-04-10", [("gxx=14",), ("gxx=14",), ()]),
    ],
)
def test_the_compiler_follows_the_evidence_and_the_date(change, lists, date, compilers):
    recipes = change({"CMakeLists.txt": f"project(shelf)\n{lists}"}, date=date).recipes
    assert [recipe.toolchain[2:] for recipe in recipes] == compilers


def test_a_test_that_only_the_fix_can_register_is_refused(change):
    lists = "project(shelf)\nadd_executable(more test/more_test.cpp src/more.cpp)\n"
    made = change(edit={"CMakeLists.txt": lists, "src/more.cpp": "", "test/more_test.cpp": "TEST(More, A) {}\n"})
    with pytest.raises(Unsupported, match="both a hidden test and a new source file"):
        _ = made.plan
    assert "more_test" not in made.recipes[0].install.files["job.json"]


def test_changed_cases_are_named_as_their_frameworks_name_them():
    text = """
        TEST_F(Suite, Name) { one(R"x(})x"); }
        TEST_CASE("a \\"b\\"" " c" * doctest::test_suite("s")) { one(); }
        TEST_CASE_METHOD(Fixture, "method", "[tag]") { one(1'000); }
        SCENARIO("story") { one(); }
        TEST(Suite, Same) { same(); }
    """
    changed = syntax.changed_cases(text, text.replace("one", "two").replace("same();", "same(); // Why.\n"))
    assert changed == ["Suite.Name", 'a "b" c', "method", "Scenario: story"]


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("#define A \\\n  1\nint a;", "#define A 1 // One.\r\n\r\nint  a ;\n", True),
        ("#define A 1\nint a;", "#define A 1 int a;", False),
        ("#define A(x) x", "#define A (x) x", False),
        ("a = b + +c;", "a = b++ c;", False),
        ('a = "x  y";', 'a = "x y";', False),
    ],
)
def test_layout_counts_where_the_preprocessor_sees_it(old, new, same):
    assert ECOSYSTEM.same_code("a.cpp", old, new) == same
