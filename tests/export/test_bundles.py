"""Bundles, and merging them. The sample's images are large, so only the optional tests put them in one."""

import asyncio
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from swestream_tui import InputError, NotGraded, open_tasks
from swestream_tui.activity import Activity
from swestream_tui.bundle import images
from swestream_tui.bundle.format import BundledTask
from swestream_tui.bundle.importing import import_bundles, open_bundles
from swestream_tui.bundle.reader import Bundle
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import Fatal
from swestream_tui.domain.resources import Limits
from swestream_tui.export import ExportRequest, Format, TaskFilters, export
from swestream_tui.runtime import open_runtime
from swestream_tui.sandbox.protocol import Command
from swestream_tui.sandbox.root import BOOTSTRAPPED
from swestream_tui.settings.machine import SandboxSettings
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import candidates, commands, decisions, histories, imports, records, results, rollouts
from swestream_tui.store.database import Database, open_database
from swestream_tui.store.imports import Effect
from swestream_tui.workspace import Workspace
from tests.export.tasks import DAYS, ZERO, contents, record_rollouts, revise, rows_of
from tests.support.podman import podman

TASK, HISTORY, REPO = f"tasks/{ZERO}.json", f"histories/{ZERO}.json", "repos/sample/timespans.json"


@dataclass
class Machine:
    workspace: Workspace
    db: Database
    settings: object

    async def export(self, name, form=Format.BUNDLE, **filters):
        options = {"no_images": form is Format.BUNDLE, "include_failed": form is Format.SFT}
        request = ExportRequest(form, self.workspace.path / "out" / name, TaskFilters(**filters), **options)
        return (await export(self.workspace, self.settings, request)).output

    async def take(self, *paths):
        return await import_bundles(self.db, self.workspace, open_bundles(paths, print), print)

    def dump(self):
        with closing(sqlite3.connect(self.workspace.database)) as connection:
            return list(connection.iterdump())


@pytest.fixture(autouse=True)
def podman_only_if_marked(request):
    """Every test here is given that mark for using the sample, so only one that is written on it counts."""
    if not any(mark.name == "sandbox" for mark in getattr(request.function, "pytestmark", ())):
        request.getfixturevalue("without_podman")


@pytest.fixture
def here(workspace, db, settings):
    return Machine(workspace, db, settings)


@pytest.fixture
async def there(tmp_path, settings):
    (empty := Workspace.at(tmp_path / "there")).create()
    async with open_database(empty.database) as db:
        yield Machine(empty, db, settings)


def reseal(bundle):
    """Makes the checksums agree with the files again, as a stranger would."""
    names = [name for name in contents(bundle) if "/" in name]
    sums = [(name, (bundle / name).read_bytes()) for name in names]
    lines = [{"path": name, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()} for name, data in sums]
    write_index(bundle, lines)


def write_index(bundle, lines):
    (bundle / "index.jsonl").write_bytes(index := "".join(json.dumps(line) + "\n" for line in lines).encode())
    put(bundle / "bundle.json", "index_sha256", hashlib.sha256(index).hexdigest())


def put(file, keys, value):
    whole = inner = json.loads(file.read_text())
    *path, last = keys.split(".")
    for key in path:
        inner = inner[key]
    inner[last] = value
    file.write_text(json.dumps(whole))


async def test_an_imported_bundle_gives_the_same_exports_and_a_second_import_changes_nothing(here, there):
    await decisions.accept(here.db, DAYS, "clear enough")
    await record_rollouts(here.db, ZERO, "solver", False, False, True)
    bundle = await here.export("bundle", include_held=True)
    assert contents(bundle) == contents(await here.export("again", include_held=True)) | {
        "README.md": (bundle / "README.md").read_bytes()
    }
    assert not [name for name, data in contents(bundle).items() if b"a server and a key" in data or b"/export-" in data]

    summary = await there.take(bundle)
    assert (summary.effects, summary.rollouts) == ({Effect.ADDED: 3}, 3)
    for form in (Format.SWEBENCH, Format.SCALE_SWE, Format.SFT):
        ours, theirs = [await machine.export("rows", form, include_held=True) for machine in (here, there)]
        assert ours.read_bytes() == theirs.read_bytes() != b""
    ours, theirs = [await records.task(machine.db, DAYS) for machine in (here, there)]
    assert await results.load(here.db, ours.validation.last) == await results.load(there.db, theirs.validation.last)
    mirror = Mirror(there.workspace.mirror("sample/timespans"))
    assert mirror.change(theirs.candidate).fix == ours.change.fix and mirror.testbed(theirs.candidate.base_commit)
    assert await rollouts.plans(there.db) == {}

    await commands.retry(there.db, [ZERO])
    before = there.dump()
    assert (await there.take(bundle, bundle)).effects == {Effect.KNOWN: 6}
    assert there.dump() == before
    own = await here.take(bundle)
    assert (own.effects, own.rollouts) == ({Effect.KNOWN: 3}, 0)


async def test_a_persons_decision_travels_and_of_two_that_differ_both_are_kept(here, there):
    await there.take(await here.export("first"))
    await decisions.reject(there.db, ZERO, "unfair")
    await decisions.reject(there.db, DAYS, "too easy")
    await decisions.accept(here.db, DAYS, "fine")

    summary = await here.take(await there.export("reviewed"))
    assert (await candidates.get(here.db, ZERO)).state is State.REJECTED and await records.task(here.db, ZERO)
    assert (await decisions.standing(here.db, ZERO)).note == "unfair"
    [conflict] = summary.conflicts
    assert DAYS in conflict and "reject (too easy)" in conflict and conflict in summary.lines()
    assert (await decisions.standing(here.db, DAYS)).note == "fine"
    assert [each.note for each in await histories.decisions_of(here.db, DAYS)] == ["too easy", "fine"]

    assert len((await there.take(await here.export("second"))).conflicts) == 1
    assert (await decisions.standing(there.db, DAYS)).note == "too easy"


async def test_a_later_bundle_updates_only_what_was_not_changed_here_and_adds_only_new_rollouts(here, there):
    await record_rollouts(here.db, ZERO, "solver", False)
    await there.take(await here.export("first"))
    await decisions.edit_statement(there.db, DAYS, "Ours.")
    await decisions.tag(there.db, ZERO, "ours")
    await decisions.tag(here.db, ZERO, "theirs")
    await record_rollouts(here.db, ZERO, "solver", False, True)
    for name in (ZERO, DAYS):
        await revise(here.db, name, statement=replace((await records.task(here.db, name)).statement, text="Theirs."))
    summary = await there.take(await here.export("second"))
    assert (summary.effects, summary.kept, summary.rollouts) == ({Effect.UPDATED: 1, Effect.KEPT: 1}, [DAYS], 2)
    assert [(await records.task(there.db, name)).statement.text for name in (ZERO, DAYS)] == ["Theirs.", "Ours."]
    assert (await candidates.dossier(there.db, ZERO)).tags == ("ours", "theirs")


async def test_u11_a_forks_copy_of_a_commit_is_no_second_task_and_another_change_of_one_id_is_kept(here, there):
    await there.take(bundle := await here.export("bundle", ids=(ZERO,)))
    (bundle / "repos/sample").rename(bundle / "repos/fork")
    put(bundle / "repos/fork/timespans.json", "name", "fork/timespans")
    put(bundle / HISTORY, "record.candidate.repo", "fork/timespans")
    reseal(bundle)
    assert (await there.take(bundle)).effects == {Effect.KNOWN: 1}
    put(bundle / HISTORY, "record.candidate.merge_commit", "a" * 40)
    reseal(bundle)
    await there.take(bundle)
    assert [each.id async for each in candidates.every(there.db)] == [ZERO, f"{ZERO}-aaaaaaaaaa"]


@pytest.mark.parametrize(
    "recorded", sorted((Path(__file__).parent / "bundles").glob("*.tar.gz")), ids=lambda path: path.name
)
async def test_a_bundle_of_every_released_version_opens_whole(recorded, there, tmp_path):
    """Each is `export --format bundle --no-images` of one task of the sample, with a decision and two rollouts."""
    shutil.unpack_archive(recorded, bundle := tmp_path / "bundle", filter="data")
    assert (await there.take(bundle)).effects == {Effect.ADDED: 1}
    [row] = rows_of(await there.export("rows", Format.SWEBENCH))
    assert (row["review_note"], json.loads(row["pass_counts"])) == ("fine", {"solver": {"passed": 1, "attempts": 2}})
    async with open_tasks(bundle) as tasks:
        # The export has built the image on this machine, and confirmed the task in it.
        confirmed = (await records.task(there.db, ZERO)).spec
        assert replace(tasks.spec(ZERO), image_id=confirmed.image_id) == confirmed
        assert tasks.spec(ZERO).fix == row["patch"] and tasks.about(ZERO).keys() <= row.keys()


async def test_fields_and_files_of_a_later_release_are_passed_over(here, there):
    bundle = await here.export("bundle")
    for file, keys in (
        (TASK, "spec.new"),
        (TASK, "about.new"),
        (HISTORY, "record.dossier.new"),
        ("bundle.json", "new"),
    ):
        put(bundle / file, keys, {"a": 1})
    (bundle / "new").mkdir()
    (bundle / "new/file").write_text("later")
    reseal(bundle)
    assert (await there.take(bundle)).effects == {Effect.ADDED: 2}
    async with open_tasks(bundle) as tasks:
        assert tasks.spec(ZERO) == (await records.task(here.db, ZERO)).spec and tasks.about(ZERO)["new"] == {"a": 1}


async def test_a_damaged_or_newer_bundle_raises_one_clear_error(here, tmp_path):
    def flip(file):
        file.write_bytes(file.read_bytes().replace(b"sample", b"simple"))

    def newer(bundle, file, keys):
        put(bundle / file, keys, 99)
        reseal(bundle)

    def pipe(file):
        file.unlink()
        os.mkfifo(file)

    harms = {
        "has 100 bytes and should have": lambda bundle: os.truncate(bundle / "repos/sample/timespans.pack", 100),
        f"{TASK} does not match its checksum": lambda bundle: flip(bundle / TASK),
        "index.jsonl does not match its checksum": lambda bundle: flip(bundle / "index.jsonl"),
        f"{HISTORY} is missing": lambda bundle: pipe(bundle / HISTORY),
        "bundle.json is not valid": lambda bundle: os.truncate(bundle / "bundle.json", 10),
        "it has no bundle.json": lambda bundle: (bundle / "bundle.json").unlink(),
        "newer release: it has format version 99": lambda bundle: newer(bundle, "bundle.json", "version"),
        "newer release: it has grader version 99": lambda bundle: newer(bundle, TASK, "spec.grader_version"),
        "not a path inside": lambda bundle: write_index(bundle, [{"path": "tasks/../../x", "size": 0, "sha256": ""}]),
    }
    whole = await here.export("bundle")
    for number, (cause, harm) in enumerate(harms.items()):
        harm(bundle := shutil.copytree(whole, tmp_path / str(number)))
        with pytest.raises(InputError, match=cause):
            open_bundles([whole, bundle], print)
        with pytest.raises(InputError, match=cause):
            async with open_tasks(bundle) as tasks:
                await tasks.grade(ZERO, "")


async def test_names_that_could_become_paths_or_arguments_are_refused(here, tmp_path):
    whole = await here.export("bundle")
    tricks = [
        ("id", HISTORY, "record.candidate.id", "../elsewhere"),
        ("repository", HISTORY, "record.candidate.repo", "../.."),
        ("commit", HISTORY, "record.candidate.base_commit", "--output=file"),
        ("change", HISTORY, "record.dossier.change.commits", ["--all"]),
        ("image", HISTORY, "record.dossier.environment.image", "localhost/swestream/base:1"),
        ("state", HISTORY, "record.candidate.state", "waiting"),
        ("address", REPO, "url", "ext::true"),
        ("ref", REPO, "refs", {"HEAD": "a" * 40}),
    ]
    for number, (what, file, keys, value) in enumerate(tricks):
        put((bundle := shutil.copytree(whole, tmp_path / str(number))) / file, keys, value)
        reseal(bundle)
        with pytest.raises(InputError, match=f"has no valid {what}"):
            open_bundles([bundle], print)


async def test_an_import_that_is_cut_off_leaves_no_task_and_can_be_repeated(here, there, monkeypatch):
    bundle, merge, before = await here.export("bundle"), imports.merge, there.dump()

    async def cut_off_at_the_second(tx, history, checksum):
        if history.record.candidate.id == DAYS:
            raise asyncio.CancelledError
        return await merge(tx, history, checksum)

    with monkeypatch.context() as patched, pytest.raises(asyncio.CancelledError):
        patched.setattr(imports, "merge", cut_off_at_the_second)
        await there.take(bundle)
    assert there.dump() == before
    assert (await there.take(bundle)).effects == {Effect.ADDED: 2}


KILLED_IMPORT = f"""
import os
from swestream_tui.cli import main
from swestream_tui.store import imports
merge = imports.merge
async def killed_at_the_second(tx, history, checksum):
    if history.record.candidate.id == "{DAYS}":
        os.kill(os.getpid(), 9)
    return await merge(tx, history, checksum)
imports.merge = killed_at_the_second
main()
"""


@pytest.mark.optional
async def test_sigkill_between_two_tasks_of_an_import_leaves_neither(here, there):
    bundle, before = await here.export("bundle"), there.dump()
    command = [sys.executable, "-c", KILLED_IMPORT, "import", bundle, "--workspace", there.workspace.path]
    assert await (await asyncio.create_subprocess_exec(*command)).wait() == -9
    assert there.dump() == before
    assert (await there.take(bundle)).effects == {Effect.ADDED: 2}


@pytest.mark.sandbox
async def test_images_share_their_layers_and_are_loaded_only_with_the_proved_digest(here, tmp_path):
    """With two images of a few bytes, one on top of the other."""
    bundle, name = await here.export("bundle"), f"swestream-test-{os.getpid()}"
    (tmp_path / "file").write_text(str(tmp_path))
    with tarfile.open(tmp_path / "root.tar", "w") as tar:
        tar.add(tmp_path / "file", "file")
    lower = podman("import", "--quiet", tmp_path / "root.tar").strip()
    podman("create", "--network=none", f"--name={name}", lower, "/file")
    podman("cp", tmp_path / "file", f"{name}:/other")
    upper = "sha256:" + podman("commit", "--quiet", name).strip()
    podman("rm", name)
    try:
        manifests = [await images.save(bundle, image) for image in (lower, upper)]
        podman("rmi", "--ignore", upper, lower)
        assert len(os.listdir(bundle / "images/blobs/sha256")) == 6, "two layers, configurations and manifests"
        reseal(bundle)
        opened = Bundle(bundle)
        task = BundledTask(replace(opened.task(ZERO).spec, image_id=upper), {}, manifests[1])
        async with open_runtime() as runtime:
            with pytest.raises(InputError, match="is not the image in which"):
                await images.load(runtime.images, opened, replace(task, image_manifest=manifests[0]))
            layer = max((bundle / "images/blobs/sha256").iterdir(), key=lambda file: file.stat().st_size)
            layer.write_bytes((whole := layer.read_bytes()).replace(b"pytest", b"PYTEST").replace(b"/", b"|"))
            with pytest.raises(InputError, match="does not match its checksum"):
                await images.load(runtime.images, opened, task)
            layer.write_bytes(whole)
            loaded_as = await images.load(runtime.images, opened, task)
            assert await runtime.images.id_of(loaded_as) == upper
            await runtime.images.untag(loaded_as)
            assert (await runtime.images.id_of(loaded_as), await runtime.images.exists(upper)) == (None, True)
    finally:
        podman("rmi", "--ignore", upper, lower, check=False)

    put(bundle / TASK, "spec.image_id", upper)
    reseal(bundle)
    async with open_tasks(bundle) as tasks:
        with pytest.raises(NotGraded, match="has no image for it"):
            await tasks.grade(ZERO, "")


GRADE_ALL = """
import sys
from swestream_tui import open_tasks
with open_tasks(sys.argv[1]) as tasks:
    print([[tasks.grade(name, patch).reward for patch in ("", tasks.spec(name).fix)] for name in tasks.ids])
"""


def two_trainers(path, variables):
    command, env = [sys.executable, "-c", GRADE_ALL, path], os.environ | variables
    trainers = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    return [json.loads(trainer.communicate()[0]) for trainer in trainers]


@pytest.mark.optional
@pytest.mark.sandbox
def test_two_trainers_on_a_machine_with_nothing_but_the_bundle(swestream, empty_store, tmp_path):
    swestream("export", "--format", "bundle", "--output", tmp_path / "A bundle: v1")
    assert two_trainers(tmp_path / "A bundle: v1", empty_store) == [[[0, 1], [0, 1]]] * 2
    shutil.rmtree(tmp_path / "A bundle: v1")


@pytest.mark.optional
@pytest.mark.sandbox
def test_an_import_on_a_machine_with_no_image_gives_the_same_rows_and_they_verify(swestream, empty_store, tmp_path):
    swestream("export", "--format", "bundle", "--output", tmp_path / "bundle")
    swestream("export", "--output", tmp_path / "ours.jsonl")
    swestream.env |= empty_store | {"SWESTREAM_WORKSPACE": str(tmp_path / "there")}
    assert swestream("import", tmp_path / "bundle").stdout == "Read 2 tasks, 2 new. Added 0 rollouts.\n"
    shutil.rmtree(tmp_path / "bundle")
    assert swestream("export", "--output", tmp_path / "theirs.jsonl").stdout.count("\n") == 1
    assert (tmp_path / "ours.jsonl").read_bytes() == (tmp_path / "theirs.jsonl").read_bytes()
    assert "2 of 2 tasks verified" in swestream("verify").stdout


@pytest.mark.optional
@pytest.mark.sandbox
def test_a_light_bundle_grades_from_images_that_are_pulled(swestream, empty_store, registry, tmp_path):
    swestream("export", "--format", "bundle", "--output", tmp_path / "light", "--push", f"{registry}/team/tasks")
    assert not (tmp_path / "light/images").exists()
    assert two_trainers(tmp_path / "light", empty_store) == [[[0, 1], [0, 1]]] * 2


@pytest.mark.optional
@pytest.mark.sandbox
async def test_the_base_image_is_built_on_one_that_is_pulled(empty_store, registry, tmp_path, monkeypatch):
    podman("push", "--quiet", "--tls-verify=false", BOOTSTRAPPED, f"docker://{(name := f'{registry}/debian:12')}")
    (tmp_path / "registries.conf").write_text(f'[[registry]]\nlocation = "{registry}"\ninsecure = true\n')
    for variable, value in (empty_store | {"CONTAINERS_REGISTRIES_CONF": str(tmp_path / "registries.conf")}).items():
        monkeypatch.setenv(variable, value)
    limits = Limits(1, 2**31, 2**32, 2048)
    async with open_runtime(SandboxSettings(base_image=f"{registry}/none:12")) as runtime:
        with pytest.raises(Fatal, match=r"Cannot pull .*none:12.*sandbox\.base_image"):
            await runtime.images.base(limits, Activity())
    async with open_runtime(SandboxSettings(base_image=name)) as runtime:
        base = await runtime.images.base(limits, Activity())
        result = await runtime.sandbox.run(base, Command("git --version && uv --version", 60), limits, Activity())
        assert result.exit_code == 0 and await runtime.images.exists(name)
