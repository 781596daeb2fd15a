#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "matching/rules/availability_table.hpp"
#include "matching/search/match_list.hpp"
#include "matching/search/substitute.hpp"
#include "matching/search/survey.hpp"

namespace muster::matching {

/// Phase 1. Serves a pool's overdue tickets one at a time, oldest first. Each gets the best shape
/// that it can be in, and takes it from its own band if it can, or else from the nearest ratings.
///
/// Tickets only leave during a tick, so one that finds no match is in none, and is not tried again.
class OverduePhase {
 public:
  struct Terms {
    /// A ticket is overdue once it has waited this long.
    Duration least_wait;
    Allowance& allowance;
    /// Gets a ticket that has no complete match, but is due for bots. True if it has matched it.
    std::function<bool(const Scope& nearby, buckets::Seniority ticket)> add_bots;
  };

  /// It may end early if no complete match is left, and then leaves the bots to the caller.
  void run(const Scope& pool, const Terms& terms, MatchList& matches);

 private:
  /// The next overdue ticket of one queue.
  struct Turn {
    buckets::Seniority seniority;
    buckets::Band* band;
    std::size_t party_size;
  };

  struct Range {
    Rating lowest;
    Rating highest;
  };

  void take_turn(const Scope& pool, const Turn& turn, MatchList& matches);
  void add_bots(const Scope& pool, const Contender& anchor);
  [[nodiscard]] bool is_exhausted(const Scope& pool);
  void line_up(const Scope& pool);
  void line_up(const buckets::Entry* entry, buckets::Band& band, std::size_t party_size);
  [[nodiscard]] bool serve(const Scope& pool, buckets::Band& band, const Contender& anchor,
                           MatchList& matches);
  [[nodiscard]] bool serve_within(buckets::Band& band, const Query& query, const Contender& anchor,
                                  MatchList& matches);
  [[nodiscard]] bool find(const Scope& pool, const Shape& shape, const Contender& anchor);
  [[nodiscard]] bool find_near(const Scope& pool, const Shape& shape, const Contender& anchor);
  [[nodiscard]] bool has_enough(const Scope& scope, const Shape& shape, const Contender& anchor);
  [[nodiscard]] bool rule_out_around(const Scope& pool, const Contender& failed);
  [[nodiscard]] bool is_hopeless(const Scope& pool, const Contender& oldest, Range ratings);
  [[nodiscard]] bool is_ruled_out(const Contender& ticket) const;

  const Terms* terms_ = nullptr;
  Survey survey_;
  Packer packer_;
  Substitute substitute_;
  std::vector<const Contender*> members_;
  std::vector<Turn> turns_;  // A heap, with the oldest on top.
  std::int64_t overdue_since_ns_ = 0;
  bool has_roamers_ = false;
  PartyCounts in_pool_;
  PartyCounts nearby_;
  // From a queue and a rating, to the rating up to which the rest of that queue has no match.
  std::map<std::pair<const buckets::Queue*, Rating>, Rating> hopeless_;
  int doubts_ = 0;
  int failures_since_match_ = 0;
};

}  // namespace muster::matching
