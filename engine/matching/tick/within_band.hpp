#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "machine/tasks.hpp"
#include "matching/search/match_list.hpp"
#include "matching/search/scope.hpp"
#include "matching/teams/packer.hpp"

namespace muster::matching {

/// Phase 2. Makes the mirrored matches that one band can make by itself: in a dense pool, nearly
/// all. Its tickets accept each other and no other task touches it, so this takes no window test
/// and no claim.
///
/// The oldest tickets play. Among those, neighbours in rating play together.
class WithinBandPhase {
 public:
  explicit WithinBandPhase(const Tasks& tasks) : tasks_{tasks} {}

  /// `scope` is a single band.
  void run(const Scope& scope, MatchList& matches);

 private:
  /// The scratch memory of one task.
  struct alignas(buckets::cache_line_bytes) Desk {
    std::vector<Party> taken;       // Size by size, and within a size by rating.
    std::vector<std::size_t> next;  // By size: its first party in `taken` that has no seat yet.
    Seater seater;
  };

  void make_all(const Scope& scope, std::span<const std::uint8_t> lineup, MatchList& matches);
  void make_some(const Mode& mode, std::span<const std::uint8_t> lineup, std::size_t first,
                 std::span<buckets::Slot> slots, Desk& desk) const;

  const Tasks& tasks_;
  Packer packer_;
  PartyCounts waiting_;
  PartyCounts needed_;                                    // By one match.
  std::vector<std::span<const buckets::Entry>> playing_;  // By size.
  std::vector<Desk> desks_;
};

}  // namespace muster::matching
