#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "muster/wire/result.hpp"
#include "muster/wire/state.hpp"

/// What the server pushes to subscriptions: see docs/protocol.md and docs/protocol-groups.md.
namespace muster::wire {

struct Bot {
  double rating = 0;
  std::string role{};

  MUSTER_FIELDS(rating, role);
};

struct Team {
  std::vector<TicketInfo> tickets{};
  double rating = 0;
  std::uint32_t faction = 0;
  std::vector<Bot> bots{};
  double odds = 0;

  MUSTER_FIELDS(tickets, rating, faction, bots, odds);
};

struct Match {
  MatchId id{};
  std::string mode{};
  std::vector<Team> teams{};
  bool is_casual = false;
  std::uint64_t rules_version = 0;
  std::string datacenter{};
  std::vector<Attribute> attributes{};

  MUSTER_FIELDS(id, mode, teams, is_casual, rules_version, datacenter, attributes);
};

struct TicketEnded {
  TicketInfo ticket{};
  Code code{};
  std::string reason{};

  MUSTER_FIELDS(ticket, code, reason);
};

struct Backfill {
  Match match{};
  std::uint64_t revision = 0;
  std::uint32_t open_seats = 0;

  MUSTER_FIELDS(match, revision, open_seats);
};

struct OfferEnded {
  MatchId match{};
  Code code{};

  MUSTER_FIELDS(match, code);
};

struct ReadyCheck {
  MatchId match{};
  std::vector<PlayerId> players{};
  std::uint32_t answer_ms = 0;

  MUSTER_FIELDS(match, players, answer_ms);
};

struct Assignment {
  MatchId match{};
  PlayerId player{};
  std::string address{};
  std::uint16_t port = 0;
  std::string token{};
  InstanceId instance{};
  TraceId trace{};
  std::string traceparent{};

  MUSTER_FIELDS(match, player, address, port, token, instance, trace, traceparent);
};

struct Released {
  MatchId match{};
  PlayerId player{};
  bool has_played = false;

  MUSTER_FIELDS(match, player, has_played);
};

struct MatchAborted {
  MatchId match{};
  Code code{};

  MUSTER_FIELDS(match, code);
};

struct TicketReturned {
  TicketId ticket{};
  TicketId requeued{};
  std::vector<PlayerId> players{};

  MUSTER_FIELDS(ticket, requeued, players);
};

struct Penalised {
  PlayerId player{};
  Offence offence{};
  std::uint32_t cooldown_ms = 0;

  MUSTER_FIELDS(player, offence, cooldown_ms);
};

struct BotReplaced {
  MatchId match{};
  PlayerId player{};
  bool is_played_by_bot = false;

  MUSTER_FIELDS(match, player, is_played_by_bot);
};

struct GameEnded {
  MatchId match{};
  std::string mode{};
  EndReason reason{};
  Result result{};

  MUSTER_FIELDS(match, mode, reason, result);
};

struct RatingUpdate {
  PlayerId player{};
  double before = 0;
  double after = 0;

  MUSTER_FIELDS(player, before, after);
};

struct RatingsChanged {
  MatchId match{};
  std::string mode{};
  std::vector<RatingUpdate> updates{};
  std::vector<std::string> roles{};

  MUSTER_FIELDS(match, mode, updates, roles);
};

struct MemberLeft {
  PartyId party{};
  PlayerId player{};
  LeaveReason reason{};
  bool was_queued = false;

  MUSTER_FIELDS(party, player, reason, was_queued);
};

struct Invitation {
  PartyId party{};
  PlayerId player{};
  InvitationChanged::State state{};

  MUSTER_FIELDS(party, player, state);
};

struct RosterEntry {
  std::optional<PlayerId> player{};  ///< Absent for a bot.
  std::uint32_t team = 0;
  double rating = 0;
  std::string role{};
  std::string payload{};
  std::string ticket_payload{};
  std::string traceparent{};

  MUSTER_FIELDS(player, team, rating, role, payload, ticket_payload, traceparent);
};

struct ServerRequested {
  MatchId match{};
  std::string mode{};
  std::string build{};
  std::string datacenter{};
  bool is_casual = false;
  std::uint32_t teams = 0;
  std::vector<RosterEntry> roster{};
  InstanceId request{};  ///< It is the same when the event is repeated.

  MUSTER_FIELDS(match, mode, build, datacenter, is_casual, teams, roster, request);
};

struct Event {
  /// Its index is the event's kind, and `std::monostate` one that this release does not know. Later
  /// releases add to it, so give a visitor a default case.
  using Body =
      std::variant<std::monostate, Match, TicketEnded, Backfill, OfferEnded, ReadyCheck, Assignment,
                   Released, MatchAborted, TicketReturned, Penalised, BotReplaced, GameEnded,
                   RatingsChanged, Party, MemberLeft, Invitation, ServerRequested>;

  std::uint64_t sequence = 0;
  std::uint64_t time_us = 0;
  Body body{};

  MUSTER_FIELDS(sequence, time_us, body);
};

template <class Body>
[[nodiscard]] std::uint16_t kind_of() {
  return static_cast<std::uint16_t>(Event::Body{Body{}}.index());
}

struct Events {
  std::uint64_t epoch = 0;
  bool follows_gap = false;
  std::vector<Event> events{};

  MUSTER_FIELDS(epoch, follows_gap, events);
};

}  // namespace muster::wire
