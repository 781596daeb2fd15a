#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/search/match_list.hpp"
#include "matching/search/packer.hpp"
#include "matching/search/scope.hpp"

namespace muster::matching {

/// Phase 2. Makes the mirrored matches that one band can make by itself: in a dense pool, nearly
/// all. Its tickets accept each other and no other task touches it, so this takes no window test
/// and no claim.
///
/// The oldest tickets play. Among those, neighbours in rating play together.
class WithinBandPhase {
 public:
  /// `scope` is a single band.
  void run(const Scope& scope, MatchList& matches);

 private:
  void make_all(const Scope& scope, std::span<const std::uint8_t> lineup, MatchList& matches);
  void seat(std::span<const std::uint8_t> lineup, std::size_t count, const Mode& mode,
            MatchList& matches);

  Packer packer_;
  PartyCounts waiting_;
  PartyCounts needed_;             // By one match.
  std::vector<Party> taken_;       // Size by size, and within a size by rating.
  std::vector<std::size_t> next_;  // By size: its first party in taken_ that has no seat yet.
};

}  // namespace muster::matching
