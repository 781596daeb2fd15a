#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "matching/search/contest.hpp"
#include "matching/search/survey.hpp"

namespace muster::matching {

/// Phases 3 and 4. Makes every match that is left in a pool, one shape after the other: so first
/// the mirrored ones across bands, and then the uneven ones.
class AcrossBandsPhase {
 public:
  explicit AcrossBandsPhase(const Tasks& tasks) : contest_{tasks} {}

  /// The pool's `bookmark` says where the last tick ran out of retreats.
  void run(const Scope& pool, MatchList& matches);

 private:
  void clear_board(const Query& query, MatchList& matches);
  void retry_doubtful(const Query& query, std::size_t& bookmark, MatchList& matches);

  Survey survey_;
  Contest contest_;
  Packer packer_;
  PartyCounts counts_;
  std::vector<std::size_t> doubtful_;  // Anchors for which the packer gave up, in order.
  std::int64_t retreats_left_ = 0;     // For those, in this pool and tick.
};

}  // namespace muster::matching
