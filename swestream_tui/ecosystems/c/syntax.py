"""Finding the functions of a C test file, and those among them that are cases."""

import re
from collections import Counter
from collections.abc import Collection

from swestream_tui.ecosystems.cpp.syntax import closing_brackets, code_tokens

MAIN = re.compile(r"(?m)^[\w \t]*\bmain\s*\(")
_DEFINES_CASE = re.compile(r"\w*TEST\w*")
_REGISTERS = re.compile(r"(?i)\w*(run_?test\w*|test_?run|add_test\w*)|run|test")
_LIKE_A_CASE = re.compile(r"(?i)test|should")
_LIKE_A_HOOK = re.compile(r"(?i)(^|_)(set_?up|tear_?down|init|clean(up)?|reset|begin|end|summary|report)(_tests?)?$")


def functions(text: str) -> dict[str, list[str]]:
    """The tokens of each function's body. `START_TEST(name) {...}` defines `name`."""
    words = [word for word in code_tokens(re.sub(r"(?m)^[ \t]*#(\\\r?\n|.)*", "", text)) if word != "\n"]
    closing, found, place = closing_brackets(words), {}, 1
    while place < len(words):
        body = closing[place] + 1 if words[place] == "(" else len(words)
        if words[body : body + 1] == ["{"]:
            is_macro = _DEFINES_CASE.fullmatch(words[place - 1]) and body == place + 3
            found[words[place + 1 if is_macro else place - 1]] = words[body : closing[body]]
            place = closing[body]
        place += 1
    return found


def registered(body: list[str], defined: Collection[str]) -> list[str]:
    """The functions that a body runs as cases: each by one statement such as `RUN_TEST(name);` or `test_name();`."""
    names = []
    for callee, arguments in re.findall(r"(?<=[;{}] )(\w+) \( ((?:\w+ , )?\w+ |)\) ;", " ".join(body)):
        if arguments and _REGISTERS.fullmatch(callee):
            names.append(arguments.split()[-1])
        elif not arguments and _LIKE_A_CASE.search(callee) and not _LIKE_A_HOOK.search(callee):
            names.append(callee)
    return [name for name, times in Counter(names).items() if times == 1 and name in defined]
