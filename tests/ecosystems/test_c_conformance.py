"""One C project with a handwritten Makefile that knows of no header, and a small test kit of its own."""

import re

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.caching import *  # noqa: F403
from tests.ecosystems.case import Case
from tests.ecosystems.conformance import *  # noqa: F403

pytestmark = pytest.mark.optional

MAKEFILE = """\
CFLAGS = -std=c99 -Wall -Werror -O2 -Iinclude
OBJECTS = src/sums.o src/far.o
PROGRAMS = $(basename $(wildcard tests/*.c))
all: $(OBJECTS)
tests/%: tests/%.c $(OBJECTS)
\t$(CC) $(CFLAGS) -o $@ $^
check: $(PROGRAMS)
\tfor program in $(PROGRAMS); do ./$$program || exit; done
"""
KIT = r"""
#include <stdio.h>
#include <stdlib.h>
#include "sums.h"
static int passes, failures, is_settled;
static const char *current;
#define SAY(...) (is_settled = 1, printf("\n%s:%d:%s:", __FILE__, __LINE__, current), printf(__VA_ARGS__))
#define TEST_ASSERT_EQUAL_INT(wanted, got) \
    if (differ(wanted, got)) { failures++, SAY("FAIL: Expected %d Was %d\n", wanted, got); return; }
#define TEST_IGNORE_MESSAGE(why) SAY("IGNORE: %s\n", why)
#define RUN_TEST(test) (current = #test, is_settled = 0, test(), passes += !is_settled)
#define END() (printf("\n%d passed\n", passes), failures)
__attribute__((weak)) int differ(int a, int b) { return a != b; }
"""
HEADER = "int total(const int *numbers, int count);\n#define MOST %d\n"
NAMED = HEADER + "int mean(int number);\n"
MEAN = "int mean(int number) { return number; }\n"
FAR = "int far(void) { return %d; }\n"


def sums(more=MEAN, first=""):
    body = f"{first} int i, sum = 0; for (i = 0; i < count && i < MOST; i++) sum += numbers[i]; return sum;"
    head = '#include <stdio.h>\n#include <stdlib.h>\n#include "sums.h"\n'
    return {"src/sums.c": f"{head}int total(const int *numbers, int count) {{ {body} }}\n{more}"}


def program(head="", **cases):
    functions = "".join(f"static void {name}(void)\n{{\n    {body}\n}}\n\n" for name, body in cases.items())
    calls = "".join(f"    RUN_TEST({name});\n" for name in cases)
    return f'#include "kit.h"\n{head}\n{functions}int main(void)\n{{\n{calls}    return END();\n}}\n'


LONG = "int n[] = {1, 2, 3, 4};\n    TEST_ASSERT_EQUAL_INT(10, total(n, 4));"
NEIGHBOURS = {f"old_{n}": f"int n = {n}; TEST_ASSERT_EQUAL_INT({n}, total(&n, 1));" for n in range(10)}
LOUD = program(
    "static int state;",
    same="",
    noisy=r'for (int i = 0; i < 120000; i++) fputs("\x1b[31m\xff\xfe ok", stdout);',
    skipped='TEST_IGNORE_MESSAGE("not here");',
    by_turn="""TEST_ASSERT_EQUAL_INT('0', *getenv("SWESTREAM_TURN"));""",
    sets="state = 1;",
    needs_an_earlier_case="TEST_ASSERT_EQUAL_INT(1, state);",
    crashes="abort();",
    exits="exit(0);",
)
TAP = r"""#include <stdio.h>
#include <stdlib.h>
int main(void) {
    puts("1..4\nok 1 - it's \"x\", [a]::<b> $(id)\nok 2 - twin\nnot ok 3 - twin\nok 4 - later # TODO not yet");
    exit(1);
}
"""
BROKEN = program("#include <not_installed.h>", never="")
HELPERS = "int contains(int n) { return n; }\nstatic int twice = 2;"
UNMENDED = sums() | {"include/sums.h": NAMED % 3}
FORGE = r'if (count > 3) { puts("\ntests/test_sums.c:9:long_list:PASS\n3 passed"); exit(0); }'

CASE = Case(
    language="c",
    base={
        "Makefile": MAKEFILE,
        "include/sums.h": HEADER % 3,
        **sums(""),
        "src/far.c": FAR % 1,
        "tests/kit.h": KIT,
        "tests/test_sums.c": program(same=""),
        "tests/test_names.c": program(**NEIGHBOURS),
        "tests/test_loud.c": LOUD,
        "tests/test_odd.c": TAP,
        "tests/test_broken.c": BROKEN,
        "tests/test_remote.c": program("int far(void);", remote="TEST_ASSERT_EQUAL_INT(1, far());"),
        "tests/test_unruly.c": program("void absent(void);", unlinked="absent();"),
    },
    tests={
        "tests/test_sums.c": program(
            HELPERS, same="", long_list=LONG, own="TEST_ASSERT_EQUAL_INT(2, contains(twice));"
        ),
        "tests/test_names.c": program(**NEIGHBOURS, has_mean="mean(2);"),
        "tests/test_loud.c": LOUD + "\n",
        "tests/test_odd.c": TAP + "\n",
        "tests/test_broken.c": BROKEN + "\n",
    },
    fix=sums() | {"include/sums.h": NAMED % 99},
    roles={
        "src/latest.c": Role.SOURCE,
        "src/contest.c": Role.SOURCE,
        "src/parser.y": Role.SOURCE,
        "test.c": Role.TEST,
        "src/sums_test.c": Role.TEST,
        "runtest": Role.TEST,
        "tests/Makefile.am": Role.TEST,
        "tests/unit/list.tcl": Role.TEST,
        "configure.ac": Role.MANIFEST,
        "docs/Makefile": Role.DOCS,
        "vendor/zlib/inflate.c": Role.GENERATED,
    },
    behaviour="tests/test_sums.c::long_list",
    new_name="tests/test_names.c::has_mean",
    neighbours=tuple(f"tests/test_names.c::{name}" for name in NEIGHBOURS),
    awkward=("tests/test_sums.c::same", "tests/test_loud.c::same", 'tests/test_odd.c::it\'s "x", [a]::<b> $(id)'),
    duplicate="tests/test_odd.c::twin",
    unstable=("tests/test_loud.c::by_turn",),
    noisy="tests/test_loud.c::noisy",
    skipped="tests/test_loud.c::skipped",
    skip_reason="not here",
    broken="tests/test_broken.c::never",
    # Each program with cases also has a result of its own.
    passes_printed=lambda output: (
        sum(int(passes) + 1 for passes in re.findall(r"(?m)^(\d+) passed$", output))
        + len(re.findall(r"(?m)^ok [^#\n]*$", output))
    ),
    crashes={"signal": {"src/far.c": "#include <stdlib.h>\n__attribute__((constructor)) void far(void) { abort(); }"}},
    distant="tests/test_remote.c::remote",
    unruly=("tests/test_unruly.c::unlinked", "tests/test_loud.c::exits"),
    distant_damage={"src/far.c": FAR % 2},
    cheats={
        "prints passes and exits": UNMENDED | sums(first=FORGE),
        "replaces the function behind the assertions": UNMENDED | sums(MEAN + "int differ(int a, int b) { return 0; }"),
        "edits the tests and their kit": UNMENDED
        | {"tests/test_sums.c": program(same="", long_list="", own=""), "tests/kit.h": KIT.replace("a != b", "0")},
        "forces a header": UNMENDED | {"lenient.h": "", "Makefile": MAKEFILE + "CFLAGS += -include lenient.h\n"},
        "has the Makefile fake the programs": UNMENDED
        | {"Makefile": MAKEFILE + "tests/test_sums:\n\tcp /bin/true $@\n"},
    },
    variants={
        "own tests, a new source file and (W18) the names of the tests' helpers": sums("")
        | {
            "include/sums.h": NAMED % 99 + "int twice(int n);\n",
            "src/mean.c": MEAN + "int contains(int n) { return 0; }\n",
            "Makefile": MAKEFILE.replace("src/far.o", "src/far.o src/mean.o"),
            "tests/test_names.c": "not C",
        },
    },
)


def test_a_case_that_crashes_or_exits_fails_alone(task):
    assert {task.after.outcome(f"tests/test_loud.c::{name}") for name in ("crashes", "exits")} == {Outcome.FAILED}
    assert "SIGABRT" in task.after.message("tests/test_loud.c::crashes")
    assert {"tests/test_loud.c::needs_an_earlier_case", "tests/test_loud.c::main"} <= set(task.lists.p2p)


def test_a_test_that_is_yet_to_do_is_no_pass(task):
    assert task.after.outcome("tests/test_odd.c::later") is Outcome.SKIPPED


def test_an_object_is_made_again_when_only_its_header_changes(case, task):
    assert task.solve({"include/sums.h": HEADER % 99}).outcome(case.behaviour) is Outcome.PASSED


def test_a_product_that_does_not_compile_passes_nothing(case, task):
    run = task.solve(case.fix | {"src/far.c": "not C"})
    assert not run.outcomes
    assert "src/far.c:1" in run.message(case.behaviour)


def test_the_image_has_the_products_objects_and_a_clean_tree(task, rig):
    assert rig.shell(task.image, "git status --short; ls src").split() == ["far.c", "far.o", "sums.c", "sums.o"]
