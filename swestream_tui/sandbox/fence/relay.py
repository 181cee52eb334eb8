"""The process that carries one container's connections. It ends when its stdin does, and so with the engine.

Arguments: the container's process id, its network namespace, and each named HOST:PORT.
It prints `ready`, and then a line for each destination that it has `refused`, and each host that it has `reached`.
"""

import asyncio
import socket
import struct
import sys
from collections import defaultdict
from contextlib import suppress

from swestream_tui.sandbox.fence.dns import Query, StandIns, Status
from swestream_tui.sandbox.fence.namespace import IP_PKTINFO, listen_inside
from swestream_tui.sandbox.fence.policy import Address, Policy

MOST_CONNECTIONS = 400
"""More wait their turn. Each takes two of the 1,024 files that a process may usually open."""
MOST_QUERIES = 256
MOST_TOLD = 20
CONNECT_SECONDS = 30
STAGGER_SECONDS = 0.25
"""How long one address gets before the next is tried beside it."""


class Relay:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._stand_ins = policy, StandIns()
        self._told: defaultdict[str, set[str]] = defaultdict(set)
        self._room = asyncio.Semaphore(MOST_CONNECTIONS)
        self._queries: set[asyncio.Task[None]] = set()

    async def serve(self, dns: socket.socket, listeners: list[socket.socket]) -> None:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()
        for each in (dns, *listeners):
            each.setblocking(False)
        loop.add_reader(dns, self._take_query, dns)
        loop.add_reader(sys.stdin, ended.set)
        accepting = [asyncio.create_task(self._accept(listener)) for listener in listeners]
        print("ready", flush=True)
        await asyncio.wait([*accepting, asyncio.create_task(ended.wait())], return_when=asyncio.FIRST_COMPLETED)

    def _take_query(self, dns: socket.socket) -> None:
        packet, control, _, sender = dns.recvmsg(512, 64)
        if (query := Query.parse(packet)) and len(self._queries) < MOST_QUERIES:
            # The reply must come from the address that was asked, whichever name server the image names.
            source = [(socket.IPPROTO_IP, IP_PKTINFO, bytes(4) + control[0][2][8:] + bytes(4))]

            async def answer() -> None:
                with suppress(OSError):
                    dns.sendmsg([await self._reply(query)], source, 0, sender)

            task = asyncio.create_task(answer())
            self._queries.add(task)
            task.add_done_callback(self._queries.discard)

    async def _reply(self, query: Query) -> bytes:
        try:
            allowed = await self._policy.allowed(query.name)
        except socket.gaierror as error:
            return query.reply(Status.SERVER_FAILURE if error.errno == socket.EAI_AGAIN else Status.NO_SUCH_NAME)
        if not allowed:
            self._tell("refused", query.name)
            return query.reply(Status.NO_SUCH_NAME)
        return query.reply(Status.OK, self._stand_ins.address_of(query.name))

    async def _accept(self, listener: socket.socket) -> None:
        connections: set[asyncio.Task[None]] = set()
        while True:
            inside, _ = await asyncio.get_running_loop().sock_accept(listener)
            await self._room.acquire()
            connections.add(task := asyncio.create_task(self._carry(inside)))
            task.add_done_callback(connections.discard)

    async def _carry(self, inside: socket.socket) -> None:
        with inside:
            try:
                address, port = inside.getsockname()
                host = self._stand_ins.host_of(address)
                if not (addresses := await self._policy.allowed(host, port)):
                    self._tell("refused", f"{host}:{port}")
                    raise ConnectionRefusedError
                with await _connect(addresses, port) as outside:
                    self._tell("reached", host)
                    async with asyncio.TaskGroup() as both_ways:
                        both_ways.create_task(_copy(inside, outside))
                        both_ways.create_task(_copy(outside, inside))
            except* OSError:
                # A reset, so that no tool takes a download that broke off for a whole one.
                inside.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            finally:
                self._room.release()

    def _tell(self, event: str, destination: str) -> None:
        if destination not in (told := self._told[event]) and len(told) < MOST_TOLD:
            told.add(destination)
            print(event, destination, flush=True)


async def _connect(addresses: list[Address], port: int) -> socket.socket:
    """Connects to the first address that answers, so that broken IPv6 costs no time."""
    attempts = [asyncio.create_task(_attempt(each, port, n * STAGGER_SECONDS)) for n, each in enumerate(addresses)]
    try:
        for attempt in asyncio.as_completed(attempts, timeout=CONNECT_SECONDS):
            with suppress(OSError):
                return await attempt
        raise ConnectionRefusedError
    finally:
        for task in attempts:
            task.cancel()


async def _attempt(address: Address, port: int, delay: float) -> socket.socket:
    await asyncio.sleep(delay)
    outside = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
    try:
        outside.setblocking(False)
        await asyncio.get_running_loop().sock_connect(outside, (str(address), port))
    except BaseException:
        outside.close()
        raise
    return outside


async def _copy(source: socket.socket, target: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while data := await loop.sock_recv(source, 2**18):
        await loop.sock_sendall(target, data)
        await asyncio.sleep(0)  # Neither call yields while there is data, and the other connections would starve.
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def main(pid: str, identity: str, *named: str) -> None:
    policy = Policy([(host, int(port)) for host, _, port in (each.rpartition(":") for each in named)])
    try:
        sockets = listen_inside(int(pid), identity, policy.ports)
    except OSError as error:
        print(error)
        return
    asyncio.run(Relay(policy).serve(*sockets))


if __name__ == "__main__":
    main(*sys.argv[1:])
