"""A blocking client."""

import os
import ssl
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Self

from .codec import decode, encode
from .codes import ENDS_CONNECTION
from .connection import DELTA, ERROR, EVENTS, MAX_BUFFERED_BYTES, REPLY, Frame
from .errors import BufferFull, Disconnected
from .events import Ack, Events, Listed, ListPage, Page, Subscribe
from .finder import Finder
from .groups import Delta, Unwatch, Watch, Watched
from .messages import (
    Cancel, CancelBatch, EnqueueBatch, Hello, Outcome, Reply, Request, Ticket, new_key,
)

_LAST_REQUEST_ID = 2**32 - 1
_MAX_REQUEST_BYTES = 4 + 2**20
_EVENTS_INBOX = (EVENTS, 0)


@dataclass(frozen=True)
class Pending(Generic[Reply]):
    """A request that was sent. `Client.wait` gives its reply, once."""

    id: int
    reply_type: type[Reply]


class Client:
    """One connection to HOST:PORT, for one thread at a time. Several addresses, with commas, are
    tried in turn, and so is an owner of the `shard` that one of them names.

    With `tls` or a `ca_file`, the server's certificate and name are checked. Every wait ends with
    TimeoutError after `timeout` seconds, and can then be repeated. Replies, events and deltas are
    kept until they are collected, up to `max_buffered_bytes`, and as much again while it writes.

    With `text_ids`, every player is a str, and otherwise an int.
    """

    def __init__(
        self,
        address: str,
        access_key: str = "",
        *,
        tls: bool = False,
        ca_file: str | os.PathLike[str] | None = None,
        shard: str = "",
        timeout: float = 30,
        max_buffered_bytes: int = MAX_BUFFERED_BYTES,
        text_ids: bool = False,
    ) -> None:
        self._text_ids = text_ids
        self.timeout = timeout
        self._max_buffered_bytes = max_buffered_bytes
        self._buffered_bytes = 0
        # By frame type and request id. A frame that has no inbox is skipped.
        self._inboxes: dict[tuple[int, int], deque[Frame]] = {_EVENTS_INBOX: deque()}
        self._last_id = 0
        self._last_error: Outcome | None = None
        context = ssl.create_default_context(cafile=ca_file) if tls or ca_file else None
        hello = Hello(access_key=access_key, shard=shard, has_text_ids=text_ids)
        self._finder = Finder(address.split(","), hello, context)
        self._connect()

    def _connect(self) -> None:
        self._connection, self.welcome = self._finder.find(self.timeout, self._max_buffered_bytes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def send(self, request: Request[Reply]) -> Pending[Reply]:
        """Does not wait for the reply, so that many requests can be on their way."""
        id = self._new_id()
        frame = Frame(request.TYPE, id, encode(request, self._text_ids))
        if frame.size() > _MAX_REQUEST_BYTES:
            raise ValueError("a request has at most 1 MiB: send smaller batches")
        self._inboxes[REPLY, id] = deque()
        self._write(frame)
        return Pending(id, request.REPLY)

    def wait(self, pending: Pending[Reply], timeout: float | None = None) -> Reply:
        """Raises Refused for an error or a failed change. A batch's outcomes are left unchecked."""
        frame = self._collect((REPLY, pending.id), timeout)
        del self._inboxes[REPLY, pending.id]
        if frame.type == ERROR:
            raise decode(Outcome, frame.body).refusal()
        reply = decode(pending.reply_type, frame.body, self._text_ids)
        if isinstance(reply, Outcome):
            reply.check()
        return reply

    def call(self, request: Request[Reply], timeout: float | None = None) -> Reply:
        return self.wait(self.send(request), timeout)

    def enqueue(self, ticket: Ticket) -> int:
        """Gives the ticket's id, or raises Refused."""
        return self.enqueue_batch([ticket])[0].check().id

    def enqueue_batch(self, tickets: Iterable[Ticket]) -> list[Outcome]:
        return self.call(EnqueueBatch(list(tickets))).outcomes

    def cancel(self, player: int | str, ticket: int = 0, *, key: bytes | None = None) -> int:
        """Gives the id of the ticket that ended, or raises Refused."""
        cancel = Cancel(player, ticket, key=new_key() if key is None else key)
        return self.cancel_batch([cancel])[0].check().id

    def cancel_batch(self, cancels: Iterable[Cancel]) -> list[Outcome]:
        return self.call(CancelBatch(list(cancels))).outcomes

    def subscribe(
        self,
        name: str,
        *,
        is_shared: bool = False,
        epoch: int = 0,
        after: int = 0,
        kinds: Iterable[int] = (),
        window: int = 0,
    ) -> bool:
        """Whether it is resumed. If not, events may have been missed: read the `pages`."""
        return self.call(Subscribe(name, is_shared, epoch, after, list(kinds), window)).is_resumed

    def events(self, timeout: float | None = None) -> Events:
        """The next frame of events. If it `follows_gap`, read the `pages`."""
        return decode(Events, self._collect(_EVENTS_INBOX, timeout).body, self._text_ids)

    def ack(self, sequence: int) -> None:
        """Acknowledges that event, and all that this client received before it."""
        self._write(Frame(Ack.TYPE, 0, encode(Ack(sequence))))

    def pages(self, what: Listed = Listed.TICKETS, most: int = 0) -> Iterator[Page]:
        after = 0
        while True:
            page = self.call(ListPage(what, after, most))
            yield page
            if not (after := page.next):
                return

    def watch(self, watched: Watched, id: int = 0) -> int:
        """Gives the number that `delta` and `unwatch` take."""
        pending = self.send(Watch(watched, id))
        self.wait(pending)
        self._inboxes[DELTA, pending.id] = deque()
        return pending.id

    def delta(self, watch: int, timeout: float | None = None) -> Delta:
        """The watch's next frame, for `Replica.apply`."""
        return decode(Delta, self._collect((DELTA, watch), timeout).body, self._text_ids)

    def unwatch(self, watch: int) -> None:
        dropped = self._inboxes.pop((DELTA, watch), deque())
        self._buffered_bytes -= sum(frame.size() for frame in dropped)
        self.call(Unwatch(watch))

    def _new_id(self) -> int:
        while True:
            id = self._last_id = self._last_id % _LAST_REQUEST_ID + 1
            if (REPLY, id) not in self._inboxes and (DELTA, id) not in self._inboxes:
                return id

    def _write(self, frame: Frame) -> None:
        deadline = time.monotonic() + self.timeout
        try:
            self._connection.write(frame.to_bytes(), deadline)
            return
        except Disconnected:
            pass
        while True:  # Ends by raising: the server's own reason, if it gave one.
            self._read(deadline)

    def _collect(self, address: tuple[int, int], timeout: float | None) -> Frame:
        if address not in self._inboxes:
            raise ValueError(f"nothing more is expected for request {address[1]}")
        inbox = self._inboxes[address]
        deadline = time.monotonic() + (self.timeout if timeout is None else timeout)
        while not inbox:
            self._read(deadline)
        self._buffered_bytes -= inbox[0].size()
        return inbox.popleft()

    def _read(self, deadline: float) -> None:
        if self._last_error:
            raise self._last_error.refusal()
        self._sort(self._connection.read(deadline))

    def _sort(self, frame: Frame) -> None:
        if frame.type == ERROR:
            error = decode(Outcome, frame.body)
            if frame.id == 0 or error.code in ENDS_CONNECTION:
                self._last_error = error
                self.close()
        inbox = self._inboxes.get((REPLY if frame.type == ERROR else frame.type, frame.id))
        if inbox is None:
            return
        inbox.append(frame)
        self._buffered_bytes += frame.size()
        if self._buffered_bytes > self._max_buffered_bytes:
            self.close()
            raise BufferFull(f"over {self._max_buffered_bytes} bytes wait to be collected")
