"""Makes each server's first data while the image is built. Nothing listens, since a build has a network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, "/opt/services")

from servers import HERE, SOCKET_FOLDERS, Server, declared, mysql_options, name_of, program


def run(*arguments: str, sql: str = "") -> None:
    done = subprocess.run(arguments, input=sql.encode(), user="nobody", cwd="/")
    if done.returncode:
        sys.exit(f"error: {Path(arguments[0]).name} could not set the database up")


def quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark


def postgresql(server: Server, data: Path) -> None:
    small = ("--wal-segsize=1", "--no-sync")
    run(program("initdb"), "-D", str(data), "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", *small)
    users = sorted({"root", "tester", *server["users"]} - {"postgres"})
    databases = sorted({*server["users"], *server["databases"]} - {"postgres", "template0", "template1"})
    statements = [
        *(f"CREATE EXTENSION IF NOT EXISTS {quoted(name)} CASCADE" for name in server["extensions"]),
        *(f"CREATE ROLE {quoted(name)} SUPERUSER CREATEDB CREATEROLE LOGIN" for name in users),
        *(f"CREATE DATABASE {quoted(name)}" for name in databases),
    ]
    alone = (program("postgres"), "--single", "-F", "-D", str(data), "-c", "exit_on_error=on")
    run(*alone, "template1", sql="".join(f"{statement}\n" for statement in statements))
    run(*alone, "postgres", sql="".join(f"{statement}\n" for statement in statements[: len(server["extensions"])]))


def mysql(server: Server, data: Path) -> None:
    run(program("mariadb-install-db"), *mysql_options(data), "--auth-root-authentication-method=normal")
    sql = "".join(f"CREATE DATABASE IF NOT EXISTS {quoted(name, '`')};\n" for name in server["databases"])
    run(program("mariadbd"), *mysql_options(data), "--bootstrap", sql=sql)
    (data / "ibtmp1").unlink(missing_ok=True)


def main() -> None:
    for server in declared():
        data = HERE / "data" / name_of(server)
        data.mkdir(parents=True)
        shutil.chown(data, "nobody")
        if folder := SOCKET_FOLDERS.get(server["kind"]):
            os.makedirs(folder, exist_ok=True)
            os.chmod(folder, 0o777)
            {"postgresql": postgresql, "mysql": mysql}[server["kind"]](server, data)


main()
