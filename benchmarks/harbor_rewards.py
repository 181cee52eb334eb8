"""Runs exported tasks under Harbor on Podman: its oracle must get reward 1, and its nop agent 0.

    python3.12 -m venv PEERS && PEERS/bin/pip install harbor podman-compose
    python benchmarks/harbor_rewards.py --harbor PEERS/bin/harbor [--build-on IMAGE] EXPORT...

Each EXPORT is a folder from `swestream export --format harbor`.
With `--build-on`, the tasks name no image, and Harbor builds each from its Dockerfile, on that Debian image with this
host's certificates and index settings added. Exits 1 if any reward is wrong.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager, nullcontext
from pathlib import Path

from corpus import print_table, swestream

from swestream_tui.sandbox import network

EXPECTED = {"oracle": 1, "nop": 0}


@contextmanager
def trusting_root(image, folder):
    """What a build takes from this host, as an image. An exported Dockerfile is given nothing else."""
    name, bundle = f"localhost/swestream/{folder.name.replace('_', '0')}", "/etc/host-ca.pem"
    variables = {key: value.replace(network.BUNDLE, bundle) for key, value in network.host_variables().items()}
    lines = [f"FROM {image}", f"COPY ca.pem {bundle}", *(f"ENV {k}={json.dumps(v)}" for k, v in variables.items())]
    (context := folder / "root").mkdir()
    (context / "ca.pem").write_bytes(network.host_bundle())
    (context / "Containerfile").write_text("\n".join(lines))
    subprocess.run(["podman", "build", "--quiet", "--layers=false", "--tag", name, context], check=True)
    try:
        yield name
    finally:
        subprocess.run(["podman", "rmi", name])


def rewards(options, folder, agent, root):
    """By task. Harbor's own way to cut the network pulls helper images, so a Compose file does it."""
    build = {"build": {"args": {"ROOT": root}}} if root else {}
    for environment in folder.glob("tasks/*/environment"):  # The verifier's container is made from this folder too.
        compose = {"services": {"main": {"network_mode": "none", **build}}}
        (environment / "docker-compose.yaml").write_text(json.dumps(compose))
    command = [options.harbor, "run", "-p", "tasks", "-a", agent, "-e", "podman", "-o", agent, "-n", "1", "-q", "-y"]
    env = {**os.environ, "HARBOR_TELEMETRY": "0", "PATH": f"{options.harbor.parent}:{os.environ['PATH']}"}
    subprocess.run(swestream(folder, "socket", *command), cwd=folder, env=env, stdout=sys.stderr, check=True)
    trials = (json.loads(file.read_text()) for file in folder.glob(f"{agent}/*/*/result.json"))
    return {each["task_name"]: (each["verifier_result"] or {"rewards": {}})["rewards"].get("reward") for each in trials}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--harbor", type=lambda text: Path(text).absolute(), required=True, help="Harbor's command")
    parser.add_argument("--build-on", metavar="IMAGE")
    parser.add_argument("exports", type=Path, nargs="+")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="harbor-"))
    for export in options.exports:
        shutil.copytree(export, folder / "tasks", dirs_exist_ok=True)
    files = sorted(folder.glob("tasks/*/task.toml"))
    unwanted = "network_mode|docker_image" if options.build_on else "network_mode"
    for file in files:
        file.write_text(re.sub(rf"(?m)^({unwanted}) = .*\n", "", file.read_text()))
    with trusting_root(options.build_on, folder) if options.build_on else nullcontext() as root:
        found = {agent: rewards(options, folder, agent, root) for agent in EXPECTED}
    tasks = [tomllib.loads(file.read_text()) for file in files]
    rows = [
        [task["metadata"]["instance_id"], task["metadata"]["language"]]
        + [found[agent].get(task["task"]["name"]) for agent in EXPECTED]
        for task in tasks
    ]
    print_table(("Task", "Language", *EXPECTED), rows)
    print(f"\nHarbor's logs are in {folder}.")
    sys.exit(not rows or any(row[2:] != list(EXPECTED.values()) for row in rows))


if __name__ == "__main__":
    main()
