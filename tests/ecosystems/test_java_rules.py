"""What the rules make of a Java repository, without building anything."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swestream_tui.ecosystems.java import ECOSYSTEM, syntax
from swestream_tui.ecosystems.protocol import Unsupported
from tests.ecosystems.rig import Change
from tests.support.history import History

SUMS, TESTS = "src/main/java/shelf/Sums.java", "src/test/java/shelf"
EDIT = {SUMS: "class Sums { int total; }"}
NEEDS = (
    "<dependencies><dependency><groupId>a</groupId><artifactId>b</artifactId><version>2</version>{}"
    "</dependency></dependencies>"
)


def pom(body="", version="1.0"):
    return f"<project><artifactId>shelf</artifactId><version>{version}</version>{body}</project>"


def junit(name, body="@Test void a() {}"):
    return {f"{TESTS}/{name}.java": f"package shelf;\nclass {name} {{ {body} }}"}


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


SOURCE = {SUMS: "class Sums {}", **junit("SumsTest")}


@pytest.fixture
def change(tmp_path_factory):
    def make(base, edit=EDIT, date="2024-04-10", source=SOURCE):
        history = History(tmp_path_factory.mktemp("history") / "project", date)
        history.commit("Start", source | base)
        return Change(history, edit, "java")

    return make


def level(name, value):
    return pom(f"<properties><maven.compiler.{name}>{value}</maven.compiler.{name}></properties>")


@pytest.mark.parametrize(
    ("files", "date", "toolchain"),
    [
        ({"pom.xml": pom()}, "2017-04-10", "openjdk=8 maven=3.3.9"),
        ({"pom.xml": pom()}, "2021-04-10", "openjdk=11 maven=3.6.3"),
        ({"pom.xml": pom()}, "2025-04-10", "openjdk=17 maven=3.9.9"),
        ({"pom.xml": level("source", "1.6")}, "2025-04-10", "openjdk=11 maven=3.9.9"),
        ({"pom.xml": level("release", 21)}, "2025-04-10", "openjdk=21 maven=3.9.9"),
        ({"pom.xml": pom("<profiles><release>21</release></profiles>")}, "2025-04-10", "openjdk=17 maven=3.9.9"),
        ({"pom.xml": pom(), ".travis.yml": "jdk:\n  - oraclejdk8\n"}, "2025-04-10", "openjdk=8 maven=3.9.9"),
        ({"build.gradle.kts": "JavaLanguageVersion.of(21)"}, "2025-04-10", "openjdk=21 gradle=8.11.1"),
        (
            {"build.gradle": "", "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=gradle-6.3-bin.zip"},
            "2025-04-10",
            "openjdk=11 gradle=6.8.2",
        ),
    ],
)
def test_the_toolchain_follows_the_evidence_and_the_date(change, files, date, toolchain):
    assert " ".join(change(files, date=date).recipes[0].toolchain[:2]) == toolchain


def test_a_build_is_found_in_a_subfolder(change):
    files = {"jvm/pom.xml": pom("<modules><module>core</module><module>other</module></modules>"), "setup.py": ""}
    files |= {"jvm/core/pom.xml": pom(), "jvm/other/pom.xml": pom(), **under("jvm/other", junit("OtherTest"))}
    made = change(files, under("jvm/core", EDIT), source=under("jvm/core", SOURCE))
    assert json.loads(made.recipes[0].install.files["job.json"]) == {
        "further": ["other"],
        "tool": "maven",
        "root": "jvm",
        "modules": ["core"],
    }
    assert made.plan.files == (f"jvm/core/{TESTS}/SumsTest.java",)


def test_only_a_class_whose_full_name_occurs_twice_is_told_by_its_file(change):
    files = {"pom.xml": pom("<modules><module>core</module><module>other</module></modules>")}
    files |= {"core/pom.xml": pom(), "other/pom.xml": pom(), **under("other", junit("SumsTest"))}
    files[f"other/{TESTS}/deep/NewTest.java"] = "package shelf.deep;\nclass NewTest { @Test void a() {} }"
    edit = under("core", EDIT | junit("SumsTest", "@Test void b() {}") | junit("NewTest"))
    made = change(files, edit, source=under("core", SOURCE))
    touched = {"shelf.NewTest#a", f"core/{TESTS}/SumsTest.java::shelf.SumsTest#b"}
    assert set(made.plan.touched) == set(made.whole_plan.touched) == touched


def test_with_no_build_file_the_reason_names_what_was_looked_for(change):
    made = change({})
    with pytest.raises(Unsupported, match=r"pom\.xml or build\.gradle"):
        _ = made.recipes
    assert ECOSYSTEM.new_dependencies(made.subject) == ()


def test_commits_share_a_layer_until_a_dependency_changes(change):
    def layer(text):
        return change({"pom.xml": text}).recipes[0].layers

    saved = '\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>\r\n' + pom("\r\n<!-- é --><name>S</name>", "1.1")
    assert layer(pom()) == layer(saved) != layer(pom(NEEDS.format("")))
    assert not [text for step in layer(pom()) for text in step.files.values() if "class Sums" in text]


@pytest.mark.parametrize(("scope", "named"), [("", ("a:b:2",)), ("<scope>test</scope>", ())])
def test_a_new_dependency_is_fetched_and_comes_with_the_tests(change, scope, named):
    merged = pom(NEEDS.format(scope))
    made = change({"pom.xml": pom()}, EDIT | {"pom.xml": merged})
    assert "<artifactId>b<" in made.recipes[0].layers[-1].files["builds/merged/pom.xml"]
    assert json.loads(made.plan.helpers["job.json"])["settings"] == {"pom.xml": merged}
    assert ECOSYSTEM.new_dependencies(made.subject) == named


def test_changed_helpers_and_data_choose_the_tests_that_use_them(change):
    base = {"pom.xml": pom(), **junit("FarTest"), **junit("ReadsTest", '@Test void a() { read("words.txt"); }')}
    base |= {f"{TESTS}/ChildTest.java": "class ChildTest extends Base {}"}
    edit = {f"{TESTS}/Base.java": "abstract class Base { @Test void a() {} }", "src/test/resources/words.txt": "a"}
    chosen = change(base, EDIT | edit).plan.files
    assert chosen == tuple(f"{TESTS}/{name}Test.java" for name in ("Child", "Reads", "Sums"))


@pytest.mark.parametrize(
    ("path", "guarded"),
    [
        ("pom.xml", True),
        (".mvn/extensions.xml", True),
        ("src/test/java/shelf/Helper.java", True),
        ("src/main/resources/junit-platform.properties", True),
        ("src/main/resources/META-INF/services/org.junit.jupiter.api.extension.Extension", True),
        ("src/main/resources/META-INF/services/javax.annotation.processing.Processor", True),
        ("src/main/resources/META-INF/services/shelf.Plugin", False),
        ("src/main/java/shelf/test/Load.java", False),
        ("src/main/resources/template/pom.xml", False),
        ("lib/junit-4.12.jar", True),
    ],
)
def test_tests_and_hooks_are_protected_and_source_is_not(change, path, guarded):
    assert any(re.search(pattern, path) for pattern in change({"pom.xml": pom()}).plan.protected) == guarded


def surefire(settings):
    plugin = f"<artifactId>maven-surefire-plugin</artifactId><configuration>{settings}</configuration>"
    return {"pom.xml": pom(f"<build><plugins><plugin>{plugin}</plugin></plugins></build>")}


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ("", ["FarTest", "SumsTest", "TestOld"]),
        ("<excludes><exclude>**/Far*.java</exclude></excludes>", ["SumsTest", "TestOld"]),
        ("<includes><include>shelf.*IT, *Spec</include></includes>", ["OldSpec", "SumsTest", "WholeIT"]),
    ],
)
def test_w1_the_suite_is_what_surefire_would_run(change, settings, names):
    made = change(surefire(settings) | junit("FarTest") | junit("TestOld") | junit("WholeIT") | junit("OldSpec"))
    assert ECOSYSTEM.suite(made.subject) == [f"{TESTS}/{name}.java" for name in names]
    assert made.plan.files == made.whole_plan.files[:1] == (f"{TESTS}/SumsTest.java",)


def test_w1_other_modules_are_built_for_the_guard_unless_only_a_profile_has_them(change):
    profile = "<profiles><profile><modules><module>rare</module></modules></profile></profiles>"
    base = {"pom.xml": pom(f"<modules><module>core</module><module>extras</module></modules>{profile}")}
    for name in ("extras", "rare"):
        base |= under(name, {"pom.xml": pom().replace("shelf", name), **junit("FarTest")})
    made = change(
        base, under("core", EDIT), source=under("core", {"pom.xml": pom().replace("shelf", "core"), **SOURCE})
    )
    suite = ECOSYSTEM.suite(made.subject)
    assert suite == [f"core/{TESTS}/SumsTest.java", *(f"{name}/{TESTS}/FarTest.java" for name in ("extras", "rare"))]
    assert made.whole_plan.files == tuple(suite[:2])
    assert json.loads(made.recipes[0].install.files["job.json"])["further"] == ["extras"]


def test_w1_of_too_many_modules_those_that_use_the_changed_one_are_built(change):
    names = [f"part{number}" for number in range(15)]
    base = {"settings.gradle": f"include 'core', {str(names)[1:-1]}", "part9/build.gradle": "api project(':part8')"}
    base |= {"part8/build.gradle": "implementation project(path: ':core')"}
    for name in names:
        base |= under(name, junit("FarTest"))
    made = change(base, under("core", EDIT), source=under("core", SOURCE))
    further = json.loads(made.recipes[0].install.files["job.json"])["further"]
    assert (len(further), further[-2:]) == (12, ["part8", "part9"])


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (surefire("<systemPropertiesFile>${basedir}/conf/a.properties</systemPropertiesFile>"), "conf/a.properties"),
        ({"pom.xml": pom("<testResource><directory>specs-data</directory></testResource>")}, "specs-data/a.json"),
        ({"settings.gradle": "includeBuild('conventions')"}, "conventions/src/main/java/Rules.java"),
    ],
)
def test_w16_what_the_build_files_name_is_protected(change, files, path):
    assert any(re.search(pattern, path) for pattern in change(files).plan.protected)


def test_changed_methods_are_found_in_nested_classes_and_by_their_annotations():
    old = """class A {
        Runnable field = new Runnable() { public void run() { /* } */ } };
        @Test void same() { String brace = "}"; Class<?> c = A.class; }
        @ValueSource(ints = {1}) void each(int n) throws Exception {}
        @Nested class B { @Test void inner() { one(); } }
    }"""
    new = old.replace("{1}", "{1, 2}").replace("one()", "two()").replace("same() {", "same()\n{ // Why.\n")
    assert syntax.changed_methods(old, new) == ["A#each", "A$B#inner"]


WORDS = st.lists(st.sampled_from(["a", "1.5f", '"// x"', "'\\''", "{", "}", "(", ")", "++", "+", ";", "class", "="]))
GAPS = st.sampled_from(["\n", "\r\n\t", " /* a\n b */ ", " // c\n"])
OPERANDS = [["a"], ["1.5f"], ['"// x"'], ["'\\''"], ["(", "a", "++", ")"], ["A", ".", "class"]]


@settings(derandomize=True, max_examples=60)
@given(WORDS, GAPS)
def test_a_change_to_broken_code_is_seen(words, gap):
    old = gap.join([*words, '"// x"'])
    assert not ECOSYSTEM.same_code(SUMS, old, gap.join([*words, '"// y"']))
    assert not ECOSYSTEM.same_code(SUMS, old, gap.join([old, "a"]))


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.sampled_from(OPERANDS)), GAPS)
def test_layout_and_comments_are_not_code(operands, gap):
    added = [word for operand in operands for word in ("+", *operand)]
    words = ["class", "A", "{", "void", "f", "(", ")", "{", "a", "=", "a", *added, ";", "}", "}"]
    assert syntax.tokens(gap.join(words)) == words
    assert syntax.changed_methods(" ".join(words), gap.join(words)) == []
    assert not ECOSYSTEM.same_code(SUMS, gap.join(words), gap.join([*words, "a"]))
