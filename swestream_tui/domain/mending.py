"""The edit to swestream.toml that a piece of advice asks for, as a start for a person to finish."""

import json
import re
from collections.abc import Mapping

_SETUPS = (
    (r"the Python module ([\w-]+) is missing", "pip install {}"),
    (r"the package ([\w@/.-]+) is missing", "npm install --no-save {}"),
    (r"the program ([\w.+-]+) is missing", "apt-get update && apt-get install -y {}"),
    (r"the (?:header|library) (?:lib)?([\w+-]+)\S* is missing", "apt-get update && apt-get install -y lib{}-dev"),
)
"""Each guesses that a package has the name of what is missing."""
_SCRIPT_IN_A_SKIP = r"^the tests skip: .*?(\w[\w./-]*\.(sh|py))\b"


def with_recipe(text: str, repo: str, cause: str) -> tuple[str, int]:
    """The settings with a recipe for the repository that adds to those of the rules, and the line to look at."""
    header = f"[recipes.{json.dumps(repo, ensure_ascii=False)}]"
    if header in text:
        return text, _line_of(text, header) + 1
    guesses = (command.format(found[1]) for sign, command in _SETUPS if (found := re.search(sign, cause)))
    guess = next(guesses, "")
    script = re.search(_SCRIPT_IN_A_SKIP, cause)
    maker = script and f"{'bash' if script[2] == 'sh' else 'python'} {script[1]}"
    rows = [
        header,
        "# The rules still build the image. `setup` is Bash that then runs in /testbed, with a network.",
        *(["# The package's name is a guess from the error. Check it before you save."] if guess else []),
        f"setup = '''\n{guess}\n'''",
        "# `runner.before` is Bash that runs offline before each run of the tests, to make generated files again.",
        f'runner.before = "{maker}"' if maker else '# runner.before = "make translations"',
        '# toolchain = ["python=3.9"]          # conda-forge packages to add, or to use instead',
        '# services = [{ kind = "redis" }]     # or postgresql, mysql, browser',
    ]
    new = _appended(text, "\n".join(rows))
    return new, new.count("\n", 0, new.rindex("setup = '''")) + 2


def with_settings(text: str, section: str, values: Mapping[str, object]) -> tuple[str, int]:
    """The settings with these values in a section, and the line of the first."""
    header = rf"(?m)^\[{re.escape(section)}\][^\n]*\n?"
    text = text if re.search(header, text) else _appended(text, f"[{section}]")
    found = re.search(header, text)
    assert found
    body, *rest = re.split(r"(?m)^(?=\[)", text[found.end() :], maxsplit=1)
    for name in values:
        body = re.sub(rf"(?m)^{re.escape(name)}\s*=.*\n?", "", body)
    rows = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
    start = text[: found.end()].removesuffix("\n") + "\n"
    return start + rows + body + "".join(rest), start.count("\n") + 1


def _appended(text: str, part: str) -> str:
    return f"{text.rstrip()}\n\n{part}\n".lstrip()


def _line_of(text: str, part: str) -> int:
    return text.count("\n", 0, text.index(part)) + 1
