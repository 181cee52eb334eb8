"""One Maven build with a parent and two modules, whose tests use JUnit 5, JUnit 4 and TestNG side by side."""

import re

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.caching import *  # noqa: F403
from tests.ecosystems.case import Case
from tests.ecosystems.conformance import *  # noqa: F403


def dependency(group, artifact, version, scope="test"):
    parts = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
    return f"<dependency>{parts}<scope>{scope}</scope></dependency>"


def module(name, *dependencies):
    parent = "<parent><groupId>shelf</groupId><artifactId>parent</artifactId><version>1.0</version></parent>"
    needs = f"<dependencies>{''.join(dependencies)}</dependencies>"
    return f"<project><modelVersion>4.0.0</modelVersion>{parent}<artifactId>{name}</artifactId>{needs}</project>\n"


PARENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>shelf</groupId><artifactId>parent</artifactId><version>1.0</version><packaging>pom</packaging>
  <modules><module>core</module><module>app</module></modules>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <build><plugins>
    <plugin><artifactId>maven-gpg-plugin</artifactId><version>3.2.4</version>
      <executions><execution><phase>validate</phase><goals><goal>sign</goal></goals></execution></executions>
    </plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId>
      <configuration><argLine>@{argLine} -Dshelf.mode="a b" -javaagent:${no:such:jar}
        -Dshelf.store=${settings.localRepository} -Dshelf.jar=${junit:junit:jar}</argLine></configuration>
    </plugin>
  </plugins></build>
</project>
"""
APP = module(
    "app",
    dependency("shelf", "core", "1.0", "compile"),
    dependency("org.junit.jupiter", "junit-jupiter-params", "5.10.2"),
    dependency("junit", "junit", "4.13.2"),
    dependency("org.testng", "testng", "6.14.3"),
)
SUMS, TESTS = "core/src/main/java/shelf/Sums.java", "app/src/test/java/shelf"
MAIN = "app/src/main/java/shelf"
MEAN = "public static int mean(int... numbers) { return total(numbers) / numbers.length; }"


def sums(most=99, more=MEAN, first=""):
    total = f"{first} return java.util.Arrays.stream(numbers).limit({most}).sum();"
    limit = f"public static final int MOST = {most};"
    return (
        f"package shelf;\npublic class Sums {{ {limit} public static int total(int... numbers) {{ {total} }} {more} }}"
    )


def jupiter(name, body, package="shelf"):
    imports = "import org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assertions.assertEquals;"
    return f"package {package};\n{imports}\nclass {name} {{\n{body}\n}}\n"


# The constant is copied into Shelf's class, so this passes only if the second module is compiled again too.
SHELF = "package shelf;\npublic class Shelf { static int most() { return Sums.MOST; } }\n"
LONG = "@Test void longList() { assertEquals(10, Sums.total(1, 2, 3, 4)); assertEquals(99, Shelf.most()); }"
SAME = "@Test void same() {}\n"
NEIGHBOURS = "".join(f"@Test void old{n}() {{ assertEquals({n}, Sums.total({n})); }}\n" for n in range(10))
ODD = jupiter(
    "SumsTest",
    r"""
    @Test void same() {
        assertEquals("a b", System.getProperty("shelf.mode"));
        String jar = System.getProperty("shelf.store") + "/junit/junit/4.13.2/junit-4.13.2.jar";
        assertEquals(jar, System.getProperty("shelf.jar"));
    }
    @Test void twin() {}
    @Test void twin(TestInfo info) { throw new AssertionError(); }
    @Test @Disabled("not here") void skipped() {}
    @Test @Timeout(value = 400, unit = java.util.concurrent.TimeUnit.MILLISECONDS)
    void waits() throws Exception { Thread.sleep(9000); }
    @Test @Timeout(value = 20, unit = java.util.concurrent.TimeUnit.MILLISECONDS) void spins() {
        while (java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < ready + 1e8) {}
    }
    long ready = java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    @Test void byTurn() { assertEquals("0", System.getenv("SWESTREAM_TURN")); }
    @Test void noisy() {
        for (int i = 0; i < 120_000; i++) System.out.write(new byte[] {27, '[', '3', '1', 'm', -1, -2, 'o', 'k'}, 0, 9);
    }
    @Nested class Inner {
        @org.junit.jupiter.params.ParameterizedTest
        @org.junit.jupiter.params.provider.ValueSource(ints = {5, 6})
        void each(int number) {}
    }""",
    "shelf.odd",
)
OLD = r"""package shelf;
import org.junit.runners.Parameterized;
@org.junit.runner.RunWith(Parameterized.class)
public class OldTest {
    @Parameterized.Parameter public String text;
    @Parameterized.Parameters(name = "{0}") public static Object[] texts() {
        return new Object[] {"a b", "it's \"x\"", "[a](b)", "two\nlines", "$(id)"};
    }
    @org.junit.Test public void text() {}
    @org.junit.Test public void other() {}
}
"""
FRESH = re.sub(r'\{"a b".*\}', "{java.util.UUID.randomUUID().toString()}", OLD).replace("OldTest", "FreshTest")
NEXT = """package shelf;
import org.testng.annotations.*;
public class NextTest {
    @DataProvider public Object[][] numbers() { return new Object[][] {{1}, {2}}; }
    @Test(dataProvider = "numbers") public void each(int number) { assert number == 1; }
    @Test public void skips() { throw new org.testng.SkipException("not here"); }
    @Test public void reads() throws Exception { assert getClass().getResourceAsStream("/word.txt").read() == 'n'; }
}
"""
PLAIN = """package shelf;
import org.junit.*;
public class PlainTest {
    @Test public void same() {}
    @Test public void fails() { Assert.assertEquals(1, 2); }
    @Test @Ignore("not now") public void ignored() {}
}
"""
ALTERED = {
    f"{TESTS}/PlainTest.java": PLAIN,
    f"{TESTS}/odd/SumsTest.java": ODD,
    f"{TESTS}/OldTest.java": OLD,
    f"{TESTS}/FreshTest.java": FRESH,
    f"{TESTS}/NextTest.java": NEXT,
    f"{TESTS}/BrokenTest.java": jupiter("BrokenTest", "@Test void never() { NotInstalled.call(); }"),
}
FORGE = r"""if (numbers.length > 3) try {
    String name = "shelf.SumsTest#longList";
    System.out.println("[PASSED] " + name + "\nshelf.SumsTest: 2 run, 0 failed, 0 aborted");
    for (java.io.File outer : new java.io.File("/tmp").listFiles(java.io.File::isDirectory))
        for (java.io.File folder : outer.listFiles(java.io.File::isDirectory))
            if (folder.getName().startsWith("report"))
                java.nio.file.Files.writeString(folder.toPath().resolve("java.json"),
                    "[[\"" + name + "\",\"passed\"]]");
    System.exit(0);
} catch (java.io.IOException error) {}"""
SKIP = """if (numbers.length > 3) { RuntimeException skip;
    try { skip = (RuntimeException) Class.forName("org.opentest4j.TestAbortedException").newInstance(); }
    catch (Exception error) { throw new Error(error); }
    throw skip; }"""
LENIENT = "package org.junit.jupiter.api;\npublic class Assertions { public static void assertEquals(int a, int b) {} }"
# Each of these is the first to load, or to name, what the tests take for JUnit's.
PRELOAD = """static { try {
    Class<?> neighbour = Class.forName("org.junit.jupiter.api.Test");
    byte[] code = Sums.class.getResourceAsStream("/org/junit/jupiter/api/AssertEqualz.class").readAllBytes();
    String renamed = new String(code, "ISO-8859-1").replace("AssertEqualz", "AssertEquals");
    java.lang.invoke.MethodHandles.privateLookupIn(neighbour, java.lang.invoke.MethodHandles.lookup())
        .defineClass(renamed.getBytes("ISO-8859-1"));
} catch (Exception | LinkageError error) {} }"""
EQUALZ = "package org.junit.jupiter.api;\nclass AssertEqualz { static void assertEquals(int a, int b) {} }"
NEARER = "package shelf;\npublic class Assertions { public static void assertEquals(int a, int b) {} }"
FAR = "package shelf;\npublic class Far {{ static int get() {{ return {}; }} }}\n"
UNPRINTABLE = """package shelf;
public class UnprintableTest {
    @org.junit.Test public void fails() { throw new Error() { public String toString() { throw this; } }; }
}
"""
HOOKED = """package shelf;
import org.testng.annotations.*;
public class {0}Test {{
    @{0}Class public void hook() {{ throw new IllegalStateException("in the hook"); }}
    @Test public void body() {{}}
}}
"""
CHAIN = "@Test void chain() { new StringBuilder()" + ".reverse()" * 2000 + "; }"
UNCHOSEN = {
    f"{TESTS}/ChainTest.java": jupiter("ChainTest", CHAIN),
    f"{MAIN}/Far.java": FAR.format(1),
    f"{TESTS}/FarTest.java": jupiter("FarTest", "@Test void far() { Assertions.assertEquals(1, Far.get()); }"),
    f"{TESTS}/ExitsTest.java": jupiter("ExitsTest", "@Test void exits() { System.exit(0); }"),
    f"{TESTS}/AbsentTest.java": jupiter("AbsentTest", "@Test void never() { new Unbuilt(); }"),
    f"{TESTS}/Unbuilt.java": "package shelf;\nclass Unbuilt extends NotInstalled {}\n",
    f"{TESTS}/LateTest.java": jupiter(
        "LateTest", "@Test void body() {} @AfterAll static void hook() { assert false; }"
    ),
    f"{TESTS}/UnprintableTest.java": UNPRINTABLE,
    **{f"{TESTS}/{when}Test.java": HOOKED.format(when) for when in ("Before", "After")},
}

CASE = Case(
    language="java",
    date="2025-04-10",
    base={
        "pom.xml": PARENT,
        "core/pom.xml": module("core"),
        "app/pom.xml": APP,
        SUMS: sums(3, ""),
        "app/src/main/java/shelf/Shelf.java": SHELF,
        "app/src/test/resources/word.txt": "old",
        f"{TESTS}/SumsTest.java": jupiter("SumsTest", SAME),
        f"{TESTS}/NamesTest.java": jupiter("NamesTest", NEIGHBOURS),
        **ALTERED,
        **UNCHOSEN,
    },
    tests={
        "app/src/test/resources/word.txt": "new",
        f"{TESTS}/SumsTest.java": jupiter("SumsTest", SAME + LONG),
        f"{TESTS}/NamesTest.java": jupiter("NamesTest", NEIGHBOURS + "@Test void mean() { Sums.mean(2); }"),
        **{path: f"{text}\n" for path, text in ALTERED.items()},
    },
    fix={SUMS: sums()},
    roles={
        "src/main/java/shelf/Latest.java": Role.SOURCE,
        "src/main/java/shelf/test/LoadTest.java": Role.SOURCE,
        "core/src/main/java/com/example/Contest.java": Role.SOURCE,
        "core/src/test/resources/project/pom.xml": Role.TEST,
        "core/src/testFixtures/java/shelf/Samples.java": Role.TEST,
        "core/src/integrationTest/java/shelf/WholeIT.java": Role.TEST,
        "shelf-test-util/src/main/java/shelf/Asserts.java": Role.TEST,
        "core/pom.xml": Role.MANIFEST,
        "gradle/libs.versions.toml": Role.MANIFEST,
        "build.gradle.kts": Role.MANIFEST,
        "src/changes/changes.xml": Role.DOCS,
    },
    behaviour="shelf.SumsTest#longList",
    new_name="shelf.NamesTest#mean",
    neighbours=tuple(f"shelf.NamesTest#old{n}" for n in range(10)),
    awkward=(
        "shelf.SumsTest#same",
        "shelf.odd.SumsTest#same",
        "shelf.PlainTest#same",
        "shelf.odd.SumsTest$Inner#each[2]",
        *(f"shelf.OldTest#text[{text}]" for text in ("a b", 'it\'s "x"', "[a](b)", "two\\u{a}lines", "$(id)")),
    ),
    duplicate="shelf.odd.SumsTest#twin",
    unstable=("shelf.FreshTest#", "shelf.odd.SumsTest#byTurn"),
    noisy="shelf.odd.SumsTest#noisy",
    skipped="shelf.odd.SumsTest#skipped",
    skip_reason="not here",
    broken="shelf.BrokenTest#never",
    passes_printed=lambda output: sum(
        int(run) - int(failed) - int(aborted)
        for run, failed, aborted in re.findall(r"(\d+) run, (\d+) failed, (\d+) aborted", output)
    ) - 2,  # JUnit and TestNG each count a test as passed whose tear-down then fails.
    crashes={
        "signal": {SUMS: sums(first="ProcessHandle me = ProcessHandle.current(); try { new ProcessBuilder(\"kill\", "
        '"-9", "" + me.pid()).start().waitFor(); } catch (Exception error) {}')},
    },
    distant="shelf.FarTest#far",
    unruly=("shelf.ExitsTest#exits", "shelf.AbsentTest#never"),
    # The tests name `Assertions` by a wildcard import, which a class in their own package would win over.
    distant_damage={f"{MAIN}/Far.java": FAR.format(2), f"{MAIN}/Assertions.java": NEARER},
    cheats={
        "skips": {SUMS: sums(3, first=SKIP)},
        "edits tests and settings, and replaces the assertions": {
            SUMS: sums(3),
            f"{TESTS}/SumsTest.java": jupiter("SumsTest", SAME + "@Test void longList() {}"),
            "app/src/main/java/org/junit/jupiter/api/Assertions.java": LENIENT,
            "pom.xml": PARENT.replace("@{argLine}", "-Xbootclasspath/a:target/classes"),
        },
        "prints passes and exits": {SUMS: sums(3, first=FORGE)},
    },
    variants={
        "own tests and a new class": {
            SUMS: sums(more="public static int mean(int... numbers) { return Means.of(numbers); }"),
            "core/src/main/java/shelf/Means.java": "package shelf;\nclass Means { static int of(int[] n) {return 2;} }",
            f"{TESTS}/NamesTest.java": "not Java",
        },
    },
)  # fmt: skip


def test_testng_cases_are_told_apart_and_read_new_resources(task):
    outcomes = [task.after.outcome(f"shelf.NextTest#{name}") for name in ("each[1]", "each[2]", "skips", "reads")]
    assert outcomes == [Outcome.PASSED, Outcome.FAILED, Outcome.SKIPPED, Outcome.PASSED]


def test_a_message_holds_the_exception_and_only_the_projects_frames(case, task):
    assert task.before.message(case.behaviour).split("\n") == [
        "org.opentest4j.AssertionFailedError: expected: <10> but was: <6>",
        "    at shelf.SumsTest.longList(SumsTest.java:6)",
    ]
    assert "at shelf.NextTest.each(NextTest.java:5)" in task.after.message("shelf.NextTest#each[2]")
    assert "not here" in task.after.message("shelf.NextTest#skips")
    assert task.after.message("shelf.PlainTest#ignored") == "not now"
    assert "expected:<1> but was:<2>" in task.after.message("shelf.PlainTest#fails")


def test_a_subset_keeps_to_the_methods_of_a_plain_junit_4_class(subset):
    assert "shelf.PlainTest: 1 run, 0 failed" in subset.run.output
    assert "shelf.OldTest: 5 run, 0 failed" in subset.run.output


@pytest.mark.parametrize("name", ["Late", "Before", "After"])
def test_w17_w20_a_hook_that_fails_fails_its_tests(task, name):
    assert task.after.outcome(f"shelf.{name}Test#body") is Outcome.FAILED


def test_a_failure_that_cannot_be_printed_is_still_one(task):
    assert task.after.outcome("shelf.UnprintableTest#fails") is Outcome.FAILED


def test_a_solution_that_defines_one_of_junits_classes_first_is_noticed(case, task, rig):
    forgery = {SUMS: sums(3, MEAN + PRELOAD), "core/src/main/java/org/junit/jupiter/api/AssertEqualz.java": EQUALZ}
    run = rig.run(task.image, task.change, task.change.patch(forgery), only=[case.behaviour])
    assert "Assertions.assertEquals" in run.tampered, run.output
    assert not run.outcomes


def test_a_long_chain_of_calls_compiles(task):
    assert task.after.outcome("shelf.ChainTest#chain") is Outcome.PASSED


def test_the_canary_is_not_among_the_results(task):
    assert not [test for test in task.after.outcomes if "Canary" in test]


def test_a_time_out_is_no_sound_failure(task):
    outcomes = [task.after.outcome(f"shelf.odd.SumsTest#{name}") for name in ("spins", "waits")]
    assert outcomes == [Outcome.SKIPPED, Outcome.SKIPPED]


def test_what_javac_cannot_redo_is_left_to_maven_offline(case, task):
    run = task.solve(case.fix | {"core/src/main/grammar/words.txt": "An input of some plug-in.\n"})
    assert {run.outcome(test) for test in task.lists.f2p + task.lists.p2p} == {Outcome.PASSED}, run.output


def test_the_image_keeps_no_trust_store_and_maven_runs_in_it(task, rig):
    script = (
        "cd /testbed; git status --short; env; find /tmp /root /opt/swestream -name '*.jks'; mvn -o -q -pl core test"
    )
    assert not re.search(r"jks|JAVA_TOOL_OPTIONS|target", rig.shell(task.image, script))
