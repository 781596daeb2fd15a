#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/reporter.hpp"
#include "matching/search/outcome.hpp"
#include "matching/waiting_room.hpp"
#include "muster/events.hpp"

namespace muster::matching {

/// Reports the endings of a tick, as views of the tickets' records.
class Delivery {
 public:
  Delivery(const WaitingRoom& room, std::uint64_t rules_version)
      : room_{room}, rules_version_{rules_version} {}

  void deliver(const Outcome& outcome, Time now, Reporter& reporter);

  [[nodiscard]] MatchId next_match() const { return MatchId{next_match_}; }
  void set_next_match(MatchId id) { next_match_ = static_cast<std::uint64_t>(id); }

 private:
  class Reader;

  void deliver(const MatchList& matches, Time now, Reporter& reporter);

  const WaitingRoom& room_;
  const std::uint64_t rules_version_;
  std::uint64_t next_match_ = 1;
  // Room for the largest match.
  std::vector<Ticket> tickets_;
  std::vector<Team> teams_;
};

}  // namespace muster::matching
