"""A client for `muster serve`. The messages of the optional groups are in `groups`."""

from . import groups
from .client import Client, Pending
from .codes import Code
from .errors import BufferFull, Disconnected, Malformed, MusterError, Refused
from .events import Event, Events, Listed, Page
from .messages import (
    NO_KEY, Attribute, Bot, Cancel, CancelBatch, EnqueueBatch, Match, Outcome, Ping, Player,
    PlayerInfo, Team, Ticket, TicketEnded, TicketInfo, Update, Wish, new_key,
)
from .replica import Replica
from .resuming import ResumingClient

__all__ = [
    "NO_KEY", "Attribute", "Bot", "BufferFull", "Cancel", "CancelBatch", "Client", "Code",
    "Disconnected", "EnqueueBatch", "Event", "Events", "Listed", "Malformed", "Match",
    "MusterError", "Outcome", "Page", "Pending", "Ping", "Player", "PlayerInfo", "Refused",
    "Replica", "ResumingClient", "Team", "Ticket", "TicketEnded", "TicketInfo", "Update", "Wish",
    "groups", "new_key",
]
