#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/lobby.hpp"
#include "muster/parties.hpp"
#include "muster/wire/core.hpp"

/// How the server describes what it holds: see docs/protocol.md and docs/protocol-groups.md.
namespace muster::wire {

struct PlayerInfo {
  PlayerId id{};
  double rating = 0;
  std::string role{};
  std::string payload{};

  MUSTER_FIELDS(id, rating, role, payload);
};

struct TicketInfo {
  TicketId id{};
  std::vector<PlayerInfo> players{};
  std::uint32_t waited_ms = 0;
  TraceId trace{};
  PartyId party{};
  std::string payload{};
  std::string mode{};
  std::string traceparent{};

  MUSTER_FIELDS(id, players, waited_ms, trace, party, payload, mode, traceparent);
};

struct ModeCount {
  std::string mode{};
  std::uint64_t tickets = 0;
  std::uint64_t players = 0;

  bool operator==(const ModeCount&) const = default;
  MUSTER_FIELDS(mode, tickets, players);
};

struct Member {
  PlayerId player{};
  bool is_leader = false;
  bool is_ready = false;
  bool is_in_match = false;

  bool operator==(const Member&) const = default;
  MUSTER_FIELDS(player, is_leader, is_ready, is_in_match);
};

struct Party {
  PartyId id{};
  PlayerId leader{};
  std::vector<Member> members{};
  muster::Party::Stage stage{};
  std::string mode{};
  bool is_casual = false;
  TicketId ticket{};
  bool can_rematch = false;

  MUSTER_FIELDS(id, leader, members, stage, mode, is_casual, ticket, can_rematch);
};

struct Seat {
  PlayerId player{};
  std::uint32_t team = 0;
  std::string role{};
  muster::HeldMatch::Presence presence{};
  bool is_played_by_bot = false;

  bool operator==(const Seat&) const = default;
  MUSTER_FIELDS(player, team, role, presence, is_played_by_bot);
};

struct HeldMatch {
  MatchId id{};
  std::string mode{};
  InstanceId instance{};
  std::vector<Seat> seats{};

  MUSTER_FIELDS(id, mode, instance, seats);
};

struct Page {
  std::uint64_t sequence = 0;
  std::uint64_t next = 0;
  std::vector<TicketInfo> tickets{};
  std::vector<HeldMatch> matches{};
  std::vector<Party> parties{};

  MUSTER_FIELDS(sequence, next, tickets, matches, parties);
};

struct List {
  static constexpr std::uint16_t type = 6;
  using Reply = Page;

  enum class What : std::uint8_t { tickets, matches, parties };

  What what{};
  std::uint64_t after = 0;
  std::uint32_t most = 0;

  MUSTER_FIELDS(what, after, most);
};

struct Watch {
  static constexpr std::uint16_t type = 48;
  using Reply = Nothing;

  enum class Of : std::uint8_t { queues, party, match };

  Of list{};
  std::uint64_t id = 0;

  MUSTER_FIELDS(list, id);
};

struct Unwatch {
  static constexpr std::uint16_t type = 49;
  using Reply = Nothing;

  std::uint32_t watch = 0;

  MUSTER_FIELDS(watch);
};

}  // namespace muster::wire
