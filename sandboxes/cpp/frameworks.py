"""How each test framework is told what to run, and how its XML report is read."""

import re
from collections import namedtuple
from xml.etree.ElementTree import fromstring

Case = namedtuple("Case", "key name file outcome message seconds", defaults=["", "", 0])
"""`key` is what the framework's own filter knows the case by."""
EXCUSED = "The case is marked as allowed or expected to fail."


def parse(report):
    """Frameworks copy a test's bytes into their reports, whether or not XML allows them."""
    return fromstring(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", report.decode(errors="replace")))


def escaped(text, special):
    return re.sub(f"([{re.escape(special)}])", r"\\\1", text)


def words(element):
    return " ".join("".join(element.itertext()).split())


def explain(test):
    """Each failed assertion and exception of a doctest or Catch2 case, whose reports share their form."""
    lines = []
    for part in test.iter():
        place = f"{part.get('filename')}:{part.get('line')}: " if part.get("filename") else ""
        if part.tag == "Expression" and part.get("success") == "false":
            texts = {child.tag: words(child) for child in part if child.tag != "Exception"}
            lines.append(f"{place}{part.get('type')}( {texts.pop('Original', '')} ) failed")
            lines += [f"  {'values' if tag == 'Expanded' else tag}: {text}" for tag, text in texts.items()]
        elif part.tag in ("Exception", "FatalErrorCondition", "Failure", "Message", "Skip"):
            lines.append(f"{place}{part.tag}: {words(part)}")
    return "\n".join(lines)


def announce(case):
    """These frameworks print nothing while they write a report, so the log would not show why a case failed."""
    if case.outcome == "failed":
        print(f"Failure in {case.name}: {' '.join(case.message.split())[:600]}")
    return case


def with_failed_hooks(cases, printed):
    """Fails the cases of each GoogleTest suite whose hook failed, which older releases say only on the console."""
    suites = re.findall(r"(?m)^\[  FAILED  \] (\S+): SetUpTestSuite or TearDownTestSuite$", printed)
    for case in cases:
        suite, _, name = case.key.partition(".")
        if suite in suites and case.outcome != "failed" and not name.startswith("DISABLED_"):
            case = case._replace(outcome="failed", message="SetUpTestSuite or TearDownTestSuite failed.")
        yield case


def seconds_in(element, attribute):
    found = re.fullmatch(r"\d+\.?\d*(e[-+]?\d+)?", "" if element is None else element.get(attribute, ""))
    return float(found[0]) if found else 0


class GoogleTest:
    mark = rb"MakeAndRegisterTestInfo|--gtest_"
    listing = ("--gtest_list_tests",)
    canaries = ("--gtest_also_run_disabled_tests", "--gtest_filter=SwestreamCanary.*")

    def reporting(self, report):
        return [f"--gtest_output=xml:{report}"]

    def choosing(self, only=(), without=()):
        return [f"--gtest_filter={':'.join(only) or '*'}-{':'.join(without)}"] if only or without else []

    def listed(self, text):
        suite = ""
        for line in text.splitlines():
            if found := re.match(r"([\w/]+)\.(\s|$)", line):
                suite = found[1]
            elif suite and (found := re.match(r"  ([\w/]+)", line)):
                yield self._case(suite, found[1], "")

    def read(self, report):
        # Newer releases add a case without a name for a hook that failed.
        for test in (test for test in parse(report).iter("testcase") if test.get("name")):
            outcome = "passed" if test.get("status") == "run" else "skipped"
            outcome = "skipped" if test.get("result") in ("skipped", "suppressed") else outcome
            outcome = "failed" if test.find("failure") is not None else outcome
            notes = (note.text or note.get("message", "") for note in test if note.tag in ("failure", "skipped"))
            case = self._case(test.get("classname"), test.get("name"), test.get("file", ""))
            yield case._replace(outcome=outcome, message="\n".join(notes), seconds=seconds_in(test, "time"))

    def _case(self, suite, name, file):
        """`Prefix/Suite.Name/3` and `Prefix/Suite/3.Name` both become `Suite.Name[Prefix/3]`."""
        suites, (test, *values) = suite.split("/"), name.split("/")
        at = 1 if len(suites) == 3 or (values and len(suites) == 2) else 0
        case = "/".join(suites[:at] + suites[at + 1 :] + values)
        return Case(f"{suite}.{name}", f"{suites[at]}.{test}" + (case and f"[{case}]"), file)


class Doctest:
    mark = rb"7doctest6detail|\[doctest\]"
    listing = ("--list-test-cases", "--reporters=xml")
    canaries = ("--no-skip", "--test-case=SwestreamCanary*")

    def reporting(self, report):
        return ["--reporters=xml", f"--out={report}", "--case-sensitive=true", "--duration=true"]

    def choosing(self, only=(), without=()):
        chosen = [f"--test-case={','.join(escaped(key, ',') for key in only)}"] if only else []
        chosen += [f"--test-case-exclude={','.join(escaped(key, ',') for key in without)}"] if without else []
        return chosen

    def listed(self, text):
        return map(self._case, parse(text[text.find("<?xml") :].encode()).iter("TestCase"))

    def read(self, report):
        root = parse(report)
        for test in root.iter("TestCase"):
            results = test.findall(".//OverallResultsAsserts")
            case = self._case(test)._replace(seconds=sum(seconds_in(one, "duration") for one in results))
            failed = any(one.get("failures") != "0" or one.get("test_case_success") == "false" for one in results)
            if not results or "true" in (test.get("skipped"), test.get("may_fail"), test.get("should_fail")):
                yield case._replace(outcome="skipped", message=EXCUSED if results else "")
            elif failed or test.find(".//Exception") is not None:
                yield announce(case._replace(outcome="failed", message=explain(test)))
            else:
                yield case._replace(outcome="passed")
        for totals in root.iter("OverallResultsTestCases"):
            print(f"\ndoctest: {totals.get('successes')} passed, {totals.get('failures')} failed")

    def _case(self, test):
        return Case(test.get("name"), test.get("name").strip(), test.get("filename", ""))


class Catch2:
    mark = rb"5Catch7AutoReg|CATCH_CONFIG"
    listing = ("--list-tests", "--reporter=xml")
    canaries = ("SwestreamCanary*",)

    def reporting(self, report):
        return ["--reporter=xml", f"--out={report}", "--order=decl", "--durations=yes"]

    def choosing(self, only=(), without=()):
        def quoted(key):
            return '"' + escaped(key, ',[]"\\*~') + '"'

        # Hidden cases stay out unless one is asked for.
        return [",".join(map(quoted, only)) if only else "".join(f"~{quoted(key)}" for key in without) + "~[.]"]

    def listed(self, text):
        if "<?xml" in text:
            tests = parse(text[text.find("<?xml") :].encode()).iter("TestCase")
            return [Case(test.findtext("Name"), test.findtext("Name"), test.findtext(".//File")) for test in tests]
        # Version 2 lists only as text, with a long name folded onto lines that are indented by four.
        names = (" ".join(name.split()) for name in re.findall(r"(?m)^  (\S.*(?:\n    \S.*)*)", text))
        return [Case(name, name, "") for name in names]

    def read(self, report):
        root = parse(report)
        for test in root.iter("TestCase"):
            result = test.find("OverallResult")
            excused = re.search(r"\[!(mayfail|shouldfail)\]", test.get("tags", ""))
            outcome = "passed" if result.get("success") == "true" else "failed"
            if excused or (outcome == "passed" and result.get("skips", "0") != "0"):
                outcome = "skipped"
            name, message = test.get("name"), EXCUSED if excused else explain(test)
            seconds = seconds_in(result, "durationInSeconds")
            yield announce(Case(name, name, test.get("filename", ""), outcome, message, seconds))
        for totals in root.iter("OverallResultsCases"):
            print(f"\nCatch2: {totals.get('successes')} passed, {totals.get('failures')} failed")


FRAMEWORKS = (GoogleTest(), Doctest(), Catch2())
