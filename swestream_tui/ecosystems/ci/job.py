"""One job of a CI service, in a form that is the same for all of them."""

import re
import shlex
from dataclasses import dataclass, field

from swestream_tui.domain.service import VARIABLE_NAME

_MATRIX = re.compile(r"\$\{\{\s*matrix\.([\w.-]+)\s*\}\}")
_VARIABLE = re.compile(r"\$\{\{\s*env\.(\w+)\s*\}\}|\$\{(\w+)(?::?-([^{}]*))?\}|\$(\w+)|\{env:(\w+)(?::([^{}]*))?\}")
_SERVICE_PORT = re.compile(r"\$\{\{\s*job\.services\.[\w-]+\.ports\[\W?(\d+)\W?\]\s*\}\}")
_ASSIGNMENT = re.compile(f"{VARIABLE_NAME}=")
_PREFIXES = ("sudo", "-E", "env", "export", "time", "then", "do", "else", "travis_retry")
_TESTS = re.compile(
    r"(?<![\w=-])(?:(?:py\.?|unit|nose|run[-_]?|c|vi|nex)?tests?|tox|nox|jest|mocha|karma|make check"
    r"|mvnw?|gradlew?|[a-z]+-tests?)\b"
)
_INSTALLS = re.compile(r"^(?!\S*mvn).*\b(?:install|add|sync)\b")
_NO_TESTS = re.compile(
    r"echo|test|gh|mount|elif|\[+|if|cd|cp|mv|rm|ls|cat|mkdir|git|psql|mysql|create\w+|flake8|ruff|black|mypy|pylint"
)
_MOST_VALUES = 50
_LONGEST = 2000


@dataclass(frozen=True)
class Container:
    """A program that runs beside a job's commands."""

    name: str
    image: str
    env: dict[str, str] = field(default_factory=dict)
    ports: tuple[str, ...] = ()
    """As Docker writes them, such as `5433:5432`."""
    command: str = ""


@dataclass
class Job:
    scripts: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    """Values may still refer to the matrix or to each other. `expand` resolves that."""
    matrix: dict[str, list[str]] = field(default_factory=dict)
    containers: list[Container] = field(default_factory=list)

    def expand(self, text: str) -> list[str]:
        """What a text comes to, once for each value of the matrix. It is left out where only CI itself could tell."""
        found = [_SERVICE_PORT.sub(r"\1", _VARIABLE.sub(self._variable, text[:_LONGEST])[:_LONGEST])]
        for key in dict.fromkeys(_MATRIX.findall(found[0])):
            reference = re.compile(rf"\$\{{\{{\s*matrix\.{re.escape(key)}\s*\}}\}}")
            filled = (
                value.join(reference.split(each)) for each in found for value in self.matrix.get(key, ())[:_MOST_VALUES]
            )
            found = [each for each in filled if len(each) < _LONGEST][:_MOST_VALUES]
        return [each for each in dict.fromkeys(found) if each.isprintable() and not re.search(r"[$`]|\{\w+[:}]", each)]

    def _variable(self, found: re.Match[str]) -> str:
        name = found[1] or found[2] or found[4] or found[5]
        default = next((each for each in (found[3], found[6]) if each is not None), found[0])
        value = self.env.get(name, found[0])
        return default if found[0] in value else value

    def commands(self) -> list[list[str]]:
        """The words of each simple command, without `sudo` and the variables that are set before it."""
        return [words for _, words in self._statements() if words]

    def variables(self) -> dict[str, list[str]]:
        """The values that each variable takes, with those that the scripts set."""
        env = self.env | {name: value for given, _ in self._statements() for name, value in given.items()}
        return {name: self.expand(value) for name, value in env.items() if re.fullmatch(VARIABLE_NAME, name)}

    def test_commands(self) -> list[str]:
        lines = (" ".join(words) for words in self.commands() if not _NO_TESTS.fullmatch(words[0]))
        return [line for line in lines if _TESTS.search(line) and not _INSTALLS.search(line)]

    def _statements(self) -> list[tuple[dict[str, str], list[str]]]:
        found = []
        for line in "\n".join(self.scripts).replace("\\\n", " ").split("\n"):
            for words in _simple_commands(line[:_LONGEST]):
                given = {}
                if words[0] == "echo" and words[-1].strip("${}") == "GITHUB_ENV":
                    words = [word for word in words[1:2] if _ASSIGNMENT.match(word)]
                while words and (words[0] in _PREFIXES or _ASSIGNMENT.match(words[0])):
                    name, mark, value = words.pop(0).partition("=")
                    if mark:
                        given[name] = value
                found.append((given, words))
        return found


def _simple_commands(line: str) -> list[list[str]]:
    tight = re.sub(r"\$\{\{(.*?)\}\}", lambda found: "${{" + "".join(found[1].split()) + "}}", line)
    lexer = shlex.shlex(tight, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";&|"):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:  # A quotation goes on in the next line.
        pass
    return [words for words in commands if words]
