#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/search/outcome.hpp"
#include "matching/search/scope.hpp"
#include "matching/tasks.hpp"

namespace muster::matching {

/// The parallel part of a tick: it runs the phases over the pools that are awake.
///
/// Each step cuts a list of pools or bands into runs, and gives each run to a task. A task changes
/// only the queues of its run, and writes only to its own worker. Results are read in the order of
/// the list, so they depend neither on the cut nor on the scheduler.
class Matcher {
 public:
  explicit Matcher(const Tasks& tasks);
  ~Matcher();
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;

  /// The outcome is valid until the next call. Its pools are still awake.
  [[nodiscard]] const Outcome& run(buckets::PoolTable& pools, std::span<const Mode> modes,
                                   Time now);

 private:
  struct Worker;

  void serve_overdue();
  void match_within_bands();
  void match_across_bands_and_expire();

  template <class Weigh, class Work>
  void in_runs(std::size_t count, MatchList Worker::*output, const Weigh& weigh, const Work& work);
  [[nodiscard]] Scope scope_of(buckets::Pool& pool) const;
  [[nodiscard]] std::size_t weight_of_pool(std::size_t index) const;

  const Tasks& tasks_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<std::size_t> run_ends_;

  // Of the present tick.
  std::span<const Mode> modes_;
  Time now_;
  std::vector<buckets::Pool*> awake_;
  std::vector<Scope> bands_;  // Those with arrivals.
  Outcome outcome_;
};

}  // namespace muster::matching
