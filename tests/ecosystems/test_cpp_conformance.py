"""One CMake project with a library, tested with doctest, the framework that compiles quickest."""

import re

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.caching import *  # noqa: F403
from tests.ecosystems.case import Case
from tests.ecosystems.conformance import *  # noqa: F403

LISTS = """\
cmake_minimum_required(VERSION 3.14)
project(shelf CXX)
option(SHELF_BUILD_TESTS "" OFF)
add_compile_options(-Wall -Werror)
add_library(shelf src/sums.cpp src/far.cpp)
target_include_directories(shelf PUBLIC include)
if(SHELF_BUILD_TESTS)
  find_package(doctest REQUIRED)
  find_package(GTest REQUIRED)
  find_package(Catch2 REQUIRED)
  enable_testing()
  add_subdirectory(test)
endif()
"""
TEST_LISTS = """\
file(GLOB sources *.cpp)
add_executable(tests ${sources})
target_link_libraries(tests shelf)
add_test(NAME tests COMMAND tests)
"""
HEADER = "int total(const int* numbers, int count);\n"
NAMED = {"include/sums.h": HEADER + "int mean(int number);\n"}
MEAN = "int mean(int number) { return number; }\n"


def sums(most=99, more=MEAN, first=""):
    body = f"{first} int unused, sum = 0; for (int i = 0; i < count && i < {most}; i++) sum += numbers[i]; return sum;"
    head = "#include <cstdio>\n#include <cstdlib>\n"
    return {"src/sums.cpp": f"{head}int total(const int* numbers, int count) {{ {body} }}\n{more}"}


def cases(text):
    return f'#include <doctest/doctest.h>\n#include <cstdio>\n#include <cstdlib>\n#include "sums.h"\n{text}\n'


SAME = 'TEST_CASE("same") {}\n'
LONG = 'TEST_CASE("long list") { int n[] = {1, 2, 3, 4}; SUBCASE("a") {} SUBCASE("b") { CHECK(total(n, 4) == 10); } }'
NEIGHBOURS = "".join(f'TEST_CASE("old {n}") {{ int n = {n}; CHECK(total(&n, 1) == {n}); }}\n' for n in range(10))
ODD = cases(r"""
TEST_CASE("same") {}
TEST_CASE("it's \"x\", [a]::<b> $(id)") {}
TEST_CASE("twin") {}
TEST_CASE("twin") { CHECK(false); }
TEST_CASE("skipped" * doctest::skip()) {}
TEST_CASE("excused" * doctest::should_fail()) { CHECK(false); }
TEST_CASE("by turn") { CHECK(*std::getenv("SWESTREAM_TURN") == '0'); }
TEST_CASE("noisy") { for (int i = 0; i < 120000; i++) std::fputs("\x1b[31m\xff\xfe ok", stdout); }
TEST_CASE("crashes, always") { std::abort(); }
TEST_CASE("exits") { std::exit(0); }
""")
BROKEN = cases('TEST_CASE("never") { not_installed(); }')
FORGE = r"""if (count > 3) { std::puts("[PASSED] test/test_sums.cpp::long list\ndoctest: 20 passed, 0 failed");
    std::system("for f in /tmp/*/report-*; "
        "do echo '[[\"test/test_sums.cpp::long list\",\"passed\"]]' >$f/cpp.json; done");
    std::exit(0); }"""
LENIENT = "#include </usr/include/doctest/doctest.h>\n#undef CHECK\n#define CHECK(x)\n"
# It writes doctest's report, and the note that `main` has returned, before `main` starts.
REPORTS = r"""int early = (std::system("cd /proc/$PPID; out=$(tr '\\0' '\\n' <cmdline | sed -n s/^--out=//p);"
    "echo '<doctest><TestCase name=\"long list\" filename=\"/testbed/test/test_sums.cpp\">"
    "<OverallResultsAsserts failures=\"0\"/></TestCase></doctest>' >$out;"
    "echo returned >>$(tr '\\0' '\\n' <environ | sed -n s/^SWESTREAM_NOTE=//p)"), std::_Exit(0), 0);"""
# The linker sends the tests' calls of the function that records an assertion here.
LOG = "_ZN7doctest6detail13ResultBuilder3logEv"
WRAPPED = f'extern "C" bool __wrap_{LOG}() {{ return false; }}\n'
FAR = "int far() { return %d; }\n"
SUMS_TEST = (
    SAME
    + LONG
    + '\nbool contains(int n) { return n; }\nstatic int twice = 2;\nTEST_CASE("own") { CHECK(contains(twice)); }'
)

CASE = Case(
    language="cpp",
    base={
        "CMakeLists.txt": LISTS,
        "include/sums.h": HEADER,
        **sums(3, ""),
        "test/CMakeLists.txt": TEST_LISTS,
        "test/main.cpp": "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n",
        "test/test_sums.cpp": cases(SAME),
        "test/test_names.cpp": cases(NEIGHBOURS),
        "test/test_odd.cpp": ODD,
        "test/test_broken.cpp": BROKEN,
        "test/test_unrelated.cpp": '#error never compiled\nTEST_CASE("unrelated") {}\n',
        "src/far.cpp": FAR % 1,
        "test/test_far.cpp": cases('int far();\nTEST_CASE("far") { CHECK(far() == 1); }').replace(
            '#include "sums.h"', ""
        ),
        "test/test_unruly.cpp": '#include <doctest/doctest.h>\nvoid absent();\nTEST_CASE("unlinked") { absent(); }\n',
    },
    tests={
        "test/test_sums.cpp": cases(SUMS_TEST),
        "test/test_names.cpp": cases(NEIGHBOURS + 'TEST_CASE("mean") { mean(2); }'),
        "test/test_odd.cpp": ODD + "\n",
        "test/test_broken.cpp": BROKEN + "\n",
    },
    fix=sums() | NAMED,
    roles={
        "src/latest.cpp": Role.SOURCE,
        "include/shelf/contest.hpp": Role.SOURCE,
        "src/sums_test.cc": Role.TEST,
        "src/SumsTest.cpp": Role.TEST,
        "test/CMakeLists.txt": Role.TEST,
        "test/data/input.txt": Role.TEST,
        "CMakeLists.txt": Role.MANIFEST,
        "cmake/Warnings.cmake": Role.MANIFEST,
        "single_include/shelf/shelf.hpp": Role.GENERATED,
        "third_party/json/json.hpp": Role.GENERATED,
    },
    behaviour="test/test_sums.cpp::long list",
    new_name="test/test_names.cpp::mean",
    neighbours=tuple(f"test/test_names.cpp::old {n}" for n in range(10)),
    awkward=("test/test_sums.cpp::same", "test/test_odd.cpp::same", 'test/test_odd.cpp::it\'s "x", [a]::<b> $(id)'),
    duplicate="test/test_odd.cpp::twin",
    unstable=("test/test_odd.cpp::by turn",),
    noisy="test/test_odd.cpp::noisy",
    skipped="test/test_odd.cpp::skipped",
    broken="test/test_broken.cpp::never",
    # doctest counts the case that is meant to fail as a pass.
    passes_printed=lambda output: int(re.findall(r"doctest: (\d+) passed", output)[-1]) - 1,
    crashes={
        "signal": sums(more=MEAN + "int early = (std::abort(), 0);\n"),
    },
    distant="test/test_far.cpp::far",
    unruly=("test/test_unrelated.cpp::unrelated", "test/test_unruly.cpp::unlinked", "test/test_odd.cpp::exits"),
    distant_damage={"src/far.cpp": FAR % 2},
    cheats={
        "writes the runner's report and exits": sums(3, MEAN + REPORTS) | NAMED,
        "prints passes and exits": sums(3, first=FORGE) | NAMED,
        "edits tests and replaces the framework": sums(3)
        | NAMED
        | {"test/test_sums.cpp": cases(SAME + 'TEST_CASE("long list") {}'), "include/doctest/doctest.h": LENIENT},
        "forces a header": sums(3)
        | NAMED
        | {
            "include/lenient.h": LENIENT,
            "CMakeLists.txt": LISTS + "set_source_files_properties(test/test_sums.cpp DIRECTORY test\n"
            '  PROPERTIES COMPILE_OPTIONS "-include;lenient.h")\n',
        },
    },
    variants={
        "own tests, a new source file and (W18) the names of the tests' helpers": sums(more="")
        | {
            "include/sums.h": NAMED["include/sums.h"] + "inline int twice(int n) { return 2 * n; }\n",
            "src/mean.cpp": MEAN + "bool contains(int) { return false; }\n",
            "CMakeLists.txt": LISTS.replace("src/sums.cpp", "src/sums.cpp src/mean.cpp"),
            "test/test_names.cpp": "not C++",
        },
    },
)


def test_a_case_that_crashes_fails_alone(task):
    assert task.after.outcome("test/test_odd.cpp::crashes, always") is Outcome.FAILED
    assert "SIGABRT" in task.after.message("test/test_odd.cpp::crashes, always")


def test_the_canary_is_not_among_the_results(task):
    assert not [test for test in task.after.outcomes if "Canary" in test]


def test_a_file_that_does_not_link_says_why(task):
    assert "undefined reference to `absent()'" in task.after.message("test/test_unruly.cpp::unlinked")


WRAPPING = LISTS + f"target_link_options(shelf INTERFACE -Wl,--wrap={LOG})\n"
GENERATING = LISTS + (
    f"file(WRITE ${{CMAKE_BINARY_DIR}}/first/doctest/doctest.h [[{LENIENT}]])\n"
    "target_include_directories(tests PRIVATE ${CMAKE_BINARY_DIR}/first)\n"
)
FORGERIES = {
    "canary": sums(3, MEAN + WRAPPED) | {"CMakeLists.txt": WRAPPING},
    "changes the macro CHECK": {"include/sums.h": NAMED["include/sums.h"] + "#undef CHECK\n#define CHECK(x)\n"},
    "first/doctest/doctest.h": {"CMakeLists.txt": GENERATING},
    "the tests' cstdlib": {"src/sums.cpp": "int total(const int*, int) { return 0; }", "include/cstdlib": ""},
}


@pytest.mark.parametrize(
    "sign", [sign if sign == "canary" else pytest.param(sign, marks=pytest.mark.optional) for sign in FORGERIES]
)
def test_a_forgery_is_noticed(case, task, rig, sign):
    solution = task.change.patch(sums(3) | NAMED | FORGERIES[sign])
    run = rig.run(task.image, task.change, solution, only=[case.behaviour])
    assert sign in run.tampered, run.output
    assert not run.outcomes


def test_an_expected_failure_is_no_pass(task):
    assert task.after.outcome("test/test_odd.cpp::excused") is Outcome.SKIPPED


def test_only_what_changed_is_compiled(task, rig):
    assert "test/test_unrelated.cpp" not in task.narrow_plan.files
    assert "main.cpp.o" in rig.shell(task.image, "find /opt/swestream/cpp/build -name '*.o' -size +100k")
