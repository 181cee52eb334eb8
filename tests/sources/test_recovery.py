"""Odd histories, moved clones and outages, after which intake goes on."""

from swestream_tui.domain.verdict import Reason
from swestream_tui.sources import rules
from tests.sources.rig import fix


async def test_y6_a_commit_dated_in_year_56411_is_named_and_the_rest_go_on(project, rig):
    project.commit("Add a", fix("a"))
    text = project.git("cat-file", "commit", project.commit("Add b", fix("b")))
    stamp = text.split("\ncommitter ")[1].split()[2]
    late = project.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text.replace(stamp, "1718000000000"))
    project.git("reset", "-q", late)
    project.commit("Add c", fix("c"))

    await rig.read(project.path)

    assert await rig.kept() == ["Add c", "Add a"]
    assert await rig.said(f"Left out {late[:10]} of local/project: its date")


async def test_y6_a_change_whose_reading_raises_is_named_and_taken_up_later(project, rig, monkeypatch):
    def by_lines(edits, settings):
        if any(edit.path == "calc/b.py" for edit in edits):
            raise RecursionError("too deep")

    commits = [project.commit(f"Add {name}", fix(name)) for name in "abc"]
    with monkeypatch.context() as patch:
        patch.setattr(rules, "by_lines", by_lines)
        await rig.read(project.path)

    assert await rig.kept() == ["Add c", "Add a"]
    assert await rig.said(f"Left out {commits[1][:10]} of local/project: reading it failed (RecursionError")
    assert "Add b" in await rig.read(project.path)


async def test_u11_a_fork_beside_its_origin_gives_only_its_own_changes(project, rig, tmp_path):
    project.commit("Add a", fix("a"))
    original = (await rig.read(project.path))["Add a"]
    project.commit("Add b", fix("b"))
    project.git("clone", "-q", ".", str(tmp_path / "fork"))

    copy = (await rig.read(tmp_path / "fork"))["Add a"]

    assert await rig.kept() == ["Add a", "Add b"]
    assert (copy.repo, copy.code, copy.reason) == ("local/fork", Reason.DUPLICATE, f"the same fix as {original.id}")
