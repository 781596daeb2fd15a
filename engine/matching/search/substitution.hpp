#pragma once

#include <cstdint>

#include "matching/search/match_check.hpp"
#include "matching/search/pool_view.hpp"
#include "matching/teams/balancer.hpp"

namespace muster::matching {

/// Where few wait, the tightest match can be lopsided: a big party at one end, and its opponents at
/// the other. This swaps one of its tickets for a free one of the same size, if that gains more in
/// the gap between the teams than half of what it costs in spread, and costs no ping.
class Substitution {
 public:
  /// Tickets whose `claimed_in` is `round` are not free, and those of the proposal must be such.
  /// `staying`, if given, stays.
  void consider(PoolView& view, Proposal& proposal, std::uint32_t round,
                const TicketTerms* staying);

 private:
  /// Of the teams at their most even.
  [[nodiscard]] Points gap_of(const Mode& mode, const Proposal& proposal);

  Balancer balancer_;
  MatchCheck check_;
};

}  // namespace muster::matching
