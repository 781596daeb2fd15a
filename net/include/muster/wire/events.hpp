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

  static auto fields(auto& self) { return std::tie(self.rating, self.role); }
};

struct Team {
  std::vector<TicketInfo> tickets{};
  double rating = 0;
  std::uint32_t faction = 0;
  std::vector<Bot> bots{};
  double odds = 0;

  static auto fields(auto& self) {
    return std::tie(self.tickets, self.rating, self.faction, self.bots, self.odds);
  }
};

struct Match {
  MatchId id{};
  std::string mode{};
  std::vector<Team> teams{};
  bool is_casual = false;
  std::uint64_t rules_version = 0;
  std::string datacenter{};
  std::vector<Attribute> attributes{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.mode, self.teams, self.is_casual, self.rules_version,
                    self.datacenter, self.attributes);
  }
};

struct TicketEnded {
  TicketInfo ticket{};
  Code code{};
  std::string reason{};

  static auto fields(auto& self) { return std::tie(self.ticket, self.code, self.reason); }
};

struct Backfill {
  Match match{};
  std::uint64_t revision = 0;
  std::uint32_t open_seats = 0;

  static auto fields(auto& self) { return std::tie(self.match, self.revision, self.open_seats); }
};

struct OfferEnded {
  MatchId match{};
  Code code{};

  static auto fields(auto& self) { return std::tie(self.match, self.code); }
};

struct ReadyCheck {
  MatchId match{};
  std::vector<PlayerId> players{};
  std::uint32_t answer_ms = 0;

  static auto fields(auto& self) { return std::tie(self.match, self.players, self.answer_ms); }
};

struct Assignment {
  MatchId match{};
  PlayerId player{};
  std::string address{};
  std::uint16_t port = 0;
  std::string token{};
  InstanceId instance{};
  TraceId trace{};

  static auto fields(auto& self) {
    return std::tie(self.match, self.player, self.address, self.port, self.token, self.instance,
                    self.trace);
  }
};

struct Released {
  MatchId match{};
  PlayerId player{};
  bool has_played = false;

  static auto fields(auto& self) { return std::tie(self.match, self.player, self.has_played); }
};

struct MatchAborted {
  MatchId match{};
  Code code{};

  static auto fields(auto& self) { return std::tie(self.match, self.code); }
};

struct TicketReturned {
  TicketId ticket{};
  TicketId requeued{};
  std::vector<PlayerId> players{};

  static auto fields(auto& self) { return std::tie(self.ticket, self.requeued, self.players); }
};

struct Penalised {
  PlayerId player{};
  Offence offence{};
  std::uint32_t cooldown_ms = 0;

  static auto fields(auto& self) { return std::tie(self.player, self.offence, self.cooldown_ms); }
};

struct BotReplaced {
  MatchId match{};
  PlayerId player{};
  bool is_played_by_bot = false;

  static auto fields(auto& self) {
    return std::tie(self.match, self.player, self.is_played_by_bot);
  }
};

struct GameEnded {
  MatchId match{};
  std::string mode{};
  EndReason reason{};
  Result result{};

  static auto fields(auto& self) {
    return std::tie(self.match, self.mode, self.reason, self.result);
  }
};

struct RatingUpdate {
  PlayerId player{};
  double before = 0;
  double after = 0;

  static auto fields(auto& self) { return std::tie(self.player, self.before, self.after); }
};

struct RatingsChanged {
  MatchId match{};
  std::string mode{};
  std::vector<RatingUpdate> updates{};
  std::vector<std::string> roles{};

  static auto fields(auto& self) {
    return std::tie(self.match, self.mode, self.updates, self.roles);
  }
};

struct MemberLeft {
  PartyId party{};
  PlayerId player{};
  LeaveReason reason{};
  bool was_queued = false;

  static auto fields(auto& self) {
    return std::tie(self.party, self.player, self.reason, self.was_queued);
  }
};

struct Invitation {
  PartyId party{};
  PlayerId player{};
  InvitationChanged::State state{};

  static auto fields(auto& self) { return std::tie(self.party, self.player, self.state); }
};

struct Event {
  /// Its index is the event's kind, and `std::monostate` one that this release does not know. Later
  /// releases add to it, so give a visitor a default case.
  using Body = std::variant<std::monostate, Match, TicketEnded, Backfill, OfferEnded, ReadyCheck,
                            Assignment, Released, MatchAborted, TicketReturned, Penalised,
                            BotReplaced, GameEnded, RatingsChanged, Party, MemberLeft, Invitation>;

  std::uint64_t sequence = 0;
  std::uint64_t time_us = 0;
  Body body{};

  static auto fields(auto& self) { return std::tie(self.sequence, self.time_us, self.body); }
};

template <class Body>
[[nodiscard]] std::uint16_t kind_of() {
  return static_cast<std::uint16_t>(Event::Body{Body{}}.index());
}

struct Events {
  std::uint64_t epoch = 0;
  bool follows_gap = false;
  std::vector<Event> events{};

  static auto fields(auto& self) { return std::tie(self.epoch, self.follows_gap, self.events); }
};

}  // namespace muster::wire
