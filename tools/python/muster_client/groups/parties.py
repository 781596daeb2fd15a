"""What a player can do in a party, and the events that follow."""

from dataclasses import dataclass, field

from ..codec import U64, Choice, PlayerId
from ..messages import Change, EventBody, Player, Wish


class PartyAction(Choice):
    CREATE = 0
    JOIN = 1
    LEAVE = 2
    DISCONNECT = 3
    READY = 4
    UNREADY = 5
    UPDATE = 6
    ACCEPT_INVITATION = 7
    DECLINE_INVITATION = 8
    INVITE = 9
    KICK = 10
    TRANSFER_LEAD = 11
    SET_WISH = 12
    START_MATCHING = 13
    STOP_MATCHING = 14
    REMATCH = 15
    RETURN_FROM_MATCH = 16


@dataclass
class PartyRequest(Change):
    TYPE = 32
    action: PartyAction
    player: Player
    party: U64 = 0
    other: PlayerId = 0
    wish: Wish = field(default_factory=Wish)


@dataclass
class Member:
    player: PlayerId
    is_leader: bool = False
    is_ready: bool = False
    is_in_match: bool = False


class Stage(Choice):
    IDLE = 0
    QUEUED = 1
    IN_MATCH = 2


@dataclass
class Party(EventBody):
    """Also the `party_changed` event. It has no members once the party has ended."""

    KIND = 14
    id: U64
    leader: PlayerId
    members: list[Member]
    stage: Stage
    mode: str
    is_casual: bool = False
    ticket: U64 = 0
    can_rematch: bool = False


class LeaveReason(Choice):
    LEFT = 0
    DISCONNECTED = 1
    KICKED = 2
    DISBANDED = 3


@dataclass
class MemberLeft(EventBody):
    KIND = 15
    party: U64
    player: PlayerId
    reason: LeaveReason
    was_queued: bool


class InvitationState(Choice):
    SENT = 0
    ACCEPTED = 1
    DECLINED = 2
    EXPIRED = 3


@dataclass
class Invitation(EventBody):
    KIND = 16
    party: U64
    player: PlayerId
    state: InvitationState
