import subprocess

from swestream_tui.sources.git import Git
from swestream_tui.sources.testbed import pack_testbed


def test_p18_the_harness_can_decode_a_latin_1_diff_and_a_solvers_own_diff_still_applies(history, tmp_path):
    name = "src/ol\u00e1 [1].properties"
    commit = history.commit("Start", {name: b"caf\xe9=1\n", "plain.txt": "caf\u00e9\n"})
    (testbed := tmp_path / "testbed").mkdir()
    subprocess.run(["tar", "-x"], input=pack_testbed(Git(history.path), commit), cwd=testbed, check=True)
    (git := Git(testbed)).run("reset", "--hard")
    (testbed / name).write_bytes(b"caf\xe9=2\n")
    (testbed / "plain.txt").write_text("th\u00e9\n")
    logged = git.run("-c", "core.fileMode=false", "diff").decode()
    assert "+caf\u00e9=2" in logged and "+th\u00e9" in logged
    Git(history.path).run("apply", stdin=git.run("diff"))
    assert (history.path / name).read_bytes() == b"caf\xe9=2\n"
