#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "buckets/claims.hpp"
#include "machine/tasks.hpp"
#include "matching/draft/draft_list.hpp"
#include "matching/draft/turns.hpp"
#include "matching/rules/availability_table.hpp"

namespace muster::matching {

/// One pass over a table: which cards are anchors, and what they look for.
struct Pass {
  std::span<const Formation> formations;
  /// If set, only the lanes of these kinds give anchors.
  std::function<bool(Kind)> leads{};
  Duration least_wait{};
  /// For all lanes together: see Turns.
  std::int64_t patience = 0;
  /// Whether the anchors must be served strictly oldest first.
  bool is_serial = true;
  /// Whether `formations` are all that are left, so that an anchor without a match is in none.
  bool is_last = false;
};

/// Makes the matches of a pass, with the same result on any number of threads.
///
/// The table is cut into sectors of ten bands or more. In each round, a task that only reads finds
/// each sector's oldest anchor that has a match, and proposes it. The proposals bid on their
/// tickets' claim words, the older anchor winning. Those that hold all their claims commit, as the
/// oldest always does, and the others go round again.
class Rounds {
 public:
  explicit Rounds(const Tasks& tasks) : tasks_{tasks} {}

  void run(Table& table, const Pass& pass, Allowance& allowance, DraftList& matches);
  /// Whether the pass would make a match. It changes no queue.
  [[nodiscard]] bool would_match(Table& table, const Pass& pass, DatacenterSet open);

  /// Whether the last pass may have missed a match, and how far it got into its longest lanes.
  [[nodiscard]] bool is_in_doubt() const;
  [[nodiscard]] std::size_t gave_up_after() const;
  [[nodiscard]] PluginFault& fault() { return fault_; }

 private:
  struct alignas(buckets::cache_line_bytes) Sector {
    Turns turns;
    Scout scout;
    const Card* anchor = nullptr;
    bool is_in_doubt = false;
  };

  void cut(Table& table, const Pass& pass);
  [[nodiscard]] bool propose(Table& table, const Pass& pass, DatacenterSet open);
  static void scout(Sector& sector, Table& table, const Pass& pass, DatacenterSet open,
                    bool sets_aside);
  void bid(Table& table);
  [[nodiscard]] bool holds_claims(std::size_t number);

  const Tasks& tasks_;
  std::vector<std::unique_ptr<Sector>> sectors_;  // With spares, which keep their memory.
  std::size_t sectors_in_use_ = 0;
  std::vector<Sector*> active_;  // Those that have anchors left.
  buckets::Claims claims_;
  PluginFault fault_;
  bool is_parallel_ = false;
};

}  // namespace muster::matching
