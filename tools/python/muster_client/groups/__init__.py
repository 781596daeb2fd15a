"""The optional groups of docs/protocol-groups.md. Give their requests to `Client.call`."""

from ..messages import EventBody
from .administration import (
    ErasePlayer, ReplaceRules, SetAvailability, SetCooldown, SetPenalties, SetProfile,
)
from .allocation import AssignServer, ReportAction, ReportPlayer, RosterEntry, ServerRequested
from .history import (
    Ending, FindMatches, GetMatch, PastMatch, PastMatches, PastPlayer, PastTeam, PastTicket,
    RelaxedLimit,
)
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
    Availability, Estimate, Explain, Explanation, GetProfile, GetRules, Identify, Identities,
    LastTicket, Locate, Location, Metric, ModeCount, Outage, Place, Profile, Removal, Restriction,
    RulesText, ServerStatus, Standing, Status, WaitEstimate,
)
from .watches import Delta, Done, Entry, Unwatch, Watch, Watched

EVENT_BODIES: tuple[type[EventBody], ...] = (
    Backfill, OfferEnded, ReadyCheck, Assignment, Released, MatchAborted, TicketReturned, Penalised,
    BotReplaced, GameEnded, RatingsChanged, Party, MemberLeft, Invitation, ServerRequested,
)

__all__ = [
    "Answer", "AnswerAction", "AssignServer", "Assignment", "Availability", "Backfill",
    "BotReplaced", "Delta", "Done", "EndGame", "EndReason", "Ending", "Entry", "ErasePlayer",
    "Estimate", "Explain", "Explanation", "Figure", "FindMatches", "GameEnded", "GetMatch",
    "GetProfile", "GetRules", "HeldMatch", "Identify", "Identities", "Invitation",
    "InvitationState", "LastTicket", "LeaveReason", "Locate", "Location", "MatchAborted", "Member",
    "MemberLeft", "Metric", "ModeCount", "Offence", "Offer", "OfferEnded", "OfferedTeam", "Outage",
    "Party", "PartyAction", "PartyRequest", "PastMatch", "PastMatches", "PastPlayer", "PastTeam",
    "PastTicket", "Penalise", "Penalised", "Place", "Presence", "Profile", "RatedPlayer",
    "RatedTeam", "RatingUpdate", "RatingsChanged", "ReadyCheck", "RecordGame", "RelaxedLimit",
    "Released", "Removal", "ReplaceRules", "ReportAction", "ReportPlayer", "Restriction", "Result",
    "ResultKind", "RosterEntry", "RulesText", "Seat", "ServerRequested", "ServerStatus",
    "SetAvailability", "SetCooldown", "SetPenalties", "SetProfile", "Stage", "Standing", "Status",
    "TicketReturned", "Unwatch", "WaitEstimate", "Watch", "Watched",
]
