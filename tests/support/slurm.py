"""A real Slurm of one node, on loopback only. It needs root, and Debian's slurmctld, slurmd, slurm-client and munge.

python -m tests.support.slurm COMMAND...     runs a command with SLURM_CONF set, then stops everything
"""

import ipaddress
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory={memory}
PartitionName=all Nodes={host} Default=YES State=UP
"""


def free_ports(total):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(total)]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.5)
    return value


@contextmanager
def daemon(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def slurm():
    """Gives the variables with which Slurm's commands reach it."""
    host = socket.gethostname().partition(".")[0]
    # Slurm can be kept off the other interfaces only by binding it to the address of the host's name.
    assert ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback, f"{host} is not on loopback."
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as name, ExitStack() as stack:
        (folder := Path(name)).chmod(0o755)
        sizes = {"cpus": len(os.sched_getaffinity(0)), "memory": psutil.virtual_memory().total // 2**20}
        (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=name, ports=free_ports(2), **sizes))
        (folder / "key").write_bytes(secrets.token_bytes(128))
        (folder / "key").chmod(0o600)
        variables = {"SLURM_CONF": str(folder / "slurm.conf")}
        env = os.environ | variables | {"PATH": f"{os.environ['PATH']}:/usr/sbin"}

        def ask(*command):
            return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("pid", "seed")]
        stack.enter_context(daemon("munged", "-F", f"--key-file={folder}/key", f"-S{folder}/munge", *files, env=env))
        wait_for((folder / "munge").exists, "munge")
        daemons = [stack.enter_context(daemon(program, "-D", env=env)) for program in ("slurmctld", "slurmd")]
        try:
            wait_for(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle", "the node", 60)
        except AssertionError as error:
            raise AssertionError("\n".join(log.read_text() for log in folder.glob("*.log"))) from error
        listening = {each.laddr.ip for process in daemons for each in psutil.Process(process.pid).net_connections()}
        assert listening and all(ipaddress.ip_address(address).is_loopback for address in listening), listening
        try:
            yield variables
        finally:
            ask("scancel", "--partition=all")
            wait_for(lambda: not ask("squeue", "--noheader"), "the jobs to end")


if __name__ == "__main__":
    with slurm() as given:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | given).returncode)
