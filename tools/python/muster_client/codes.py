"""The codes of outcomes and endings."""

from enum import IntEnum
from typing import Self


class OpenEnum(IntEnum):
    """Takes any number, as a later server may send one that has no name here."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, int):
            return None
        member = int.__new__(cls, value)
        member._name_ = f"UNKNOWN_{value}"
        member._value_ = value
        return member


class Code(OpenEnum):
    OK = 0

    MATCH_TIMEOUT = 6001
    PARTY_TOO_LARGE = 6002
    ALREADY_QUEUED = 6003
    UNKNOWN_MODE = 6004
    INVALID_RATING = 6005
    COOLDOWN = 6006
    EMPTY_PARTY = 6007
    DUPLICATE_PLAYER = 6008
    PARTY_SPREAD_TOO_WIDE = 6009
    WINDOW_OVERRIDE_NOT_ALLOWED = 6010
    PAYLOAD_TOO_LARGE = 6011
    INVALID_ATTRIBUTE = 6012
    BUSY = 6013
    TOO_MANY_TICKETS = 6014
    TOO_MANY_POOLS = 6015
    CANCELLED = 6016
    INVALID_ROLES = 6017
    INVALID_PING = 6018
    MEMBER_BLOCKED = 6019
    TICKET_TOO_LARGE = 6020
    NO_FILL_NOT_ALLOWED = 6021
    PARTY_DOES_NOT_FIT = 6022
    MODE_CLOSED = 6023
    DATACENTER_CLOSED = 6024
    RULES_CHANGED = 6025
    STALE_OFFER = 6026
    INVALID_OFFER = 6027
    TOO_MANY_OFFERS = 6028
    OFFER_EXPIRED = 6029

    IN_MATCH = 6100
    NOT_IN_MATCH = 6101
    WRONG_STAGE = 6102
    READY_CHECK_FAILED = 6103
    NO_INSTANCE = 6104
    INVALID_RESULT = 6105
    LOBBY_FULL = 6106

    ALREADY_IN_PARTY = 6200
    NOT_IN_PARTY = 6201
    NO_SUCH_PARTY = 6202
    NOT_LEADER = 6203
    PARTY_FULL = 6204
    NOT_ALL_READY = 6205
    PARTY_BUSY = 6206
    NO_INVITATION = 6207
    NO_REMATCH = 6208
    TOO_MANY_PARTIES = 6209
    TOO_MANY_INVITATIONS = 6210
    NOT_QUEUED = 6211

    MALFORMED_FRAME = 6300
    UNSUPPORTED_VERSION = 6301
    UNAUTHORISED = 6302
    FORBIDDEN = 6303
    UNKNOWN_REQUEST = 6304
    INVALID_REQUEST = 6305
    TOO_SLOW = 6306
    SHUTTING_DOWN = 6307
    OTHER_TICKET = 6308
    INVALID_RULES = 6309
    UNKNOWN_NAME = 6310
    UNAVAILABLE = 6311
    NOT_OWNER = 6312
    NO_SUCH_TICKET = 6313
    NO_SUCH_MATCH = 6314


# Another server may do, or this one later.
TEMPORARY = frozenset({Code.BUSY, Code.SHUTTING_DOWN, Code.UNAVAILABLE, Code.NOT_OWNER})

ENDS_CONNECTION = frozenset(
    {Code.MALFORMED_FRAME, Code.UNSUPPORTED_VERSION, Code.UNAUTHORISED, Code.TOO_SLOW,
     Code.UNAVAILABLE, Code.NOT_OWNER}
)
