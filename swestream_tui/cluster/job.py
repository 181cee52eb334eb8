"""One shard as submitit runs it: what Slurm's signals mean, and how the job ends."""

import asyncio
import signal
import socket
import sys
from dataclasses import dataclass, replace

import submitit
from submitit.helpers import DelayedSubmission

from swestream_tui.cluster import node
from swestream_tui.cluster.folder import ClusterFolder, Phase
from swestream_tui.cluster.shard import ShardRun
from swestream_tui.domain.errors import SwestreamError
from swestream_tui.settings.cluster import ClusterSettings


@dataclass(frozen=True)
class ShardJob:
    folder: ClusterFolder
    number: int
    allocation: ClusterSettings

    def __call__(self) -> None:
        """Either signal makes it save and stop. After Slurm's warning of the time limit, it is queued again."""
        warning = signal.Signals[f"SIG{submitit.JobEnvironment.USR_SIG}"]
        received: list[int] = []
        signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
        requeue = signal.signal(warning, lambda number, _: received.append(number))
        try:
            node.keep_to_cores(self.allocation.cpus, self.number)
            with node.local_folder(self.allocation.scratch, f"{self.folder.job_name}-{self.number}") as local:
                run = ShardRun(self.folder, self.number, self.allocation, local / "workspace")
                phase = asyncio.run(run.work(lambda: bool(received)))
        except (SwestreamError, OSError) as error:
            failed = replace(self.folder.progress(self.number), phase=Phase.FAILED, problem=str(error))
            self.folder.set_progress(self.number, replace(failed, node=socket.gethostname()))
            sys.exit(f"swestream: {error}")
        if phase is Phase.STOPPED and warning in received:
            signal.signal(warning, requeue)
            signal.raise_signal(warning)
        if phase is not Phase.DONE:
            sys.exit(1)

    def checkpoint(self) -> DelayedSubmission:
        """What submitit is to queue again. The work itself is in the shared folder."""
        return DelayedSubmission(self)
