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

  static auto fields(auto& self) { return std::tie(self.id, self.rating, self.role, self.payload); }
};

struct TicketInfo {
  TicketId id{};
  std::vector<PlayerInfo> players{};
  std::uint32_t waited_ms = 0;
  TraceId trace{};
  PartyId party{};
  std::string payload{};
  std::string mode{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.players, self.waited_ms, self.trace, self.party, self.payload,
                    self.mode);
  }
};

struct ModeCount {
  std::string mode{};
  std::uint64_t tickets = 0;
  std::uint64_t players = 0;

  bool operator==(const ModeCount&) const = default;
  static auto fields(auto& self) { return std::tie(self.mode, self.tickets, self.players); }
};

struct Member {
  PlayerId player{};
  bool is_leader = false;
  bool is_ready = false;
  bool is_in_match = false;

  bool operator==(const Member&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.player, self.is_leader, self.is_ready, self.is_in_match);
  }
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

  static auto fields(auto& self) {
    return std::tie(self.id, self.leader, self.members, self.stage, self.mode, self.is_casual,
                    self.ticket, self.can_rematch);
  }
};

struct Seat {
  PlayerId player{};
  std::uint32_t team = 0;
  std::string role{};
  muster::HeldMatch::Presence presence{};
  bool is_played_by_bot = false;

  bool operator==(const Seat&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.player, self.team, self.role, self.presence, self.is_played_by_bot);
  }
};

struct HeldMatch {
  MatchId id{};
  std::string mode{};
  InstanceId instance{};
  std::vector<Seat> seats{};

  static auto fields(auto& self) { return std::tie(self.id, self.mode, self.instance, self.seats); }
};

struct Page {
  std::uint64_t sequence = 0;
  std::uint64_t next = 0;
  std::vector<TicketInfo> tickets{};
  std::vector<HeldMatch> matches{};
  std::vector<Party> parties{};

  static auto fields(auto& self) {
    return std::tie(self.sequence, self.next, self.tickets, self.matches, self.parties);
  }
};

struct List {
  static constexpr std::uint16_t type = 6;
  using Reply = Page;

  enum class What : std::uint8_t { tickets, matches, parties };

  What what{};
  std::uint64_t after = 0;
  std::uint32_t most = 0;

  static auto fields(auto& self) { return std::tie(self.what, self.after, self.most); }
};

struct Watch {
  static constexpr std::uint16_t type = 48;
  using Reply = Nothing;

  enum class Of : std::uint8_t { queues, party, match };

  Of list{};
  std::uint64_t id = 0;

  static auto fields(auto& self) { return std::tie(self.list, self.id); }
};

struct Unwatch {
  static constexpr std::uint16_t type = 49;
  using Reply = Nothing;

  std::uint32_t watch = 0;

  static auto fields(auto& self) { return std::tie(self.watch); }
};

}  // namespace muster::wire
