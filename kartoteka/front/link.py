"""The connection between a front and an engine.

A frame is one byte for its kind, four for its length, and that many more. The front sends its SECRET,
and goes on only if the engine sends the other one. Its HELLO is answered by ACCEPTED, ELSEWHERE or DECLINED.
"""

import _thread

from kartoteka.ipc import Socket

SECRET = b"s"
HELLO = b"h"  # a marshalled dict: the arguments, the folder, the environment, and what the streams are
ACCEPTED = b"a"  # with the names of the tools that write, between spaces
ELSEWHERE = b"w"  # with the key of the engine that these settings need
DECLINED = b"d"  # the front is to do this itself
STDIN = b"0"  # one message of MCP; empty at the end
STDOUT = b"1"
STDERR = b"2"
EXIT = b"x"  # with the status, as one byte
PING = b"p"  # comes back once all before it has been read
HEARTBEAT = b"b"

MAX_BACKLOG_BYTES = 64 * 2**20  # of MCP requests that wait
HEARTBEAT_SECONDS = 1.0
# An engine is hung after two such silences in a row. One alone may mean that the whole machine slept.
SILENCE_SECONDS = 2.5

_HEAD = 5
_READ_BYTES = 2**16


class Link:
    """Any thread may send, and one receives. A lost link is an OSError, a silent one a TimeoutError."""

    def __init__(self, socket: Socket) -> None:
        self.socket = socket
        self._sending = _thread.allocate_lock()
        self._unread = bytearray()

    def send(self, kind: bytes, payload: bytes = b"") -> None:
        frame = kind + len(payload).to_bytes(4) + payload
        with self._sending:
            sent = self.socket.send(frame)
            while sent < len(frame):  # with `sendall` the time limit would be for the whole frame
                sent += self.socket.send(memoryview(frame)[sent:])

    def receive(self, longest: int = 2**32) -> tuple[bytes, bytes]:
        """The next frame that is no heartbeat."""
        unread = self._unread
        while True:
            while len(unread) < _HEAD or len(unread) < (end := _HEAD + int.from_bytes(unread[1:_HEAD])):
                if len(unread) > _HEAD + longest or not (data := self._read()):
                    raise ConnectionResetError
                unread += data
            kind, payload = bytes(unread[:1]), bytes(unread[_HEAD:end])
            del unread[:end]
            if kind != HEARTBEAT:
                return kind, payload

    def _read(self) -> bytes:
        try:
            return self.socket.recv(_READ_BYTES)
        except TimeoutError:
            return self.socket.recv(_READ_BYTES)

    def shut(self, how: int = 2) -> None:
        """Ends both ways, or with 1 only sending. Threads that wait on it are woken."""
        try:
            self.socket.shutdown(how)
        except OSError:
            pass
