"""Opening a port. `flags` is how the options for its host and port start, for the errors."""

import errno
import socket
from typing import Any

from formgrove.daemon.errors import UserError


def resolve(host: str, port: int, flags: str = "--") -> tuple[socket.AddressFamily, Any]:
    try:
        # IPv4 first, since that is where the commands look for `localhost`'s daemon.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise UserError(f"{flags}host {host!r} is not an address: {error}") from error
    return family, address


def listen(family: socket.AddressFamily, address: Any, flags: str = "--") -> socket.socket:
    host, port, *_ = address
    try:
        return socket.create_server(address, family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise UserError(f"{flags}host {host} is not an address of this machine") from error
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"can't be used: {error}"
        raise UserError(f"port {port} {cause}; choose another with {flags}port") from error


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
