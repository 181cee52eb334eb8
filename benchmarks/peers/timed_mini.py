"""The episode of episode_peers.py in mini-swe-agent's environment. Arguments: how many, and the result's file."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from minisweagent.environments.docker import DockerEnvironment

EPISODE = json.loads(Path(os.environ["EPISODE"]).read_text())


def start():
    options = {"executable": "podman", "cwd": "/testbed", "run_args": ["--rm", "--network=none"], "timeout": 3600}
    return DockerEnvironment(image=EPISODE["image"], **options)


def episode():
    times, solver = [time.time()], start()
    for commands in EPISODE["steps"]:
        for command in commands:
            assert solver.execute({"command": command})["returncode"] == 0
        times.append(time.time())
    patch = solver.execute({"command": "git add -A && git diff --cached --binary"})["output"]
    grader = start()
    result = grader.execute({"command": f"git apply <<'END_OF_PATCH'\n{patch}END_OF_PATCH\n{EPISODE['eval_script']}"})
    times.append(time.time())
    # Its own clean-up returns before the containers are gone.
    subprocess.run(["podman", "rm", "-f", "-t", "0", solver.container_id, grader.container_id], capture_output=True)
    solver.container_id = grader.container_id = None
    return [*times, time.time()], float(result["returncode"] == 0)


Path(sys.argv[2]).write_text(json.dumps([episode() for _ in range(int(sys.argv[1]))]))
