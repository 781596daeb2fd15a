"""The messages of replicated lists."""

from dataclasses import dataclass

from ..codec import U32, U64, Choice, HoldsRecord
from ..messages import Request


class Watched(Choice):
    """Their items are `ModeCount`, `Member` and `Seat`."""

    QUEUE_COUNTS = 0
    PARTY_MEMBERS = 1
    MATCH_SEATS = 2


@dataclass
class Done:
    pass


@dataclass
class Watch(Request[Done]):
    TYPE = 48
    REPLY = Done
    list: Watched
    id: U64 = 0


@dataclass
class Unwatch(Request[Done]):
    TYPE = 49
    REPLY = Done
    watch: U32


@dataclass
class Entry(HoldsRecord):
    id: U64
    changes: U32
    record: bytes


@dataclass
class Delta:
    is_snapshot: bool
    removed: list[U64]
    entries: list[Entry]
