#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "buckets/claims.hpp"
#include "machine/tasks.hpp"
#include "matching/rules/availability_table.hpp"
#include "matching/search/greedy_fill.hpp"
#include "matching/search/neighbour_search.hpp"
#include "matching/search/policy_search.hpp"
#include "matching/search/substitution.hpp"
#include "matching/teams/match_list.hpp"
#include "matching/tick/anchor_queue.hpp"

namespace muster::matching {

/// Turns searches into matches: it chooses the anchors, settles proposals that overlap, and takes
/// the winners out of their queues. The result is the same on any number of threads.
///
/// Invariants:
/// 1. Tickets only leave, so an anchor that finds no match in a pass is not tried again in it.
/// 2. A pass ends only when each of its anchors is matched, has failed, or can meet no seed.
class MatchDriver {
 public:
  explicit MatchDriver(const Tasks& tasks) : tasks_{tasks} {}

  /// Begins work on a scope. Matches go to `matches`, as far as `allowance` goes.
  void open(const Scope& scope, const buckets::SearchMemory* memory, Allowance allowance,
            MatchList& matches);
  void close() { view_.finish(); }

  [[nodiscard]] PoolView& view() { return view_; }
  [[nodiscard]] std::size_t matches_allowed() const { return allowance_.matches; }
  [[nodiscard]] Seeds& seeds() { return seeds_; }
  /// False if no search would find a match in any formation.
  [[nodiscard]] bool may_match();

  /// Serves the tickets that have waited `least_wait` one at a time, oldest first. Each gets the
  /// best of `formations` that it can be in.
  void serve_oldest_first(std::span<const Formation> formations, Duration least_wait);
  /// Makes most of the mirrored matches of a crowded band. False, with none made, if it is no such.
  [[nodiscard]] bool make_greedily();
  /// Makes every match that there is in one complete formation.
  void make_all(const Formation& formation);
  /// For a patient mode. True if it holds a valid match back.
  [[nodiscard]] bool make_those_worth_their_prices(Time last_tick);

  [[nodiscard]] PluginFault& fault() { return search_.fault(); }

 private:
  /// An anchor in the rounds of claims.
  struct Bidder {
    ViewTicket* anchor = nullptr;
    Proposal proposal{};  // Without seats if there is none.
    bool is_in_doubt = false;
    // Its priority: one that is near all its players first, then the tightest, then the one with
    // the oldest ticket, then the older anchor.
    bool is_far = false;
    Points spread = 0;
    buckets::Seniority oldest{};
  };
  using Index = buckets::Claims::Candidate;

  void start_pass(std::span<const Formation> formations, MatchSearch::Goal goal);
  void serve_in_turn(bool keeps_anchors);
  [[nodiscard]] bool search_for(ViewTicket& anchor);
  void commit_found(const TicketTerms* staying);
  [[nodiscard]] bool make_runs_of_neighbours();
  void list_due_seeds(Time last_tick, Duration step);
  void note_failure(ViewTicket& anchor, bool is_in_doubt, Group in_conflict = {});
  void commit(Proposal& proposal, std::uint32_t round, const TicketTerms* staying);
  void commit_as_it_is(const Proposal& proposal);

  void settle_by_claims();
  void enter_bidders();
  template <class Visit>
  void for_each_bidder(const Visit& visit);
  void propose(Bidder& bidder, MatchSearch& search);
  void commit_winners();
  [[nodiscard]] bool precedes(Index ours, Index theirs) const;

  const Tasks& tasks_;
  PoolView view_;
  Allowance allowance_;
  MatchList* matches_ = nullptr;

  // Of the present pass.
  std::span<const Formation> formations_;
  MatchSearch::Goal goal_{};
  std::uint32_t pass_ = 0;
  std::vector<ViewTicket*> due_seeds_;
  Seeds seeds_;
  AnchorFilter filter_;
  AnchorQueue anchors_;

  GreedyFill greedy_fill_;
  MatchSearch search_;
  PolicySearch policy_search_{search_.fault()};
  NeighbourSearch neighbour_search_{search_.fault()};
  RatingCost rating_cost_;
  Substitution substitution_;

  buckets::Claims claims_;
  std::vector<Bidder> bidders_;  // With spares, which keep their memory.
  std::size_t bidder_count_ = 0;
  std::vector<Index> winners_;
  std::vector<std::unique_ptr<MatchSearch>> task_searches_;
};

}  // namespace muster::matching
