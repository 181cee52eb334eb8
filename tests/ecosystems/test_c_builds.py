"""Automake, CMake and Meson projects, and suites of scripts, built and run for real."""

from types import SimpleNamespace

import pytest

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Outcome, Pair
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.sources import submodules
from tests.ecosystems.rig import Change
from tests.support.history import History

MOST = "int most(void) { return %d; }\n"
ASSERTS = """\
#include <assert.h>
#include <stdlib.h>
int most(void);
static void test_is_positive(void) { assert(most() > 0); }
%s
int main(void) {
    assert(getenv("FROM_THE_BUILD"));
    test_is_positive();
    %s
    exit(0);
}
"""
OLD, NEW = ASSERTS % ("", ""), ASSERTS % ("static void test_is_nine(void) { assert(most() == 9); }", "test_is_nine();")
FRESH = "int most(void);\nint main(void) { return most() != 9; }\n"
TOOL = """\
#include <stdio.h>
int most(void);
int main(void) { int n; while (scanf("%d", &n) == 1) printf("%d\\n", n < most() ? n : most()); return 0; }
"""
SCRIPT = '#!/bin/sh\ntest "$(echo 7 | "$TOOL")" = %d\n'
SOURCES = {"src/most.c": MOST % 3, "src/tool.c": TOOL, "tests/asserts.c": OLD, "tests/tool.sh": SCRIPT % 3}
TESTS = {"tests/asserts.c": NEW, "tests/fresh.c": FRESH, "tests/tool.sh": SCRIPT % 7}
BUILDS = {
    "automake": (
        "Makefile.am",
        "lib_LTLIBRARIES = libmost.la\nlibmost_la_SOURCES = src/most.c\nLDADD = libmost.la\n"
        "bin_PROGRAMS = tool\ntool_SOURCES = src/tool.c\ncheck_PROGRAMS = tests/asserts\n"
        "TESTS = $(check_PROGRAMS) tests/tool.sh\nSH_LOG_COMPILER = sh\nTEST_EXTENSIONS = .sh\n"
        "AM_TESTS_ENVIRONMENT = export FROM_THE_BUILD=1 TOOL=./tool;\n",
        "check_PROGRAMS += tests/fresh\n",
    ),
    "cmake": (
        "CMakeLists.txt",
        'cmake_minimum_required(VERSION 3.14)\nproject(most C)\nenable_testing()\noption(WITH_MORE "" OFF)\n'
        "add_library(most SHARED src/most.c)\nlink_libraries(most)\nadd_executable(tool src/tool.c)\n"
        "if(WITH_MORE)\nadd_executable(asserts tests/asserts.c)\nadd_test(asserts asserts)\nendif()\n"
        "add_test(NAME tool COMMAND sh ${CMAKE_SOURCE_DIR}/tests/tool.sh)\n"
        'set_tests_properties(asserts tool PROPERTIES ENVIRONMENT "FROM_THE_BUILD=1;TOOL=./tool")\n',
        "add_executable(fresh tests/fresh.c)\nadd_test(fresh fresh)\n",
    ),
    "meson": (
        "meson.build",
        "project('most', 'c')\nmost = library('most', 'src/most.c')\n"
        "tool = executable('tool', 'src/tool.c', link_with: most)\n"
        "test('asserts', executable('asserts', 'tests/asserts.c', link_with: most), env: ['FROM_THE_BUILD=1'])\n"
        "test('tool', find_program('tests/tool.sh'), env: ['TOOL=./tool'])\n",
        "test('fresh', executable('fresh', 'tests/fresh.c', link_with: most))\n",
    ),
}
CONFIGURE = (
    "AC_INIT([most], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAM_MAINTAINER_MODE\nAC_PROG_CC\nLT_INIT\n"
    "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
)


def tried(rig, folder, base, files):
    history = History(folder / "project")
    history.commit("Start", base)
    change = Change(history, files, "c")
    image = rig.build(change)
    before, after = rig.run(image, change), rig.run(image, change, change.fix)
    assert after.outcomes, after.output
    lists = derive(change.plan, [Pair(before, after)], None)
    return SimpleNamespace(
        before=before, after=after, lists=lists, solve=lambda files: rig.run(image, change, change.patch(files))
    )


@pytest.mark.optional
@pytest.mark.parametrize("system", BUILDS)
def test_a_build_system_says_how_its_programs_and_scripts_are_started(rig, tmp_path, system):
    name, text, registration = BUILDS[system]
    base = SOURCES | {name: text} | ({"configure.ac": CONFIGURE} if system == "automake" else {})
    runs = tried(rig, tmp_path, base, TESTS | {"src/most.c": MOST % 9, name: text + registration})
    assert runs.lists.f2p == ("tests/asserts.c::test_is_nine", "tests/fresh.c::main", "tests/tool.sh"), (
        runs.after.output
    )
    assert runs.lists.p2p == ("tests/asserts.c::main", "tests/asserts.c::test_is_positive")
    assert "Assertion `most() == 9' failed" in runs.before.message("tests/asserts.c::test_is_nine")


# It reads a number and its expected answer from each paragraph, and says nothing of which ones fail.
DRIVER = """\
#!/bin/sh
grep -v -e '^#' -e '^$' "${0%/*}/limits.cases" | while read -r given && read -r wanted; do
    found=$(echo "$given" | ./tool)
    test "$found" = "$wanted" || { echo "got $found for $given"; exit 1; }
done
"""
CASES = "# Small numbers\n1\n1\n\n2\n2\n\n3\n3\n"
TAP = '#!/bin/sh\necho 1..2\necho ok 1 - runs\ntest "$(echo 7 | ./tool)" = %d || printf "not "\necho ok 2 - seven\n'
MAKE = {"Makefile": "tool: src/tool.o src/most.o\n\t$(CC) -o $@ $^\n", "src/most.c": MOST % 3, "src/tool.c": TOOL}


@pytest.fixture(scope="module")
def scripted(rig, tmp_path_factory):
    base = MAKE | {"tests/limits.sh": DRIVER, "tests/limits.cases": CASES, "tests/seven.t": TAP % 3}
    files = {"src/most.c": MOST % 9, "tests/limits.cases": CASES + "\n8\n8\n", "tests/seven.t": TAP % 7}
    return tried(rig, tmp_path_factory.mktemp("history"), base, files)


def test_the_paragraphs_of_a_data_file_and_the_lines_of_tap_are_tests(scripted):
    assert scripted.lists.f2p == ("tests/limits.cases::8 / 8", "tests/limits.sh", "tests/seven.t::seven")
    assert scripted.lists.p2p == (*(f"tests/limits.cases::{n} / {n}" for n in (1, 2, 3)), "tests/seven.t::runs")
    assert "got 3 for 8" in scripted.before.message("tests/limits.cases::8 / 8")


# The product itself judges the cases, so a solution could have it agree with everything.
JUDGE = """\
#include <stdio.h>
int most(void);
int main(void) { int n, wanted; while (scanf("%d %d", &n, &wanted) == 2) if (n > most() || n != wanted) return 1; }
"""


@pytest.mark.optional
def test_the_cases_of_a_data_file_do_not_pass_unless_a_wrong_one_fails(rig, tmp_path):
    cases, driver = CASES.partition("\n")[2], '#!/bin/sh\n./tool <"${0%/*}/limits.cases"\n'
    base = MAKE | {"src/tool.c": JUDGE, "tests/limits.sh": driver, "tests/limits.cases": cases}
    runs = tried(rig, tmp_path, base, {"src/most.c": MOST % 9, "tests/limits.cases": cases + "\n8\n8\n"})
    assert "tests/limits.cases::8 / 8" in runs.lists.f2p
    assert runs.solve({"src/tool.c": "int main(void) {}"}).outcomes == {"tests/limits.sh": Outcome.PASSED}


RUNNER = """\
set unit [lindex $argv [expr {[lsearch $argv --single] + 1}]]
proc test {name body wanted} {
    set found [uplevel 1 $body]
    if {$found eq $wanted} { puts "\\[ok\\]: $name (2 ms)"; return }
    puts "\\[err\\]: $name in tests/$::unit.tcl\\nExpected $wanted, got $found"
    set ::failed 1
}
source tests/$unit.tcl
exit [info exists failed]
"""
UNIT = "test {one is kept} {exec ./tool << 1} 1\n"


@pytest.mark.optional
def test_a_tcl_runner_is_given_one_file_at_a_time(rig, tmp_path):
    runner = {"runtest": '#!/bin/sh\ntclsh tests/main.tcl "$@"\n', "tests/main.tcl": RUNNER}
    base = MAKE | runner | {"tests/unit/limits.tcl": UNIT, "tests/unit/other.tcl": UNIT}
    files = {"src/most.c": MOST % 9, "tests/unit/limits.tcl": UNIT + "test {7 is kept} {exec ./tool << 7} 7\n"}
    runs = tried(rig, tmp_path, base, files)
    assert runs.lists.f2p == ("tests/unit/limits.tcl::7 is kept",)
    assert runs.lists.p2p == ("tests/unit/limits.tcl::one is kept",)
    assert runs.before.message(runs.lists.f2p[0]) == "Expected 7, got 3"


@pytest.mark.optional
def test_c5_a_submodule_is_built_or_the_reason_names_it(rig, history, tmp_path):
    library = History(tmp_path / "library")
    pinned = library.commit("Start", {"most.c": MOST % 3})
    files = {"Makefile": "tool: tool.o kit/most.o\n", "tool.c": TOOL, "tests/seven.t": TAP % 3}
    history.commit("Start", files | {".gitmodules": '[submodule "kit"]\npath = kit\nurl = ../library\n'})
    (history.path / "kit").mkdir()
    history.git("update-index", "--add", "--cacheinfo", f"160000,{pinned},kit")
    history.commit("Add it")
    change = Change(history, {"tool.c": TOOL + "int more;\n"}, "c")
    submodules.note_source(change.mirror, str(history.path))
    with pytest.raises(BuildFailed, match="the submodule kit is empty: run `git submodule update"):
        rig.build_as_a_stage(change)
    history.git("clone", "-q", "--bare", str(library.path), ".git/modules/kit")
    assert rig.shell(rig.build_as_a_stage(change), "git status --short; echo 7 | ./tool") == "3\n"
