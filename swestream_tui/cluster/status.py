"""How far each shard is, from its own reports and from Slurm's queue."""

import shutil
import subprocess
from dataclasses import dataclass

from swestream_tui.cluster.folder import ClusterFolder, Phase, Plan, Progress
from swestream_tui.domain.errors import Fatal
from swestream_tui.domain.text import tail


@dataclass(frozen=True)
class ShardStatus:
    shard: int
    state: str
    """A `Phase`, or `queued` while its job waits."""
    in_queue: bool
    """Whether Slurm has a job for it, waiting or running."""
    job: str
    node: str
    candidates: dict[str, int]
    saved_at: float
    problem: str
    bundle: str
    log: str


def queued_jobs(folder: ClusterFolder) -> dict[str, tuple[str, str]]:
    """The state and reason of each of this run's jobs that has not ended. Unlike sacct, squeue needs no database."""
    if not shutil.which("squeue"):
        raise Fatal("Slurm's commands are not on PATH. Use a login node, or `swestream run --shard` on each machine.")
    command = ["squeue", f"--name={folder.job_name}", "--array", "--noheader", "--format=%i %T %r"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Fatal(f"Slurm's queue cannot be read: {tail(done.stderr, 1)}")
    rows = (line.split(" ", 2) for line in done.stdout.splitlines())
    return {job: (state, reason) for job, state, reason in rows}


def statuses(folder: ClusterFolder, plan: Plan, queue: dict[str, tuple[str, str]]) -> list[ShardStatus]:
    """Read the queue first: a job that is not in it has written its last report."""
    jobs, found = folder.jobs(), []
    for shard in range(1, plan.shards + 1):
        job, progress, bundle = jobs.get(shard, ""), folder.progress(shard), folder.bundle(shard)
        state, problem = _state(progress, plan, queue.get(job), bundle.is_dir())
        found.append(
            ShardStatus(
                shard=shard,
                state=state,
                in_queue=job in queue,
                job=job,
                node=progress.node,
                candidates=progress.candidates,
                saved_at=progress.saved_at,
                problem=problem,
                bundle=str(bundle) if bundle.is_dir() else "",
                log=str(folder.logs / f"{job}_0_log.out") if job else "",
            )
        )
    return found


def _state(progress: Progress, plan: Plan, queued: tuple[str, str] | None, has_bundle: bool) -> tuple[str, str]:
    if queued and queued[0] == "PENDING":
        return "queued", "" if queued[1] == "None" else f"Slurm's reason: {queued[1]}"
    if queued:
        return Phase.EXPORTING if progress.phase is Phase.EXPORTING else Phase.WORKING, progress.problem
    if progress.phase in (Phase.WORKING, Phase.EXPORTING):
        return Phase.STOPPED, "its job was killed, or its node was lost"
    if progress.phase is Phase.DONE and progress.version != plan.version:
        return Phase.STOPPED, "the list or the settings have changed since it finished"
    if progress.phase is Phase.DONE and not has_bundle:
        return Phase.STOPPED, "its bundle is gone"
    return progress.phase, progress.problem
