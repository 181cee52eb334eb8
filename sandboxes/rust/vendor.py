"""Downloads the crates of each skeleton in $INPUT, and makes Cargo take all crates from there. Usage: vendor.py [TIME]

A workspace with no lock file gets the releases that were the newest at TIME.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import invocation
import skeleton
import yanked

RESOLVER = "/opt/swestream/bin/cargo"
DOWNLOADS = Path("/tmp/downloads")
VENDOR = Path(os.environ["CARGO_HOME"], "vendor")
DEBIAN_PACKAGES = {
    **{"openssl-sys": "libssl-dev", "libz-sys": "zlib1g-dev", "libsqlite3-sys": "libsqlite3-dev"},
    **{"pq-sys": "libpq-dev", "libudev-sys": "libudev-dev", "libdbus-sys": "libdbus-1-dev"},
    **{"alsa-sys": "libasound2-dev", "clang-sys": "libclang-dev", "cmake": "cmake", "prost-build": "protobuf-compiler"},
}


def resolver(folder, *arguments):
    env = os.environ | {"CARGO_HOME": str(DOWNLOADS), "RUSTC_BOOTSTRAP": "1"}
    done = subprocess.run([RESOLVER, *arguments], cwd=folder, env=env, capture_output=True, text=True)
    print(done.stderr, end="")
    return done


def resolve(folder, time):
    """Where every release of that time that would do has been yanked since, the newest of them is used all the same."""
    command = ["generate-lockfile", "-Zunstable-options", f"--publish-time={time}", "--ignore-rust-version"]
    forgiven = set()
    while (done := resolver(folder, *command)).returncode:
        found = re.search(r"for the requirement `([\w-]+) = .*\n +version \S+ is yanked", done.stderr)
        if not found or found[1].lower() in forgiven:
            sys.exit(done.returncode)
        if not forgiven:
            # Cargo names its copy of an index after the host.
            hosts = (path.name.rpartition("-")[0] for path in DOWNLOADS.glob("registry/index/*"))
            command += yanked.serve(f"https://{max(hosts)}", forgiven)
        forgiven.add(found[1].lower())
    entries = [path for path in DOWNLOADS.glob("registry/index/*/.cache/**/*") if path.is_file()]
    if entries and not any(b'"pubtime"' in path.read_bytes() for path in entries):
        sys.exit("error: the crate index gives no dates of publication, so the crates of the commit's date are unknown")


def crates_in_use(folder):
    """The name and version of each crate that some feature needs on this platform."""
    command = [
        "cargo",
        "metadata",
        "--format-version=1",
        "--all-features",
        f"--filter-platform={invocation.platform()}",
    ]
    found = json.loads(subprocess.check_output([*command, "--offline"], cwd=folder))
    used = {node["id"] for node in found["resolve"]["nodes"]}
    return {(package["name"], package["version"]) for package in found["packages"] if package["id"] in used}


def hollow(crate):
    """Leaves only what resolving needs. Bindings to Windows are most of the bytes of a typical workspace."""
    for path in crate.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
    (crate / "src").mkdir()
    (crate / "src/lib.rs").touch()


def main(time=""):
    folders = [skeleton.lay_out(path.name) for path in sorted(Path(os.environ["INPUT"]).glob("*.json"))]
    unlocked = [folder for folder in folders if not (folder / "Cargo.lock").exists()]
    for folder in unlocked:
        resolve(folder, time)
    others = [f"--sync={folder}/Cargo.toml" for folder in folders[1:]]
    VENDOR.mkdir(parents=True)
    if (vendored := resolver(folders[0], "vendor", "--versioned-dirs", *others, VENDOR)).returncode:
        sys.exit(vendored.returncode)
    (VENDOR.parent / "config.toml").write_text(vendored.stdout)
    for folder in unlocked:  # The project's own Cargo may be too old to read it.
        (folder / "Cargo.lock").unlink()
    used = set().union(*map(crates_in_use, folders))
    for crate in VENDOR.glob("win*"):
        if crate.name not in {f"{name}-{version}" for name, version in used}:
            hollow(crate)
    if packages := sorted({DEBIAN_PACKAGES[name] for name, _ in used if name in DEBIAN_PACKAGES}):
        subprocess.run(["apt-get", "update", "-q"], check=True)
        subprocess.run(["apt-get", "install", "-qy", "--no-install-recommends", *packages], check=True)


main(*sys.argv[1:])
