#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <vector>

#include "machine/tasks.hpp"
#include "matching/intake/ticket_store.hpp"
#include "matching/tick/outcome.hpp"
#include "matching/tick/pool_worker.hpp"
#include "matching/tick/price_setter.hpp"
#include "matching/tick/variant_claims.hpp"

namespace muster::matching {

/// The parallel part of a tick: it runs the phases over the pools that are awake.
///
/// Each step cuts a list of pools or bands into runs, and gives each run to a task. A task changes
/// only the queues of its run, and writes only results of its own. Those are read in the order of
/// the list, so they depend neither on the cut nor on the scheduler.
class Matcher {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  Matcher(const Tasks& tasks, TicketStore& store, PriceSetter& price_setter)
      : tasks_{tasks}, store_{store}, price_setter_{price_setter}, claims_{store} {}

  /// The outcome is valid until the next call. Its pools are still awake. `faults` are those of the
  /// tick so far. With over `most_arrivals` new tickets, it does only a part of the tick.
  [[nodiscard]] const Outcome& run(Time now, std::size_t most_arrivals,
                                   std::vector<Outcome::Fault> faults,
                                   const std::function<void(Phase)>& begin);

 private:
  struct DueBand {
    Scope scope;
    std::size_t most_tickets = unlimited;
  };

  void serve_overdue();
  void match_within_bands(std::size_t most_arrivals);
  void list_bands(AwakePool& awake, std::size_t most_arrivals);
  void match_across_bands();
  void settle_variants(Time now);
  void end_tick();
  void take_faults(std::vector<Outcome::Fault>& faults);

  template <class Weigh, class Work>
  void in_runs(std::size_t count, const Weigh& weigh, const Work& work);
  [[nodiscard]] std::unique_ptr<PoolWorker> take_worker();
  void collect(RunResults& results);
  template <class Work>
  void for_each_pool(const Work& work);
  [[nodiscard]] Allowance allowance_of(const AwakePool& awake) const;

  const Tasks& tasks_;
  TicketStore& store_;
  PriceSetter& price_setter_;
  std::mutex idle_workers_mutex_;
  std::vector<std::unique_ptr<PoolWorker>> idle_workers_;  // As many as tasks have run at once.
  std::vector<std::size_t> run_ends_;
  VariantClaims claims_;

  // Of the present tick.
  std::vector<AwakePool> awake_;
  std::vector<std::size_t> in_play_;   // Those of them that the next phase is for.
  std::vector<buckets::Pool*> pools_;  // The same.
  std::deque<Prices> prices_;          // One for each that is patient.
  std::vector<DueBand> bands_;         // Those with arrivals.
  std::deque<RunResults> results_;     // With spares, which keep their memory.
  std::size_t results_in_use_ = 0;
  Outcome outcome_;
};

}  // namespace muster::matching
