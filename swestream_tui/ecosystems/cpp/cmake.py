"""Reading CMake files. They are programs, so only their plainest commands are understood."""

import re

_TESTS = re.compile(r"(?i)(.*_)?(build_?|enable_?|with_?)?(unit_?)?test(s|ing)?(_enabled?)?")
_NOT_A_SWITCH = re.compile(r"(?i)(^|_)(disable|skip|no|without)_")
_SPECIAL = re.compile(r"(?i)cuda|fuzz|perf|bench|stress|slow|long|extra|integration|system|external|module|install")
_NEEDLESS = re.compile(
    r"(?i).*_(examples?|samples?|bench(marks?)?|docs?|documentation|coverage|(clang_?)?tidy|cppcheck|ccache|lto|ipo)"
)


class CMakeLists:
    def __init__(self, texts: list[str]) -> None:
        self.text = re.sub(r'("(?:\\.|[^"\\])*")|#[^\n]*', r"\1", "\n".join(texts))

    def _first_arguments(self, command: str) -> list[str]:
        return re.findall(rf"(?i)\b(?:{command})\s*\(\s*\"?([\w+-]+)(?=[\s\")])", self.text)

    def names(self) -> set[str]:
        """The project's own, in lower case."""
        return {name.lower() for name in self._first_arguments("project")}

    def packages(self) -> set[str]:
        return set(self._first_arguments("find_package"))

    def requires(self, package: str) -> bool:
        return bool(re.search(rf"(?i)find_package\s*\(\s*{re.escape(package)}\s[^)]*\bREQUIRED\b", self.text))

    def fetched(self) -> set[str]:
        return {name.lower() for name in self._first_arguments("FetchContent_Declare")}

    def options(self) -> list[str]:
        """Tests are switched on, and what only costs time or needs a tool is switched off."""
        names = {name for name in self._first_arguments(r"\w*option") if not _NOT_A_SWITCH.search(name)}
        values = {name: "OFF" for name in names if _NEEDLESS.fullmatch(name)}
        values |= {name: "ON" for name in names if _TESTS.fullmatch(name) and not _SPECIAL.search(name)}
        return [f"-D{name}={value}" for name, value in sorted({"BUILD_TESTING": "ON", **values}.items())]

    def switches_around(self, words: list[str]) -> list[str]:
        """The options that must be on for the lines with one of these words to be read."""
        around: list[str] = []
        found: set[str] = set()
        for command, arguments in re.findall(r"(\w+)\s*\(([^()]*(?:\([^()]*\)[^()]*)*)\)", self.text):
            if command.lower() == "if":
                around.append(arguments.strip())
            elif command.lower() in ("else", "elseif", "endif"):
                around[-1:] = [] if command.lower() == "endif" else [""]
            elif not set(words).isdisjoint(re.findall(r"[\w-]+", arguments)):
                found.update(around)
        options = found.intersection(self._first_arguments(r"\w*option"))
        return sorted(name for name in options if not re.search(r"(?i)valgrind|memcheck|sanitiz|coverage", name))

    def needs_cxx23(self) -> bool:
        return bool(re.search(r"cxx_std_2[36]|CXX_STANDARD\s+2[36]", self.text))

    def needs_cmake4(self) -> bool:
        return bool(re.search(r"(?i)cmake_minimum_required\s*\(\s*VERSION\s+4\.", self.text))

    def wants_catch3(self) -> bool:
        return bool(re.search(r"Catch2WithMain|find_package\s*\(\s*Catch2\s+3", self.text))
