"""Subscriptions, their events, and the pages that stand in for events that were missed."""

from dataclasses import dataclass, field
from functools import cached_property

from . import groups
from .codec import U16, U32, U64, Choice, HoldsRecord, decode
from .messages import EventBody, Match, Request, TicketEnded, TicketInfo

_CORE_BODIES: tuple[type[EventBody], ...] = (Match, TicketEnded)
_BODIES = {body.KIND: body for body in _CORE_BODIES + groups.EVENT_BODIES}


@dataclass
class Subscribed:
    is_resumed: bool


@dataclass
class Subscribe(Request[Subscribed]):
    TYPE = 4
    REPLY = Subscribed
    name: str
    is_shared: bool = False
    epoch: U64 = 0
    after: U64 = 0
    kinds: list[U16] = field(default_factory=list)
    window: U32 = 0


@dataclass
class Ack:
    """No `Request`, as nothing answers it."""

    TYPE = 5
    sequence: U64


@dataclass
class Event(HoldsRecord):
    sequence: U64
    time_us: U64
    kind: U16
    record: bytes

    @cached_property
    def body(self) -> EventBody | None:
        """None for an unknown kind. Skip it, but acknowledge it, or it fills the window."""
        if self.kind not in _BODIES:
            return None
        return decode(_BODIES[self.kind], self.record, self.text_ids)


@dataclass
class Events:
    epoch: U64
    follows_gap: bool
    events: list[Event]


class Listed(Choice):
    TICKETS = 0
    MATCHES = 1
    PARTIES = 2


@dataclass
class Page:
    sequence: U64
    next: U64
    tickets: list[TicketInfo]
    matches: list[groups.HeldMatch]
    parties: list[groups.Party]


@dataclass
class ListPage(Request[Page]):
    TYPE = 6
    REPLY = Page
    what: Listed = Listed.TICKETS
    after: U64 = 0
    most: U32 = 0
