#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "matching/search/match_check.hpp"
#include "matching/search/rating_cost.hpp"
#include "matching/search/supply.hpp"
#include "matching/search/team_filler.hpp"
#include "matching/teams/balancer.hpp"

namespace muster::matching {

/// Changes a proposal one step at a time, for as long as that helps: two tickets swap teams, or one
/// gives way to a candidate. Each step keeps every rule but the bounds. It can miss what only
/// several steps together would reach, and its budget is a count.
class LocalSearch {
 public:
  struct Job {
    /// As for `TeamFiller`. The required ones are the proposal's first, and stay.
    Group tickets{};
    std::size_t required = 1;
    std::size_t least_seats = 0;
    MatchCheck::Conditions conditions{};
    Requirement scarce{};  ///< Whoever serves it is not used up for the sake of ratings.
  };

  [[nodiscard]] static Job job_for(const TeamFiller::Job& job, const Constraints& constraints) {
    return {job.tickets,
            job.required,
            job.least_seats,
            {constraints.datacenters(), constraints.window().max_spread, job.open_seats}};
  }

  LocalSearch(BoundCheck& bounds, PluginFault& fault) : bounds_{bounds}, plugins_{fault} {}

  /// Brings a proposal that is otherwise valid nearer to the bounds. True if it then keeps them.
  [[nodiscard]] bool repair(const Mode& mode, const Job& job, Proposal& proposal);
  /// Lowers the cost of a valid proposal by the mode's preferences, or if it has none its
  /// `RatingCost`. It keeps as many players.
  void improve(const Mode& mode, const Job& job, Proposal& proposal);

  [[nodiscard]] std::size_t steps() const { return steps_; }

 private:
  /// A candidate, and the cost of the required tickets with it alone.
  using Candidate = std::pair<double, const TicketTerms*>;

  void start(const Mode& mode, const Job& job, Proposal& proposal);
  [[nodiscard]] double cost_of(std::span<const Seat> seats);
  void rank_candidates();
  [[nodiscard]] double cost_alone(const TicketTerms& ticket);
  void balance();
  [[nodiscard]] bool regroup();
  [[nodiscard]] bool replace();
  [[nodiscard]] bool replace_with(Candidate& candidate);
  [[nodiscard]] bool may_replace(Kind sitting, Kind candidate) const;
  [[nodiscard]] bool drop();
  /// Judges the proposal as it is now. If it is valid and better, its score is the one to beat.
  [[nodiscard]] bool is_better(bool wins_ties = false);
  [[nodiscard]] bool suits_plugins();
  /// A team that breaks a bound is mended before anything else is tried.
  [[nodiscard]] bool is_suspect(const Seat& seat) const {
    return !broken_teams_ || seat.team == broken_teams_->front() ||
           seat.team == broken_teams_->back();
  }
  [[nodiscard]] bool is_over() const { return steps_left_ == 0 || (is_repairing_ && score_ == 0); }

  BoundCheck& bounds_;
  const Mode* mode_ = nullptr;
  std::optional<TeamPair> broken_teams_;
  Job job_;
  Proposal* proposal_ = nullptr;
  bool is_repairing_ = false;
  double score_ = 0;  // The shortfall, or else the cost.
  double least_gain_ = 0;
  std::size_t steps_ = 0;
  std::size_t steps_left_ = 0;

  std::vector<Candidate> candidates_;  // Those without a seat, best first.
  std::vector<double> costs_alone_;    // By seat.
  std::vector<Seat> before_;
  std::vector<Seat> few_;
  std::vector<const TicketTerms*> group_;
  MatchCheck check_;
  PluginRule plugins_;
  Balancer balancer_;
  RatingCost rating_cost_;
};

}  // namespace muster::matching
