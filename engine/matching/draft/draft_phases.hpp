#pragma once

#include <span>

#include "matching/draft/rounds.hpp"

namespace muster::matching {

/// The phases of a tick, for the tickets and the matches that counting cannot judge. Each reads all
/// the tickets of its scope, whether on shelves or not.
class DraftPhases {
 public:
  explicit DraftPhases(const Tasks& tasks) : rounds_{tasks} {}

  /// Phase 1. Serves the tickets that have waited `least_wait` one at a time, oldest first.
  void serve(const Scope& pool, std::span<const Formation> formations, Duration least_wait,
             Allowance& allowance, DraftList& matches);
  /// The same for the one ticket `anchor`, which has no complete match.
  [[nodiscard]] bool serve_partly(const Scope& nearby, buckets::Seniority anchor,
                                  DraftList& matches);

  /// Phase 2. `band` is a single one.
  void match_within(const Scope& band, DraftList& matches);
  /// Phases 3 and 4, one complete formation after the other. True if it may have missed a match.
  bool match_across(const Scope& pool, DraftList& matches);
  /// The end of phase 4: bots, and then short-handed matches. True if it may have missed one.
  bool match_partly(const Scope& pool, DraftList& matches);

  /// False only if the pool's sizes, roles and factions make no match at any time.
  [[nodiscard]] bool may_ever_match(const Scope& pool);
  /// Whether a search at the scope's time finds a match.
  [[nodiscard]] bool would_match(const Scope& pool);

  [[nodiscard]] PluginFault& fault() { return rounds_.fault(); }

 private:
  [[nodiscard]] bool load(const Scope& scope, std::span<const Formation> formations);
  bool serve_loaded(std::span<const Formation> formations, Duration least_wait,
                    Allowance& allowance, DraftList& matches);
  [[nodiscard]] bool is_last(const Formation& formation) const;
  [[nodiscard]] std::function<bool(Kind)> leads_of(const Formation& formation);

  Table table_;
  Supply supply_;
  Rounds rounds_;
  Scout scout_;
};

}  // namespace muster::matching
