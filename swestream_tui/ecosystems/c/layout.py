"""What C's conventions say about a path."""

import re

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.cpp.layout import CMAKE_FILE

GRAMMARS = (".y", ".l")
"""Yacc and Lex files. A C file of the same name beside one is made from it."""
LANGUAGES = dict.fromkeys((".c", *GRAMMARS), "c")
UNITS = (".c", ".cc", ".cpp", ".cxx")
CODE = (*UNITS, ".h", ".hh", ".hpp")

TEST_FOLDER = r"(?i)(^|/)(unit[-_]?)?tests?/|^(testing|testsuite|regress|t)/"
TEST_FILE = r"(^|/)((unit)?tests?([-_][^/]*)?|[^/]*[-_.](unit)?tests?)\.c$"
RUNNER = r"^run[-_]?tests?([-_]\w+)?(\.sh)?$"
FRAMEWORK = r"(?i)(^|/)(unity|cmocka|[mc]unit|minunit|greatest|acutest|u?ctest|utest|clar|libtap)(/|(_\w+)?\.[ch]$)"
BUNDLED = r"(?i)(^|/)(deps|extern(al)?|subprojects|contrib|_?vendor(ed)?|(third|3rd)[-_]?party)/"
"""Other projects, whose tests are not this one's."""
_LISTS = rf"{CMAKE_FILE}|(^|/)(configure\.ac|Makefile\.am|meson\.build|meson[._]options(\.txt)?)$"
MAKEFILE = r"(^|/)((GNUm|[Mm])akefile(\.in)?|[^/]+\.mk)$"
BUILD_FILE = rf"{_LISTS}|{MAKEFILE}|(^|/)[^/]+\.am$"


def role(path: str) -> Role | None:
    """A Makefile is no manifest, since projects in every language have one."""
    if re.search(f"{TEST_FILE}|{RUNNER}", path):
        return Role.TEST
    if re.search(TEST_FOLDER, path):
        return Role.TEST if path.startswith(("regress/", "t/")) else None
    if re.match(r"(samples?|demos?|fuzz(ing)?)/", path) and path.endswith(".c"):
        return Role.OTHER
    return Role.MANIFEST if re.search(_LISTS, path) else None


def is_foreign(path: str) -> bool:
    return bool(re.search(BUNDLED, path) or re.search(FRAMEWORK, path))
