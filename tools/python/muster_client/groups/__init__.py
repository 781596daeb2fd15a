"""The optional groups of docs/protocol-groups.md. Give their requests to `Client.call`."""

from ..messages import EventBody
from .administration import (
    Availability, ReplaceRules, SetAvailability, SetCooldown, SetPenalties, SetProfile,
)
from .allocation import AssignServer, ReportAction, ReportPlayer, RosterEntry, ServerRequested
from .lobby import (
    Answer, AnswerAction, Assignment, BotReplaced, EndGame, EndReason, Figure, GameEnded, HeldMatch,
    MatchAborted, Offence, Penalise, Penalised, Presence, RatingUpdate, RatingsChanged, ReadyCheck,
    Released, Result, ResultKind, Seat, TicketReturned,
)
from .own_games import Backfill, Offer, OfferEnded, OfferedTeam, RatedPlayer, RatedTeam, RecordGame
from .parties import (
    Invitation, InvitationState, LeaveReason, Member, MemberLeft, Party, PartyAction, PartyRequest,
    Stage,
)
from .questions import (
    Estimate, Explain, Explanation, GetProfile, Identify, Identities, Locate, Location, Metric,
    ModeCount, Outage, Place, Profile, Removal, ServerStatus, Standing, Status, WaitEstimate,
)
from .watches import Delta, Done, Entry, Unwatch, Watch, Watched

EVENT_BODIES: tuple[type[EventBody], ...] = (
    Backfill, OfferEnded, ReadyCheck, Assignment, Released, MatchAborted, TicketReturned, Penalised,
    BotReplaced, GameEnded, RatingsChanged, Party, MemberLeft, Invitation, ServerRequested,
)

__all__ = [
    "Answer", "AnswerAction", "AssignServer", "Assignment", "Availability", "Backfill",
    "BotReplaced", "Delta", "Done", "EndGame", "EndReason", "Entry", "Estimate", "Explain",
    "Explanation", "Figure", "GameEnded", "GetProfile", "HeldMatch", "Identify", "Identities",
    "Invitation", "InvitationState", "LeaveReason", "Locate", "Location", "MatchAborted", "Member",
    "MemberLeft", "Metric", "ModeCount", "Offence", "Offer", "OfferEnded", "OfferedTeam", "Outage",
    "Party", "PartyAction", "PartyRequest", "Penalise", "Penalised", "Place", "Presence", "Profile",
    "RatedPlayer", "RatedTeam", "RatingUpdate", "RatingsChanged", "ReadyCheck", "RecordGame",
    "Released", "Removal", "ReplaceRules", "ReportAction", "ReportPlayer", "Result", "ResultKind",
    "RosterEntry", "Seat", "ServerRequested", "ServerStatus", "SetAvailability", "SetCooldown",
    "SetPenalties", "SetProfile", "Stage", "Standing", "Status", "TicketReturned", "Unwatch",
    "WaitEstimate", "Watch", "Watched",
]
