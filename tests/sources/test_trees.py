"""Splitting a change, and the trees that it is made from."""

import io
import shutil
import subprocess
import tarfile

import pytest

from swestream_tui.domain.change import Role
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier
from swestream_tui.ecosystems.roles import role_of
from swestream_tui.sources.mirror import Incomplete
from swestream_tui.store import candidates
from tests.sources import oddities
from tests.sources.rig import fix

LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
ROLES = {
    Role.SOURCE: ["pkg/latest.py", "pkg/attest/x.py", "pkg/testing/helpers.py", "pkg/fixtures/load.py", "contest.go"],
    Role.TEST: [
        *("tests/test_a.py", "pkg/test_a.py", "pkg/a_test.py", "conftest.py", "tests/README.md", "testing/a.py"),
        *("pkg/testdata/in.txt", "pkg/testdata/setup.py", "tests/fixtures/pyproject.toml", "fixtures/a.json"),
        *("src/__snapshots__/a.js.snap", "pkg/out.golden", "src/parse.spec.ts", "parse_test.go"),
    ],
    Role.DOCS: ["README.md", "docs/conf.py", "CHANGES", "changelog.d/12.bugfix"],
    Role.GENERATED: ["pkg/_vendor/six.py", "pkg/a_pb2.py"],
    Role.MANIFEST: ["pyproject.toml", "setup.py"],
}


@pytest.mark.parametrize("role", ROLES)
def test_roles_go_by_whole_parts_of_a_path(role):
    assert {path: role_of(path) for path in ROLES[role]} == dict.fromkeys(ROLES[role], role)


def unpack(rig, candidate, folder):
    """The task's /testbed. Returns a function that runs git in it."""
    with tarfile.open(fileobj=io.BytesIO(rig.mirror(candidate).testbed(candidate.base_commit))) as archive:
        archive.extractall(folder, filter="data")

    def git(*args):
        return subprocess.run(["git", "-C", folder, *args], capture_output=True, text=True)

    assert git("reset", "--hard").returncode == 0
    return git


async def test_odd_files_give_the_merged_tree_after_storage(project, rig, db, monkeypatch, tmp_path):
    base = project.commit("Before", oddities.BEFORE)
    oddities.write_odd_change(project)
    merge = project.commit("Odd")
    (tmp_path / "gitconfig").write_text("[diff]\nnoprefix = true\n[color]\nui = always\n[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    candidate = (await rig.read(project.path))["Odd"]
    async with db.transaction() as tx:
        await candidates.save_dossier(tx, candidate.id, Dossier(change=rig.change(candidate)))
    change = (await candidates.dossier(db, candidate.id)).change

    assert candidate.code == ""
    assert oddities.tree_after(project, base, change.test_patch, change.fix) == project.git("rev-parse", f"{merge}:")
    assert change.paths(Role.TEST) == ["tests/data/blob.bin", 'tests/data/ré "sumé".txt']


async def test_the_testbed_has_export_ignored_files_and_ancestor_tags_but_not_the_fix(project, rig, tmp_path):
    project.git("tag", "-am", "One", "v1.0")
    project.commit("Hide the tests from archives", {".gitattributes": "tests export-ignore\n"})
    project.git("update-ref", "refs/tags/--upload-pack=x", "HEAD")
    base = project.land("squash", "Add a", [fix("a", 41), fix("a", 42)], 1)
    secrets = project.git("rev-list", "--objects", "--no-object-names", "main", "topic", f"^{base}").split()
    project.git("tag", "-am", "Two", "v2.0")
    project.git("update-ref", "refs/pull/1/head", "topic")
    project.git("update-ref", "ORIG_HEAD", "main")
    project.git("gc", "-q")

    git = unpack(rig, (await rig.read(project.path))["Add a"], tmp_path / "testbed")

    assert (tmp_path / "testbed/tests/test_calc.py").exists()
    assert len(secrets) > 10
    assert [name for name in secrets if git("cat-file", "-e", name).returncode == 0] == []
    assert git("rev-parse", "HEAD").stdout.strip() == base
    assert git("describe").stdout.startswith("v1.0-1-")
    assert git("tag").stdout.split() == ["--upload-pack=x", "v1.0"]
    assert git("remote").stdout == git("fsck", "--unreachable").stdout == ""


async def test_a_submodule_or_an_lfs_pointer_in_a_change_is_named(project, rig):
    project.commit("Add data", fix("a") | {"tests/big.bin": LFS_POINTER})
    project.write(fix("b"))
    project.git("add", "-A")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},libs/inner")
    project.git("commit", "-qm", "Add a submodule")

    found = await rig.read(project.path)

    assert found["Add data"].code == found["Add a submodule"].code == Reason.INCOMPLETE_TREE
    assert "tests/big.bin is a Git LFS pointer" in found["Add data"].reason
    assert "submodule libs/inner" in found["Add a submodule"].reason


async def test_a_missing_blob_is_named_and_a_full_clone_mends_it(project, rig, tmp_path):
    project.git("remote", "add", "origin", "https://example.invalid/acme/calc")
    project.commit("Add a", fix("a"))
    project.commit("Add b", fix("b"))
    shutil.copytree(project.path, tmp_path / "full")
    blob = project.git("rev-parse", "HEAD:calc/a.py")
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()

    found = await rig.read(project.path)

    assert "lacks the contents of calc/a.py" in found["Add a"].reason
    with pytest.raises(Incomplete, match=r"lacks the contents of calc/a\.py"):
        rig.mirror(found["Add b"]).change(found["Add b"])
    await rig.read(tmp_path / "full")
    assert await rig.kept() == ["Add b", "Add a"]
    assert rig.mirror(found["Add b"]).testbed(found["Add b"].base_commit)


async def test_a_shallow_clone_says_where_it_ends_and_can_be_deepened(project, rig, tmp_path):
    for name in "abc":
        project.commit(f"Add {name}", fix(name))
    clone = tmp_path / "shallow"
    project.git("clone", "-q", "--depth=2", f"file://{project.path}", str(clone))

    found = await rig.read(clone)

    assert await rig.kept() == ["Add c"]
    assert "git fetch --unshallow" in found["Add b"].reason
    assert unpack(rig, found["Add c"], tmp_path / "testbed")("status", "--porcelain").stdout == ""
    project.git("-C", str(clone), "fetch", "-q", "--unshallow")
    found = await rig.read(clone)
    assert await rig.kept() == ["Add c", "Add b", "Add a"]
    assert found["Add b"].base_commit == found["Add a"].merge_commit


async def test_a_title_stays_text_and_names_that_start_with_a_dash_stay_names(history, rig, monkeypatch):
    history.commit("Start", {"-r.py": "x = 1\n", "HEAD": "a file\n"})
    history.commit("\x1b[31m[/x] $(touch pwned) {{ 7 }}'; DROP TABLE repos", fix("a") | {"-r.py": "x = 2\n"})
    history.git("update-ref", "refs/heads/--all", "HEAD")
    history.git("symbolic-ref", "HEAD", "refs/heads/--all")
    history.path.rename(history.path.with_name("--help"))
    monkeypatch.chdir(history.path.parent)

    candidate = (await rig.read("--help"))["[/x] $(touch pwned) {{ 7 }}'; DROP TABLE repos"]

    assert (candidate.repo, candidate.code) == ("local/help", "")
    assert rig.mirror(candidate).snapshot(candidate.merge_commit).read("-r.py") == "x = 2\n"
    assert "-r.py" in rig.change(candidate).paths(Role.SOURCE)


async def test_the_users_clone_is_never_changed(project, rig, tmp_path):
    project.commit("Add a", fix("a"))
    project.write({"calc/a.py": "not committed\n", "untracked.py": ""})

    def state():
        return {
            file: (file.read_bytes(), file.stat().st_mtime_ns) for file in project.path.rglob("*") if file.is_file()
        }

    before = state()
    candidate = (await rig.read(project.path))["Add a"]
    assert "not committed" not in rig.change(candidate).fix
    assert state() == before
    shutil.rmtree(project.path)
    assert unpack(rig, candidate, tmp_path / "testbed")("fsck").returncode == 0


@pytest.mark.parametrize("making", [("clone", "-q", "--bare", "."), ("clone", "-qs", "."), ("worktree", "add", "-qd")])
async def test_other_kinds_of_clone(project, rig, tmp_path, making):
    project.commit("Add a", fix("a"))
    project.git(*making, str(tmp_path / "other"))

    assert "+a = 1" in rig.change((await rig.read(tmp_path / "other"))["Add a"]).fix


async def test_the_licence_and_the_changelog_entry_come_with_the_change(project, rig):
    grant = "Permission is hereby granted, free of\ncharge, to any person obtaining a copy"
    project.commit("License it", {"LICENSE.txt": grant, "CHANGES.md": "- Old news.\n"})
    project.commit("Add a\n\nIt was missing.", fix("a") | {"CHANGES.md": "- There is an a.\n- Old news.\n"})

    change = rig.change((await rig.read(project.path))["Add a"])

    assert change.licence == "MIT"
    assert [(each.kind, each.text) for each in change.passages] == [
        ("commit", "It was missing."),
        ("changelog", "- There is an a."),
    ]
