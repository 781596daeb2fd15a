#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/answers/explainer.hpp"
#include "matching/drafted_match.hpp"
#include "matching/offers.hpp"
#include "matching/outcome.hpp"
#include "matching/reporter.hpp"
#include "matching/waiting_room.hpp"
#include "muster/events.hpp"

namespace muster::matching {

/// Reports the endings of a tick, as views of the tickets' records.
class Delivery {
 public:
  Delivery(const WaitingRoom& room, const Rulebook& rulebook, Explainer& explainer)
      : room_{room}, rulebook_{rulebook}, explainer_{explainer}, drafted_{room} {}

  void deliver(std::span<const Offers::Filled> backfills, Time now, Reporter& reporter);
  void deliver(const Outcome& outcome, Time now, Reporter& reporter);

  [[nodiscard]] MatchId next_match() const { return MatchId{next_match_}; }
  void set_next_match(MatchId id) { next_match_ = static_cast<std::uint64_t>(id); }

 private:
  class Reader;

  void deliver(const MatchList& matches, Time now, Reporter& reporter);
  void time_out(std::span<const Slot> slots, Time now, Reporter& reporter);
  [[nodiscard]] Match describe(const DraftList::View& draft, MatchId id, Time now);

  const WaitingRoom& room_;
  const Rulebook& rulebook_;
  Explainer& explainer_;
  DraftedMatch drafted_;
  std::uint64_t next_match_ = 1;
  // Room for the largest match.
  std::vector<Ticket> tickets_;
  std::vector<Team> teams_;
};

}  // namespace muster::matching
