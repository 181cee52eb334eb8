"""Opening sockets inside a container's network namespace, from the host and without root."""

import ctypes
import fcntl
import os
import socket
import struct
from collections.abc import Sequence

from swestream_tui.sandbox.fence.dns import STAND_INS

IP_PKTINFO = 8
_NS_GET_USERNS = 0xB701
_RTM_NEWADDR, _RTM_NEWROUTE = 20, 24
_LOOPBACK = struct.pack("=I", 1)


def listen_inside(pid: int, identity: str, ports: Sequence[int]) -> tuple[socket.socket, list[socket.socket]]:
    """A DNS socket, and a TCP listener for each port. They receive whatever the container sends to any address.

    `identity` is what `readlink /proc/self/ns/net` printed in the container. Call this before any thread is started.
    """
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    # Podman's process ids mean nothing here if it runs in another PID namespace, and no other routes may be changed.
    if os.readlink(f"/proc/self/fd/{network}") != identity or _is_ours(network, "net"):
        raise OSError(f"process {pid} is not the sandbox")
    ours, theirs = socket.socketpair()
    if (child := os.fork()) == 0:  # Without root there is no way back out of a namespace, so a child goes in.
        try:
            _enter(network)
            sockets = _listen(ports)
            socket.send_fds(theirs, [b"ready"], [each.fileno() for each in sockets])
        except OSError as error:
            theirs.sendall(str(error).encode())
        finally:
            os._exit(0)
    theirs.close()
    message, descriptors, _, _ = socket.recv_fds(ours, 1024, len(ports) + 1)
    os.waitpid(child, 0)
    os.close(network)
    ours.close()
    if not descriptors:
        raise OSError(message.decode())
    dns, *listeners = (socket.socket(fileno=descriptor) for descriptor in descriptors)
    return dns, listeners


def _is_ours(namespace: int, kind: str) -> bool:
    return os.path.samestat(os.fstat(namespace), os.stat(f"/proc/self/ns/{kind}"))


def _enter(network: int) -> None:
    owner = fcntl.ioctl(network, _NS_GET_USERNS)
    libc = ctypes.CDLL(None, use_errno=True)  # `os.setns` needs Python 3.12.
    for namespace in [network] if _is_ours(owner, "user") else [owner, network]:
        if libc.setns(namespace, 0):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _listen(ports: Sequence[int]) -> list[socket.socket]:
    # `ip address add ADDRESS/32 dev lo`: some resolvers give up unless there is an address besides 127.0.0.1.
    _configure(_RTM_NEWADDR, struct.pack("=4B", socket.AF_INET, 32, 0, 0) + _LOOPBACK, 2, STAND_INS[0].packed)
    # `ip route add local default dev lo table local`
    _configure(_RTM_NEWROUTE, struct.pack("=8BI", socket.AF_INET, 0, 0, 0, 255, 3, 254, 2, 0), 4, _LOOPBACK)
    dns = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    dns.setsockopt(socket.IPPROTO_IP, IP_PKTINFO, 1)
    dns.bind(("", 53))
    return [dns, *(socket.create_server(("", port)) for port in ports)]


def _configure(kind: int, message: bytes, attribute: int, value: bytes) -> None:
    """Sends the kernel a netlink request with one attribute."""
    body = message + struct.pack("=HH", 4 + len(value), attribute) + value
    request_acknowledge_create = 0x405
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        kernel.send(struct.pack("=IHHII", 16 + len(body), kind, request_acknowledge_create, 1, 0) + body)
        if error := -struct.unpack_from("=i", kernel.recv(4096), 16)[0]:
            raise OSError(error, os.strerror(error))
