"""A Gradle build of two modules. Gradle and a second JDK take minutes to install and start."""

import pytest

from swestream_tui.domain.listing import derive
from swestream_tui.domain.outcome import Pair
from swestream_tui.sandbox.images import BuildFailed
from tests.ecosystems.rig import Change
from tests.support.history import History

BUILD = """\
subprojects {
    apply plugin: 'java'
    apply plugin: 'checkstyle'
    repositories { mavenCentral() }
    tasks.withType(JavaCompile) { options.compilerArgs << '-Werror' }
}
"""
APP = """\
dependencies {
    implementation project(':core')
    testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
}
test {
    useJUnitPlatform()
    systemProperty 'shelf.mode', 'a b'
}
"""
TEST = """\
package shelf;
import org.junit.jupiter.api.*;
class MostTest {{
    @Test void settings() {{ Assertions.assertEquals("a b", System.getProperty("shelf.mode")); }}
    {}
}}
"""
MOST = "package shelf;\npublic class Most {{ public static int get() {{ return {}; }} }}\n"


@pytest.mark.optional
def test_a_gradle_build_is_replayed_and_can_run_again_offline(rig, tmp_path):
    source, test = "core/src/main/java/shelf/Most.java", "app/src/test/java/shelf/MostTest.java"
    history = History(tmp_path / "project", "2025-04-10")
    builds = {"settings.gradle": "include 'core', 'app'\n", "build.gradle": BUILD, "app/build.gradle": APP}
    history.commit("Start", builds | {source: MOST.format(3), test: TEST.format("")})
    fix = {source: MOST.format(9)}
    change = Change(history, fix | {test: TEST.format("@Test void nine() { assert Most.get() == 9; }")}, "java")
    image = rig.build(change)
    before, after = rig.run(image, change), rig.run(image, change, change.fix)
    lists = derive(change.plan, [Pair(before, after)], None)
    assert (lists.f2p, lists.p2p) == (("shelf.MostTest#nine",), ("shelf.MostTest#settings",)), after.output
    assert "BUILD SUCCESSFUL" not in after.output
    whole = rig.run(image, change, change.patch(fix | {"core/src/main/grammar/words.txt": "For some plug-in.\n"}))
    assert "BUILD SUCCESSFUL" in whole.output
    assert whole.outcomes == after.outcomes, whole.output


@pytest.mark.optional
def test_a_plug_in_that_cannot_be_had_is_named(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADLE_PLUGIN_PORTAL", "file:///empty")
    history = History(tmp_path / "project", "2025-04-10")
    build = "plugins {\n    id 'java'\n    id 'test.shelf.absent' version '1.0'\n}\n"
    source, test = "src/main/java/shelf/Most.java", "src/test/java/shelf/MostTest.java"
    history.commit("Start", {"build.gradle": build, source: MOST.format(3), test: TEST.format("")})
    with pytest.raises(BuildFailed, match=r"test\.shelf\.absent 1\.0 is not on Maven Central.*GRADLE_PLUGIN_PORTAL"):
        rig.build(Change(history, {source: MOST.format(9)}, "java"))
