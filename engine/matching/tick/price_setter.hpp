#pragma once

#include <map>
#include <span>
#include <vector>

#include "matching/intake/journal.hpp"
#include "matching/search/prices.hpp"
#include "matching/tick/outcome.hpp"
#include "matching/tick/pool_worker.hpp"

namespace muster::matching {

/// Sets the prices of patient modes from what their pools have seen. A pool is freed whenever it is
/// empty, and this lasts. Only the owner changes it.
///
/// Prices follow two things. The rate and the ratings of a pool's recent tickets say at once how
/// much a second of waiting gains there, so a quiet night needs no relearning. A slow feedback loop
/// then corrects all of a mode's prices until its mean wait is the target. That makes up for what
/// the first leaves out: parties, roles, pings and rules.
class PriceSetter {
 public:
  /// They are valid until the next change.
  [[nodiscard]] Prices prices_in(const buckets::Pool& pool, const Mode& mode, Time now) const;

  /// After a tick, whose tickets must still be in the store. It tells the store's journal.
  void learn(const Outcome& outcome, std::span<const AwakePool> pools, const TicketStore& store,
             Time now);

  void snapshot(const Journal& journal) const;
  void restore(const PoolLearnt& learnt);
  void restore(const ModeLearnt& learnt) { modes_[learnt.mode] = learnt; }

 private:
  struct History {
    Pace pace;
    std::vector<Rating> ratings;  // Oldest first.
    std::vector<Rating> sorted;
  };

  /// The tickets that ended in one tick, in a pool.
  struct Endings {
    std::vector<Rating> ratings;
    std::size_t players = 0;
  };
  /// Those that were matched, in a mode.
  struct Waited {
    std::size_t tickets = 0;
    double total_s = 0;
    bool has_held_back = false;
    bool could_wait_longer = false;
  };

  void learn(const AwakePool& awake, const Endings& endings, const Journal& journal);
  void learn(ModeId id, const Mode& mode, const Waited& waited, Time now, const Journal& journal);
  void forget_the_older_half();

  std::map<buckets::PoolKey, History> histories_;
  std::map<ModeId, ModeLearnt> modes_;
};

}  // namespace muster::matching
