"""CMake and Meson, which both build with Ninja."""

import json
import os
import re

import build
from build import FOLDER, ROOT
from entry import SKIP_STATUS, Entry


class _Ninja:
    everything = ("all",)

    def __init__(self, options):
        self.options = options

    def build_product(self):
        return self._ninja(["all"])

    def build_tests(self, sources, has_scripts):
        objects = self._users([name for source in sources for name in (source, os.path.relpath(source, FOLDER))])
        programs = self._users([name for name in objects if name.endswith(".o")])
        programs = [name for name in programs if "/cmake_object_order" not in f"/{name}"]
        if targets := [*programs, *(self.everything if has_scripts else ())]:
            self._ninja(targets)

    def _ninja(self, targets):
        return build.run(["ninja", "-k", "0", "-j", os.environ["CPUS"], *targets], FOLDER)

    def _users(self, names):
        """What is made from these files."""
        answers = (build.ask(["ninja", "-t", "query", name], FOLDER).partition("  outputs:\n")[2] for name in names)
        return sorted({line.strip() for answer in answers for line in re.findall(r"(?m)^    \S.*", answer)})


class CMake(_Ninja):
    def configure(self):
        fixed = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_UNITY_BUILD=OFF", "-DCMAKE_POLICY_VERSION_MINIMUM=3.5"]
        fixed += ["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"] if build.KEPT.exists() else []
        return build.run(["cmake", "-S", ROOT, "-B", FOLDER, "-G", "Ninja", *fixed, *self.options], building=False)

    def entries(self):
        """CTest gives a test's command only once its program is built."""
        listing = json.loads(build.ask(["ctest", "--show-only=json-v1"], FOLDER) or "{}")
        for test in (test for test in listing.get("tests", ()) if "command" in test):
            given = {each["name"]: each["value"] for each in test.get("properties", ())}
            yield Entry(
                test["name"],
                test["command"],
                given.get("WORKING_DIRECTORY", str(FOLDER)),
                dict(setting.partition("=")[::2] for setting in given.get("ENVIRONMENT", ())),
                excused=bool(given.get("WILL_FAIL") or given.get("DISABLED")),
                skip_status=given.get("SKIP_RETURN_CODE", SKIP_STATUS),
                must_print=given.get("PASS_REGULAR_EXPRESSION", []),
                must_not_print=given.get("FAIL_REGULAR_EXPRESSION", []),
            )


class Meson(_Ninja):
    everything = ("all", "meson-test-prereq")

    def configure(self):
        if (FOLDER / "build.ninja").exists():
            return build.run(["ninja", "build.ninja"], FOLDER, building=False)
        return build.run(["meson", "setup", "--buildtype=debug", *self.options, FOLDER], building=False)

    def entries(self):
        for test in json.loads((FOLDER / "meson-info/intro-tests.json").read_text()):
            yield Entry(test["name"], test["cmd"], test["workdir"] or str(FOLDER), test["env"])
