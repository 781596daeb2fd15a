#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "matching/intake/ticket_store.hpp"
#include "matching/teams/match_list.hpp"
#include "matching/tick/outcome.hpp"
#include "matching/tick/reporter.hpp"
#include "matching/tick/running_match.hpp"

namespace muster::matching {

/// The offers of running matches, and the step of a tick that fills them. Only the owner calls it.
///
/// Invariants:
/// 1. A match's revision rises with each offer and each backfill, and outlives its offer by
///    `memory`. So an offer that was written before either is refused.
/// 2. A match is in `unstarted_`, or else once in `deadlines_`.
class Offers {
 public:
  static constexpr std::chrono::minutes memory{5};

  struct Filled {
    MatchId match{};
    std::uint64_t revision = 0;
    std::size_t open_seats = 0;
    MatchList::View newcomers;
  };

  Offers(TicketStore& store, const ActiveRules& active_rules, const Tasks& tasks,
         std::size_t most_offers);
  ~Offers();
  Offers(const Offers&) = delete;
  Offers& operator=(const Offers&) = delete;

  [[nodiscard]] Result<std::uint64_t> accept(const Offer& offer);
  /// Starts the clock of new offers, and ends those whose time is up.
  void keep_time(Time now, Reporter& reporter);
  /// Ends those that the rules or a closure no longer allow.
  void review(Time now, Reporter& reporter);
  /// Withdraws the tickets that take seats. The result lives until the next call.
  [[nodiscard]] std::span<const Filled> fill(Time now, std::vector<Outcome::Fault>& faults);

  [[nodiscard]] bool has_unstarted() const { return !unstarted_.empty(); }
  [[nodiscard]] bool has_work() const { return !open_.empty() || !unstarted_.empty(); }

  void snapshot(const Journal& journal) const;
  /// Throws `std::invalid_argument` if the offer does not fit the rules.
  void restore(const OfferChanged& change);
  void restore(const OfferForgotten& change);

 private:
  struct Entry {
    std::uint64_t revision = 0;
    std::optional<RunningMatch> match{};  // While it has open seats.
    std::optional<Time> since{};          // When that began, if a tick or admit has seen it.
    Duration lifetime{};
    Time deadline{};
    bool is_asleep = false;  // Until its pool changes: nobody there will ever fit.
  };
  struct Worker;
  /// A pool, and the open offers that draw on it.
  struct PoolOffers {
    buckets::Pool* pool;
    std::vector<MatchId> matches;  // Oldest first.
  };

  void unlist(MatchId id, Entry& entry);
  void list(MatchId id, Entry& entry, Time deadline);
  void close(MatchId id, Time now);
  [[nodiscard]] std::vector<PoolOffers> by_pool();
  void serve(const PoolOffers& offers, Time now, Worker& worker);
  void load(const PoolOffers& offers, Time time, Worker& worker) const;
  [[nodiscard]] static bool search(const RunningMatch& match, Worker& worker);
  void seat(MatchId id, const MatchList::View& newcomers, Time now);
  static void report(MatchId id, const Entry& entry, const Journal& journal);

  TicketStore& store_;
  const ActiveRules& active_rules_;
  const Tasks& tasks_;
  const std::size_t most_offers_;
  std::map<MatchId, Entry> entries_;
  std::set<MatchId> unstarted_;
  std::set<std::pair<Time, MatchId>> deadlines_;
  std::set<std::pair<Time, MatchId>> open_;  // Oldest first.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Filled> filled_;
};

}  // namespace muster::matching
