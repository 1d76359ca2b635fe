"""One connection. It never blocks, and all that it holds is bounded."""

import selectors
import socket
from collections import deque
from collections.abc import Iterable

from hrsi_sim.usarsim.players import Player
from hrsi_sim.usarsim.syntax import Lines

PACKET = 4096  # bytes read in one turn, so that a flood leaves others theirs
BEHIND = 64 * 1024  # bytes unsent, above which the stream is skipped
CHOKED = 256 * 1024  # above which its commands wait too


class Client:
    def __init__(self, connection: socket.socket, name: str) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BEHIND)  # keeps its data fresh
        self.socket, self.name = connection, name
        self.player: Player | None = None
        self.inbox: deque[bytes] = deque()
        self.open = True
        self.has_moved = False  # in lock step: it has taken this turn
        self.is_idle = False  # in lock step: it is no longer waited for
        self.faults = 0
        self._lines = Lines()
        self._unsent = bytearray()

    @property
    def is_behind(self) -> bool:
        return len(self._unsent) > BEHIND

    @property
    def has_request(self) -> bool:
        """Whether a line is waiting, and may be taken now."""
        return bool(self.inbox) and not self.has_moved and len(self._unsent) < CHOKED

    @property
    def interest(self) -> int:
        return selectors.EVENT_READ * (not self.inbox) | selectors.EVENT_WRITE * bool(self._unsent)

    def send(self, lines: Iterable[str]) -> None:
        self._unsent += "".join(f"{line}\r\n" for line in lines).encode("ascii")

    def flush(self) -> None:
        try:
            if self._unsent:
                del self._unsent[: self.socket.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self.open = False

    def receive(self) -> None:
        try:
            data = self.socket.recv(PACKET)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self.open &= bool(data)
        self.inbox += self._lines.feed(data)
