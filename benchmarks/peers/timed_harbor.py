"""The episode of episode_peers.py as an agent of Harbor. It runs in Harbor's environment."""

import json
import os
import time
from pathlib import Path

from harbor.agents.base import BaseAgent


class TimedAgent(BaseAgent):
    @staticmethod
    def name():
        return "timed"

    def version(self):
        return "1"

    async def setup(self, environment):
        """It installs nothing."""

    async def run(self, instruction, environment, context):
        times = []
        for commands in json.loads(Path(os.environ["EPISODE"]).read_text())["steps"]:
            for command in commands:
                assert (await environment.exec(command)).return_code == 0
            times.append(time.time())
        (self.logs_dir / "times.json").write_text(json.dumps(times))
