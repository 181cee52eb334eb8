"""Putting the shards that have work left in Slurm's queue."""

import fcntl
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError

from swestream_tui.cluster.folder import ClusterFolder, Phase, Plan
from swestream_tui.cluster.job import ShardJob
from swestream_tui.cluster.status import queued_jobs, statuses
from swestream_tui.domain.errors import Fatal, InputError
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.domain.text import digest, tail
from swestream_tui.settings import Settings
from swestream_tui.settings.cluster import ClusterSettings
from swestream_tui.workspace import Workspace


def plan_of(
    workspace: Workspace,
    settings: Settings,
    flags: Sequence[str],
    shards: int,
    specs: Sequence[str],
    limit: int | None,
    filters: SourceFilters,
) -> Plan:
    paths = [path for path in (workspace.settings_file, *workspace.path.glob("prompts/*.jinja")) if path.is_file()]
    files = {str(path.relative_to(workspace.path)): path.read_text(encoding="utf-8-sig") for path in paths}
    decisive = settings.model_dump_json(exclude={"cluster", "engine", "rollout", "train"})
    version = digest(sorted(specs), limit, asdict(filters), decisive)
    return Plan(shards, tuple(specs), limit, filters, files, tuple(flags), version)


def submit(folder: ClusterFolder, plan: Plan, allocation: ClusterSettings) -> list[int]:
    """Queues each shard that is neither done nor in the queue, and returns their numbers."""
    if "%" in str(folder.path):
        raise InputError(f"Slurm reads % in a path as a pattern, so {folder.path} cannot be used.")
    queued_jobs(folder)  # Without Slurm, nothing is written.
    with _only_submitter(folder):
        if (earlier := folder.plan()) and earlier.shards != plan.shards:
            raise InputError(f"{folder.path} holds a run of {earlier.shards} shards. Give that, or another --output.")
        queue, jobs = queued_jobs(folder), folder.jobs()
        if unknown := sorted(queue.keys() - jobs.values()):
            raise Fatal(f"Job {unknown[0]} is from a submission that was cut short. End it with scancel first.")
        left = [each.shard for each in statuses(folder, plan, queue) if not each.in_queue and each.state != Phase.DONE]
        folder.set_plan(plan)
        if left:
            ids = _sbatch(folder, [ShardJob(folder, shard, allocation) for shard in left], allocation)
            folder.set_jobs(jobs | dict(zip(left, ids, strict=True)))
    return left


def _sbatch(folder: ClusterFolder, jobs: list[ShardJob], allocation: ClusterSettings) -> list[str]:
    executor = submitit.SlurmExecutor(folder.logs, max_num_timeout=allocation.requeues)
    executor.update_parameters(
        job_name=folder.job_name,
        time=allocation.minutes,
        ntasks_per_node=1,
        cpus_per_task=allocation.cpus,
        mem=f"{allocation.memory // 2**20}M",
        signal_delay_s=allocation.warning_seconds,
        array_parallelism=len(jobs),
        stderr_to_stdout=True,
        wckey=None,
        srun_args=[f"--cpus-per-task={allocation.cpus}"],  # Since Slurm 22.05, srun does not inherit it.
        additional_parameters={"requeue": True, **allocation.sbatch},
    )
    try:
        return [job.job_id for job in executor.submit_array(jobs)]
    except (FailedJobError, FailedSubmissionError, subprocess.CalledProcessError) as error:
        raise Fatal(
            f"Slurm refused the jobs: {tail(str(error), 3)}\n"
            "Check cluster.cpus, cluster.memory, cluster.minutes and cluster.sbatch."
        ) from error


@contextmanager
def _only_submitter(folder: ClusterFolder) -> Iterator[None]:
    try:
        folder.state.mkdir(parents=True, exist_ok=True)
        file = (folder.state / "lock").open("a")
    except OSError as error:
        raise InputError(f"Cannot write in {folder.path}: {error.strerror}.") from error
    with file:
        with suppress(OSError):  # Some cluster file systems have no locks.
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
