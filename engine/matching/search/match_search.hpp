#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "matching/search/candidate_list.hpp"
#include "matching/search/match_check.hpp"
#include "matching/search/pair_search.hpp"
#include "matching/search/team_filler.hpp"
#include "matching/search/window_count.hpp"

namespace muster::matching {

/// The highest rating among the seats, less the lowest.
[[nodiscard]] Points spread_of(std::span<const Seat> seats);

/// Looks for a match that holds one ticket, the anchor. It only reads the view.
///
/// Counting proposes, and the rules check. A *case* is a set of constraints, at first those of the
/// anchor. The tickets that a case admits are counted into teams, as if they all accepted each
/// other. If that fails, the case has no match. If the proposal breaks a group rule, the rule
/// splits the case into narrower ones that lose no match: by data centre, by item, or at a rating.
/// So the search is exact, and tries cases rather than combinations of tickets.
///
/// If the proposal has two tickets that an avoid list keeps apart, the case is split into one with
/// and one without one of them. That is done only so often, and then `PairSearch` takes over, as it
/// does for plug-ins. A proposal in a large mode has too many conflicts for that, so one ticket of
/// each is replaced at once. A proposal that breaks a bound is repaired by `LocalSearch`, or else
/// left to `PairSearch` too. Every budget is a count that belongs to one search.
class MatchSearch {
 public:
  enum class Goal : std::uint8_t {
    any,       ///< It only matters whether there is a match. The proposal may have any shape.
    best,      ///< The first formation that can be had, with the most humans.
    tightest,  ///< Also the least spread in ratings, in a mode that has a table and no roles.
  };

  /// `formations` are one of the mode's, or all that are complete, or all that are partial, or all.
  [[nodiscard]] bool find(PoolView& view, const TicketTerms& anchor,
                          std::span<const Formation> formations, DatacenterSet open, Goal goal);

  /// False only if no complete match holds the anchor and another ticket of `kind`. The mode must
  /// not be large.
  [[nodiscard]] bool may_have_room(PoolView& view, const TicketTerms& anchor, Kind kind,
                                   const Formation& formation, DatacenterSet open);

  /// Fills as many of a running match's `open_seats` as it can. `teams` has one for each party.
  [[nodiscard]] bool backfill(PoolView& view, const Formation& formation, Group playing,
                              std::span<const std::size_t> teams,
                              std::span<const std::size_t> open_seats, DatacenterSet datacenter);

  [[nodiscard]] Proposal& proposal() { return proposal_; }
  /// Whether a budget cut the last search short, so that it may have missed a match.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  /// If it is in doubt in a large mode, those whose conflicts with each other, rather than with
  /// the anchor, it could not settle.
  [[nodiscard]] Group in_conflict() const { return in_conflict_; }
  /// The work that it did, in tickets looked at.
  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] PluginFault& fault() { return fault_; }

 private:
  struct Case {
    Constraints constraints;
    // What conflicts among avoid lists have added.
    std::vector<const TicketTerms*> required{};
    std::vector<buckets::Slot> excluded{};
    bool heeds_lists = false;
    bool is_swept = false;  // Its fullest interval of ratings has been tried.
    bool needs_pair_search = false;
  };
  enum class Verdict : std::uint8_t { valid, split, needs_pair_search };

  void start(PoolView& view, DatacenterSet open, Goal goal);
  [[nodiscard]] bool lacks_scarce_role();
  [[nodiscard]] const Formation* scarcest_role() const;
  [[nodiscard]] bool find_complete(std::span<const Formation> formations);
  void prefer_longest_waits(std::span<const Formation> later);
  [[nodiscard]] bool find_in(const Formation& formation);
  [[nodiscard]] bool find_with_older(const Formation& formation);
  void collect_older(const Formation& formation);
  void tighten();
  void follow_preferences(std::size_t required);
  [[nodiscard]] bool solve(const Formation& formation, double max_spread = infinity);
  [[nodiscard]] bool solve_cases(const Formation& formation);
  [[nodiscard]] bool next_case();
  [[nodiscard]] bool solve_case(const Formation& formation, std::size_t least_seats);
  [[nodiscard]] bool count(CandidateList::Query query, TeamFiller::Job job);
  [[nodiscard]] Verdict check(std::size_t required);
  [[nodiscard]] bool keep_bounds(TeamFiller::Job job);
  [[nodiscard]] BoundCheck* bounds_for(const Formation& formation);
  template <GroupRule Rule>
  void split_by(const Rule& rule);
  void split_on(const TicketTerms& ticket);
  void try_fullest_interval();
  void replace_conflicts();
  [[nodiscard]] bool is_approximate() const {
    return view_->mode().is_large() && view_->tickets() > TeamFiller::short_list;
  }

  PoolView* view_ = nullptr;
  DatacenterSet open_ = 0;
  Goal goal_{};
  std::vector<const TicketTerms*> required_;
  std::span<const std::size_t> teams_;
  std::span<const std::size_t> open_seats_;

  Case case_;
  std::vector<Case> cases_;  // The next is last.
  std::vector<const TicketTerms*> case_required_;
  std::vector<const TicketTerms*> older_;
  std::vector<const TicketTerms*> proposed_;
  std::vector<const TicketTerms*> in_conflict_;

  PluginFault fault_;
  CandidateList candidates_;
  TeamFiller filler_{fault_};
  BoundCheck bounds_{&fault_};
  LocalSearch local_search_{bounds_, fault_};
  PairSearch pair_search_{candidates_, filler_, local_search_, fault_};
  MatchCheck check_;
  WindowCount window_count_;

  Proposal proposal_;
  Proposal rival_;
  Proposal near_miss_;
  std::size_t steps_ = 0;
  std::size_t conflicts_left_ = 0;
  std::size_t pair_searches_left_ = 0;
  bool is_in_doubt_ = false;
  bool has_failed_ = false;  // The last search for the best complete match.
};

}  // namespace muster::matching
