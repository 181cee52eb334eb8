"""A Maven build with generated code, a module that copies another's classes, and a module that only guards."""

import pytest

from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.rig import Change
from tests.ecosystems.test_java_conformance import PARENT, dependency, jupiter, module
from tests.support.history import History

pytestmark = pytest.mark.optional

NEEDS = (
    dependency("shelf", "core", "1.0", "compile"),
    dependency("org.junit.jupiter", "junit-jupiter-params", "5.10.2"),
)
COPY = """<build><plugins><plugin><artifactId>maven-resources-plugin</artifactId><executions><execution>
  <phase>test-compile</phase><goals><goal>copy-resources</goal></goals><configuration>
    <outputDirectory>${basedir}/target/classes</outputDirectory>
    <resources><resource><directory>../core/target/classes</directory></resource></resources>
  </configuration></execution></executions></plugin></plugins></build></project>"""
GENERATE = """<build><plugins><plugin>
  <groupId>org.codehaus.mojo</groupId><artifactId>templating-maven-plugin</artifactId><version>3.0.0</version>
  <executions><execution><goals><goal>filter-sources</goal></goals></execution></executions>
</plugin></plugins></build></project>"""
SOURCE, TEMPLATE = "core/src/main/java/shelf/Most.java", "core/src/main/java-templates/shelf/Made.java"
MOST = "package shelf;\npublic class Most {{ public static int near = {}, far = Made.FAR + {}; }}\n"
MADE = "package shelf;\nclass Made {{ static final int FAR = {}; }}\n"
NEAR, FAR = "shelf.NearTest#it", "shelf.DistantTest#it"


def change_in(tmp_path, more):
    base = {
        "pom.xml": PARENT.replace("</modules>", "<module>user</module></modules>"),
        "core/pom.xml": module("core").replace("</project>", GENERATE),
        "app/pom.xml": module("app", *NEEDS).replace("</project>", COPY),
        "user/pom.xml": module("user", *NEEDS),
        SOURCE: MOST.format(1, 0),
        TEMPLATE: MADE.format(5),
        "app/src/test/java/shelf/NearTest.java": jupiter("NearTest", ""),
        "user/src/test/java/shelf/DistantTest.java": jupiter(
            "DistantTest", "@Test void it() { assert Most.far == 5; }"
        ),
    }
    history = History(tmp_path / "project", "2025-04-10")
    history.commit("Start", base | more)
    near = jupiter("NearTest", "@Test void it() { assertEquals(2, Most.near); }")
    change = Change(history, {SOURCE: MOST.format(2, 0), "app/src/test/java/shelf/NearTest.java": near}, "java")
    change.plan = change.whole_plan
    return change


def test_w1_every_module_sees_the_patched_and_the_generated_code(rig, tmp_path):
    change = change_in(tmp_path, {})
    image = rig.build(change)
    right = rig.run(image, change, change.fix)
    assert right.outcomes == {NEAR: Outcome.PASSED, FAR: Outcome.PASSED}, right.output
    for damage in ({SOURCE: MOST.format(2, 1)}, {SOURCE: MOST.format(2, 0), TEMPLATE: MADE.format(6)}):
        wrong = rig.run(image, change, change.patch(damage))
        assert wrong.outcomes == {NEAR: Outcome.PASSED, FAR: Outcome.FAILED}, wrong.output


def test_a_module_that_does_not_build_keeps_the_task_and_is_not_claimed_as_its_guard(rig, tmp_path):
    change = change_in(tmp_path, {"user/src/main/java/shelf/Broken.java": "class Broken { Missing missing; }\n"})
    image = rig.build(change)
    wide = rig.run(image, change, change.fix)
    assert not wide.outcomes
    assert "only the modules that the change affects" in wide.output
    change.plan = change.ecosystem.plan(change.subject)
    run = rig.run(image, change, change.fix)
    assert run.outcomes == {NEAR: Outcome.PASSED}, run.output


def test_classes_of_one_name_in_two_modules_have_their_own_ids(rig, tmp_path):
    near, far = (f"{folder}/src/test/java/shelf/NearTest.java" for folder in ("app", "user"))
    change = change_in(tmp_path, {far: jupiter("NearTest", "@Test void it() { assertEquals(5, Most.far); }")})
    image, near, far = rig.build(change), f"{near}::{NEAR}", f"{far}::{NEAR}"
    before = rig.run(image, change)
    assert before.outcomes == {near: Outcome.FAILED, far: Outcome.PASSED, FAR: Outcome.PASSED}, before.output
    assert near in change.plan.touched
    subset = rig.run(image, change, change.fix, only=[near])
    assert subset.outcomes == {near: Outcome.PASSED}, subset.output
