"""A client that outlives its server."""

import time
from dataclasses import dataclass
from typing import Any

from .client import Client
from .codec import decode, encode
from .connection import ERROR, EVENTS, REPLY, Frame
from .errors import Disconnected, Refused
from .events import Ack, Events, Subscribe, Subscribed
from .finder import is_temporary
from .groups import Watch

_ECHO = 7
_QUIET_BEFORE_AN_ECHO = 1
_PATIENCE_WITH_AN_ECHO = 4


@dataclass
class _Place:
    """A subscription, as it would be asked for again."""

    request: Subscribe
    asked_again_as: int = 0
    epoch: int = 0  # Of the events that the caller got last.
    is_behind: bool = False  # Those came through an earlier connection.


class ResumingClient(Client):
    """Looks for a server for `resume_seconds`, at first and whenever it loses one.

    It then subscribes and watches as before, and sends what was unanswered again, so every change
    needs its key. If events may have been missed, the next frame of them `follows_gap`.
    Acknowledge a frame's events before asking for the next frame.
    """

    def __init__(self, *arguments: Any, resume_seconds: float = 30, **options: Any) -> None:
        self._resume_seconds = resume_seconds
        self._unanswered: dict[int, Frame] = {}
        self._watches: dict[int, Frame] = {}
        self._place: _Place | None = None
        self._is_closed = False
        super().__init__(*arguments, **options)

    def close(self) -> None:
        self._is_closed = True
        super().close()

    def events(self, timeout: float | None = None) -> Events:
        frame = super().events(timeout)
        if self._place and frame.events:
            self._place.epoch, self._place.is_behind = frame.epoch, False
        return frame

    def ack(self, sequence: int) -> None:
        place = self._place
        if place and not place.request.is_shared:
            place.request.epoch, place.request.after = place.epoch, sequence
        # On another connection it would acknowledge other events.
        if not (place and place.is_behind):
            super().ack(sequence)

    def unwatch(self, watch: int) -> None:
        self._watches.pop(watch, None)
        super().unwatch(watch)

    def _connect(self) -> None:
        deadline = time.monotonic() + self._resume_seconds
        self._asked_for_echo_at: float | None = None
        while True:
            try:
                super()._connect()
                self._heard_at = time.monotonic()
                return
            except (OSError, Refused) as error:
                if not is_temporary(error) or time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def _write(self, frame: Frame) -> None:
        if frame.type != Ack.TYPE:
            self._unanswered[frame.id] = frame
        self._try_to_write(frame.to_bytes())

    def _try_to_write(self, data: bytes) -> None:
        try:
            self._connection.write(data, time.monotonic() + _PATIENCE_WITH_AN_ECHO)
        except (Disconnected, TimeoutError):
            pass  # The connection is closed, which the next read will see.

    def _read(self, deadline: float) -> None:
        if self._last_error:
            if not is_temporary(self._last_error.refusal()):
                raise self._last_error.refusal()
            return self._resume()
        try:
            frame = self._connection.read(min(deadline, time.monotonic() + _QUIET_BEFORE_AN_ECHO))
        except Disconnected:
            if self._is_closed:
                raise
            return self._resume()
        except TimeoutError:
            self._check_for_silence()
            if time.monotonic() >= deadline:
                raise
            return None
        self._heard_at, self._asked_for_echo_at = time.monotonic(), None
        if frame.type in (REPLY, ERROR):
            self._note_answer(frame)
        return self._sort(frame)

    def _check_for_silence(self) -> None:
        now = time.monotonic()
        if self._asked_for_echo_at is not None:
            if now - self._asked_for_echo_at > _PATIENCE_WITH_AN_ECHO:
                self._connection.close("the server has fallen silent")
        elif now - self._heard_at >= _QUIET_BEFORE_AN_ECHO:
            self._asked_for_echo_at = now
            self._try_to_write(Frame(_ECHO, self._new_id()).to_bytes())

    def _note_answer(self, answer: Frame) -> None:
        if self._place and answer.id == self._place.asked_again_as != 0:
            self._place.asked_again_as = 0
            if answer.type == ERROR or not decode(Subscribed, answer.body).is_resumed:
                self._sort(Frame(EVENTS, 0, encode(Events(self.welcome.epoch, True, []))))
        request = self._unanswered.pop(answer.id, None)
        if request and answer.type == REPLY:
            if request.type == Subscribe.TYPE:
                self._place = _Place(decode(Subscribe, request.body))
            if request.type == Watch.TYPE:
                self._watches[request.id] = request

    def _resume(self) -> None:
        self._connection.close()
        self._connect()
        self._last_error, self._is_closed = None, False
        frames = [*self._watches.values(), *self._unanswered.values()]
        if place := self._place:
            stale = self._inboxes[EVENTS, 0]
            gaps = [frame for frame in stale if decode(Events, frame.body).follows_gap]
            self._buffered_bytes -= sum(frame.size() for frame in stale)
            stale.clear()
            if gaps:
                self._sort(Frame(EVENTS, 0, encode(Events(self.welcome.epoch, True, []))))
            place.is_behind, place.asked_again_as = True, self._new_id()
            frames.insert(0, Frame(Subscribe.TYPE, place.asked_again_as, encode(place.request)))
        self._try_to_write(b"".join(frame.to_bytes() for frame in frames))
