"""How each kind of server is started, and how it is asked whether it is ready."""

import contextlib
import glob
import json
import socket
import struct
from pathlib import Path
from typing import Any

HERE = Path("/opt/services")
USER = 61000
"""Whom the servers run as when root starts them. It is the tests' own user, so a server gives a test no new rights."""
SOCKET_FOLDERS = {"postgresql": "/var/run/postgresql", "mysql": "/var/run/mysqld"}
"""Where clients look for a socket if they are given no host."""
Server = dict[str, Any]


def declared() -> list[Server]:
    servers: list[Server] = json.loads((HERE / "services.json").read_text())
    return servers


def name_of(server: Server) -> str:
    return f"{server['kind']}-{server['port']}"


def program(name: str) -> str:
    folders = ("/opt/services/*/bin", "/usr/lib/postgresql/*/bin", "/usr/sbin", "/usr/bin")
    return next(path for folder in folders for path in glob.glob(f"{folder}/{name}"))


def command(server: Server, data: Path) -> list[str]:
    """Nothing is flushed to disk, since the data goes with the container."""
    port = server["port"]
    if server["kind"] == "postgresql":
        settings = ("fsync=off", "full_page_writes=off", "shared_buffers=32MB", "dynamic_shared_memory_type=mmap")
        sockets = ["-k", f"/tmp,{SOCKET_FOLDERS['postgresql']}"]
        start = [program("postgres"), "-D", str(data), "-p", str(port), *sockets, *(f"--{each}" for each in settings)]
    elif server["kind"] == "mysql":
        place = f"{SOCKET_FOLDERS['mysql']}/mysqld{'' if port == 3306 else port}.sock"
        start = [program("mariadbd"), *mysql_options(data), f"--port={port}", f"--socket={place}"]
        start += ["--bind-address=localhost", "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0"]
    else:
        start = [program("redis-server"), "--port", str(port), "--dir", str(data), "--bind", "127.0.0.1", "-::1"]
    return [*start, *server["options"]]


def mysql_options(data: Path) -> list[str]:
    sizes = ["--innodb-log-file-size=8M", "--innodb-buffer-pool-size=64M"]
    return ["--no-defaults", f"--datadir={data}", "--character-set-server=utf8mb4", *sizes]


def is_ready(server: Server) -> bool:
    """Whether it answers in its own protocol. PostgreSQL takes connections some time before it takes queries."""
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", server["port"]), 1) as connection:
        if server["kind"] == "postgresql":
            body = struct.pack("!I", 3 << 16) + b"user\0postgres\0\0"
            connection.sendall(struct.pack("!I", len(body) + 4) + body)
            return connection.recv(1) == b"R"
        if server["kind"] == "redis":
            connection.sendall(b"PING\r\n")
            return connection.recv(64).startswith((b"+PONG", b"-NOAUTH"))
        return bool(connection.recv(64))
    return False
