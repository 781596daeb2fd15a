"""Frames over TCP or TLS. Deadlines are times of `time.monotonic`."""

import selectors
import socket
import ssl
import struct
import time
from typing import NamedTuple

from .errors import BufferFull, Disconnected, Malformed

REPLY = 128
ERROR = 129
EVENTS = 130
DELTA = 131

MAX_BUFFERED_BYTES = 64 << 20
_MAX_SERVER_FRAME_BYTES = 4 << 20
_CHUNK_BYTES = 64 << 10
_HEADER = struct.Struct("<IHI")
_LENGTH_BYTES = 4
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class Frame(NamedTuple):
    type: int
    id: int
    body: bytes = b""

    def size(self) -> int:
        return _HEADER.size + len(self.body)

    def to_bytes(self) -> bytes:
        return _HEADER.pack(self.size() - _LENGTH_BYTES, self.type, self.id) + self.body


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal():
        raise ValueError(f"{address!r} is not HOST:PORT")
    return host.strip("[]"), int(port)


class Connection:
    def __init__(
        self,
        address: str,
        timeout: float,
        tls: ssl.SSLContext | None = None,
        max_buffered_bytes: int = MAX_BUFFERED_BYTES,
    ) -> None:
        host, port = split_address(address)
        self._socket = socket.create_connection((host, port), timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self._socket = tls.wrap_socket(self._socket, server_hostname=host)
        self._socket.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._max_buffered_bytes = max_buffered_bytes
        self._received = bytearray()
        self._ending: str | None = None

    def close(self, reason: str = "the connection is closed") -> None:
        """Frames that have arrived can still be read."""
        self._ending = self._ending or reason
        self._selector.close()
        self._socket.close()

    def write(self, data: bytes, deadline: float) -> None:
        """Reads meanwhile, as the server stops reading from a client that does not."""
        unsent = memoryview(data)
        while unsent:
            self._check_open()
            try:
                unsent = unsent[self._socket.send(unsent[:_CHUNK_BYTES]):]
            except _WOULD_BLOCK:
                if not self._wait(selectors.EVENT_READ | selectors.EVENT_WRITE, deadline):
                    self.close("a write timed out")  # Nothing can follow half a frame.
                    raise TimeoutError("the server does not read") from None
                self._receive()
            except OSError as error:
                while self._receive():  # The server's last frame may say why.
                    pass
                self.close(str(error))

    def read(self, deadline: float) -> Frame:
        while (frame := self._take_frame()) is None:
            self._check_open()
            if not self._receive() and not self._ending:
                if not self._wait(selectors.EVENT_READ, deadline):
                    raise TimeoutError("the server sent nothing in time")
        return frame

    def _check_open(self) -> None:
        if self._ending:
            raise Disconnected(self._ending)

    def _wait(self, events: int, deadline: float) -> bool:
        self._selector.modify(self._socket, events)
        seconds = deadline - time.monotonic()
        # In steps, as the system call takes no endless wait.
        return seconds > 0 and (bool(self._selector.select(min(seconds, 3600))) or seconds > 3600)

    def _receive(self) -> bool:
        try:
            data = self._socket.recv(_CHUNK_BYTES)
        except _WOULD_BLOCK:
            return False
        except OSError as error:
            self.close(str(error))
            return False
        if not data:
            self.close("the server closed the connection")
        self._received += data
        if len(self._received) > self._max_buffered_bytes:
            self.close()
            raise BufferFull(f"over {self._max_buffered_bytes} bytes wait to be read")
        return bool(data)

    def _take_frame(self) -> Frame | None:
        if len(self._received) < _HEADER.size:
            return None
        length, frame_type, id = _HEADER.unpack_from(self._received)
        end = _LENGTH_BYTES + length
        if end < _HEADER.size or length > _MAX_SERVER_FRAME_BYTES:
            self.close()
            raise Malformed(f"a frame of {length} bytes: is this a Muster server, without TLS?")
        if len(self._received) < end:
            return None
        body = bytes(self._received[_HEADER.size:end])
        del self._received[:end]
        return Frame(frame_type, id, body)
