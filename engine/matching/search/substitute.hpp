#pragma once

#include <span>
#include <vector>

#include "matching/search/finder.hpp"
#include "matching/teams/balancer.hpp"

namespace muster::matching {

/// Where few wait, the tightest match can be lopsided: a big party at one end, and its opponents at
/// the other. This swaps one of its tickets for a free one of the same size, if that gains more in
/// the gap between the teams than half of what it costs in spread.
class Substitute {
 public:
  /// `members` fill teams in order, and have been taken off the board if they are on it. So has the
  /// one that comes in, and the one that goes out is free again. `staying`, if given, stays.
  void consider(Board& board, const Query& query, std::span<const Contender*> members,
                const Contender* staying = nullptr);

 private:
  /// Of the teams at their most even.
  [[nodiscard]] Points gap_of(const Mode& mode, std::span<const Contender* const> members);

  std::vector<Party> parties_;
  Balancer balancer_;
};

}  // namespace muster::matching
