"""Just enough DNS to give each name that a build asks for a stand-in address, by which its connections are known."""

import re
import struct
from dataclasses import dataclass
from enum import IntEnum
from ipaddress import IPv4Address, IPv4Network

STAND_INS = IPv4Network("198.18.0.0/15")
_HEADER = 12
_TYPE_A = b"\0\1\0\1"
_LABEL = re.compile(rb"[-\w]{1,63}")


class Status(IntEnum):
    OK = 0
    SERVER_FAILURE = 2
    NO_SUCH_NAME = 3


@dataclass(frozen=True)
class Query:
    name: str
    packet: bytes
    """The header and the question."""

    @classmethod
    def parse(cls, packet: bytes) -> "Query | None":
        """None unless the packet is one question about a host's name."""
        if len(packet) <= _HEADER or packet[2] & 0xF8 or packet[4:6] != b"\0\1":
            return None
        labels, at = [], _HEADER
        while at < len(packet) and (length := packet[at]):
            labels.append(packet[at + 1 : at + 1 + length])
            at += 1 + length
        if not labels or at + 5 > len(packet) or at > _HEADER + 254 or not all(map(_LABEL.fullmatch, labels)):
            return None
        return cls(b".".join(labels).decode().lower(), packet[: at + 5])

    def reply(self, status: Status, address: IPv4Address | None = None) -> bytes:
        """A question for anything but an IPv4 address gets an empty answer."""
        answer = b""
        if address and self.packet.endswith(_TYPE_A):
            answer = b"\xc0\x0c" + _TYPE_A + struct.pack("!IH", 60, 4) + address.packed
        counts = struct.pack("!5H", 0x8180 | status, 1, bool(answer), 0, 0)
        return self.packet[:2] + counts + self.packet[_HEADER:] + answer


class StandIns:
    def __init__(self) -> None:
        self._addresses: dict[str, IPv4Address] = {}
        self._names: dict[str, str] = {}

    def address_of(self, name: str) -> IPv4Address | None:
        """None once the addresses have run out."""
        if name not in self._addresses and len(self._addresses) + 1 < STAND_INS.num_addresses:
            self._addresses[name] = address = STAND_INS[len(self._addresses) + 1]
            self._names[str(address)] = name
        return self._addresses.get(name)

    def host_of(self, address: str) -> str:
        """The name that an address stands for, or else the address itself."""
        return self._names.get(address, address)
