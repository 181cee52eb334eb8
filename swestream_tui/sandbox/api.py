"""Podman's REST API on the event loop. Its errors become ours here."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

from podman.api import APIClient
from podman.errors import APIError

from swestream_tui.domain.errors import Trouble
from swestream_tui.sandbox.service import Service

VERSION = "4.0.0"


class Refused(Trouble):
    """Podman answered with an error status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"Podman: {message}")
        self.status = status


class Api:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._client = APIClient(f"http+unix://{quote(service.socket, safe='')}", VERSION, max_pool_size=64)
        self._client.trust_env = False
        self._threads = ThreadPoolExecutor(64, "podman")

    async def call(self, method: str, path: str, body: object = None, seconds: float = 300, **query: Any) -> Any:
        """Sends a request and returns the reply's JSON. If the reply is a stream of objects, it returns the last."""
        await self.service.ensure()

        def send() -> Any:
            try:
                data = None if body is None else json.dumps(body)
                reply = getattr(self._client, method)(path, params=query, timeout=seconds, **_payload(data))
            except (APIError, OSError) as error:
                raise Trouble(f"Podman does not answer at {self.service.socket}.") from error
            last = reply.text.strip().rpartition("\n")[2]
            value = json.loads(last) if last.startswith(("{", "[")) else last
            if reply.status_code >= 400:
                raise Refused(reply.status_code, value.get("message", last) if isinstance(value, dict) else last)
            return value

        return await asyncio.get_running_loop().run_in_executor(self._threads, send)

    async def attach(self, container: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """The container's stdin and output. podman-py has no call for this that does not block."""
        reader, writer = await asyncio.open_unix_connection(self.service.socket)
        writer.write(
            f"POST /v{VERSION}/libpod/containers/{container}/attach?stream=1&stdin=1&stdout=1&stderr=1 HTTP/1.1\r\n"
            "Host: podman\r\nConnection: Upgrade\r\nUpgrade: tcp\r\nContent-Length: 0\r\n\r\n".encode()
        )
        try:
            status = (await reader.readuntil(b"\r\n\r\n")).split()[1]
            if status not in (b"101", b"200"):
                # Attaching is what sets the container up, so this is where the runtime's errors come.
                body = await reader.readuntil(b"}\n")
                raise Refused(int(status), json.loads(body[body.index(b"{") :])["message"])
        except BaseException:
            writer.close()
            raise
        return reader, writer

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()
        self.service.close()


def _payload(data: str | None) -> dict[str, Any]:
    return {} if data is None else {"data": data, "headers": {"Content-Type": "application/json"}}
