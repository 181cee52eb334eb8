"""Where a build may connect: to the Internet, and to the hosts that the user has named."""

import asyncio
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import psutil

from swestream_tui.sandbox.fence.dns import STAND_INS

Address = IPv4Address | IPv6Address
Endpoint = tuple[str, int]

PUBLIC_PORTS = (80, 443, 9418)
"""HTTP, HTTPS and git's own protocol."""
_LOCAL = [
    ip_network(network)
    for network in (
        *("0.0.0.0/8", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
        "100.64.0.0/10",  # Carriers' networks, and mesh VPNs.
        "192.0.0.0/24",
        "168.63.129.16/32",  # Azure gives its hosts' own services a public address.
        "224.0.0.0/3",
    )
]
_IPV6_INTERNET = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_LOOKUP_SECONDS = 60


class Policy:
    def __init__(self, named: Collection[Endpoint]) -> None:
        """`named` are the mirrors and proxies, which may be local."""
        self._named = named
        self._lookups: dict[str, tuple[float, asyncio.Task[list[Address]]]] = {}

    @property
    def ports(self) -> list[int]:
        return sorted({*PUBLIC_PORTS, *(port for _, port in self._named)})

    async def allowed(self, host: str, port: int | None = None) -> list[Address]:
        """Those of the host's addresses that a build may reach at this port, or at any. Raises `socket.gaierror`.

        Connect to these, and not to the name, which may mean another address by then.
        """
        addresses = await self._addresses(host)
        own = list(_own_networks())
        allowed = {each for each in addresses if port in (None, *PUBLIC_PORTS) and not is_local(each, own)}
        if len(allowed) < len(addresses):
            for name in {name for name, at in self._named if port in (None, at)}:
                with suppress(socket.gaierror):
                    allowed.update(await self._addresses(name))
        return [each for each in addresses if each in allowed]

    async def _addresses(self, host: str) -> list[Address]:
        """Installers open many connections at once, and name servers drop such bursts, so they share a lookup."""
        now = time.monotonic()
        self._lookups = {name: each for name, each in self._lookups.items() if each[0] > now}
        if host not in self._lookups:
            self._lookups[host] = (now + _LOOKUP_SECONDS, asyncio.create_task(_resolve(host)))
        try:
            return await asyncio.shield(self._lookups[host][1])
        except socket.gaierror:
            self._lookups.pop(host, None)
            raise


def is_local(address: Address, own: Collection[IPv4Network | IPv6Network] = ()) -> bool:
    """Whether the address is private, or lies in one of the host's `own` networks."""
    if isinstance(address, IPv6Address):
        carried = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if carried:
            return is_local(carried, own)
        if address not in _IPV6_INTERNET:
            return True
    return any(address in network for network in (*_LOCAL, *own))


def _own_networks() -> Iterator[IPv4Network | IPv6Network]:
    """The host's addresses, and the subnets that it is on. They are read anew, since laptops move."""
    for entries in psutil.net_if_addrs().values():
        for entry in entries:
            if entry.family in (socket.AF_INET, socket.AF_INET6):
                address = ip_address(entry.address.partition("%")[0])
                yield ip_network(address)
                # Some VPNs give every name a stand-in address, as we do, so that subnet is the whole Internet.
                if entry.netmask and address not in STAND_INS:
                    yield ip_network((address, int(ip_address(entry.netmask)).bit_count()), strict=False)


async def _resolve(host: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
