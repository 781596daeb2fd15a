"""What the client raises, besides TimeoutError and the OSError of a failed connect."""

from .codes import Code


class MusterError(Exception):
    pass


class Refused(MusterError):
    """The server said no. A `retry_ms` other than 0 says when to ask again."""

    def __init__(self, code: int, message: str = "", retry_ms: int = 0, id: int = 0) -> None:
        super().__init__(code, message, retry_ms, id)
        self.code = Code(code)
        self.message = message
        self.retry_ms = retry_ms
        self.id = id

    def __str__(self) -> str:
        return f"{self.code.name.lower()} ({self.code.value}): {self.message}"


class Disconnected(MusterError, ConnectionError):
    """The connection has ended. Send what was unanswered through another, with the same keys."""


class Malformed(MusterError):
    """Bytes that are not the protocol."""


class BufferFull(MusterError):
    """More has arrived than the caller has collected. The connection is closed."""
