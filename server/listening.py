"""Where the HTTP server listens, the names it answers to, and who may come in.

All of it is settled before the index starts and fastmcp is imported, so a mistake fails at once.
"""

import errno
import ipaddress
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from indexer.api import KartotekaError
from server.tokens.keyring import Keyring

_BACKLOG = 1024
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::\d{1,5})?")


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    names: frozenset[str]  # good as Host and Origin, besides those of loopback
    keyring: Keyring | None

    @property
    def url(self) -> str:
        address, port = self.socket.getsockname()[:2]
        return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def listen(host: str, port: int, allowed_hosts: Sequence[str], tokens: Path | None) -> Listener:
    names = {_allowed_name(name) for given in allowed_hosts for name in given.split(",")}
    family, kind, protocol, _, address = _resolve(host.strip("[]"), port)
    if tokens is None and (names or not is_loopback(address[0])):
        flag = "--allow-host" if names else f"--host {host}"
        raise KartotekaError(
            "forbidden",
            f"{flag} opens the server to other machines, so it needs --tokens FILE. "
            "Create one with `kartoteka token add NAME --role reader --tokens FILE`.",
        )
    keyring = Keyring(tokens) if tokens else None
    dualstack = family == socket.AF_INET6 and socket.has_dualstack_ipv6()
    try:
        bound = socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=dualstack)
    except OSError as error:
        fault = f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --host or --port."
        if error.errno == errno.EADDRINUSE:
            fault = f"Port {port} on {host} is already in use. Free it, or choose another --port."
        raise KartotekaError("unavailable", fault) from None
    if tokens and not ipaddress.ip_address(address[0]).is_unspecified:
        names.add(host.strip("[]").lower())
    # asyncio turns Nagle's delay off only on sockets that name their protocol.
    return Listener(socket.socket(family, kind, protocol, bound.detach()), frozenset(names), keyring)


def host_name(authority: str) -> str | None:
    """`Example.org:8000` as `example.org`, `[::1]` as `::1`; None if it is no host."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return (match[1] or match[2]) if match else None


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _allowed_name(given: str) -> str:
    authority = given.strip().split("://")[-1].partition("/")[0]
    if name := host_name(authority):
        return name
    raise KartotekaError(
        "invalid_argument",
        f"--allow-host {given!r} is not a host name. Give each name in full and in ASCII, "
        "such as search.example.org.",
    )


def _resolve(host: str, port: int) -> tuple[Any, ...]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (OSError, UnicodeError):
        raise KartotekaError(
            "invalid_argument",
            f"--host {host!r} is not a known name or address. Give one of this machine's, such as "
            "127.0.0.1, and the port with --port.",
        ) from None
    # Of a name's addresses, more clients try the IPv4 one.
    return min(found, key=lambda each: each[0] != socket.AF_INET)
