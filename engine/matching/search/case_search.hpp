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

/// What a search has done so far. `MatchSearch` describes each field.
struct SearchEffort {
  std::size_t steps = 0;
  bool is_in_doubt = false;
  std::vector<const TicketTerms*> in_conflict{};
};

/// Looks for a match in one formation that holds some required tickets. It only reads the view.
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
class CaseSearch {
 public:
  struct Task {
    const Formation* formation = nullptr;
    Group required{};  ///< The first is the anchor.
    /// Whether a partial match is worth improving on.
    bool wants_most = false;
    /// There is a match already, so a proposal that breaks a bound is worth no more than a repair.
    bool is_optional = false;
    std::optional<Latency> most_over_best{};  ///< As in `CandidateList::Query`.
  };

  CaseSearch(SearchEffort& effort, PluginFault& fault) : effort_{effort}, fault_{fault} {}

  void start(PoolView& view, DatacenterSet open);
  /// Makes it a backfill. `teams` has one for each party, and `open_seats` one for each team.
  void offer(Group playing, std::span<const std::size_t> teams,
             std::span<const std::size_t> open_seats);

  /// Before each of the next two, these must be made those of the required tickets.
  [[nodiscard]] Constraints& constraints() { return case_.constraints; }
  /// Changes the proposal only if it finds a match.
  [[nodiscard]] bool solve(const Task& task, Proposal& proposal);
  /// As `LocalSearch` does. The required tickets are the proposal's first.
  void improve(Group required, std::optional<Latency> most_over_best, Proposal& proposal);

 private:
  struct Case {
    Constraints constraints;
    const Bounds::Alternative* alternative = nullptr;
    // What conflicts among avoid lists, and broken bounds, have added.
    std::vector<const TicketTerms*> required{};
    std::vector<buckets::Slot> excluded{};
    bool heeds_lists = false;
    bool is_swept = false;  // Its fullest interval of ratings has been tried.
    bool needs_pair_search = false;
  };
  enum class Verdict : std::uint8_t { valid, split, needs_pair_search };

  [[nodiscard]] bool next_case();
  [[nodiscard]] bool solve_case(const Formation& formation, std::size_t least_seats);
  [[nodiscard]] bool count(CandidateList::Query query, TeamFiller::Job job);
  [[nodiscard]] Verdict check(std::size_t required);
  [[nodiscard]] bool keep_bounds(TeamFiller::Job job);
  template <GroupRule Rule>
  void split_by(const Rule& rule);
  void split_by_alternative();
  [[nodiscard]] bool split_on_scarce(std::size_t required);
  void split_on(const TicketTerms& ticket);
  void try_fullest_interval();
  void replace_conflicts();
  [[nodiscard]] bool is_approximate() const {
    return view_->mode().is_large() && view_->tickets() > TeamFiller::short_list;
  }

  SearchEffort& effort_;
  PluginFault& fault_;
  PoolView* view_ = nullptr;
  std::span<const std::size_t> teams_;
  std::span<const std::size_t> open_seats_;

  Task task_;
  bool heeds_bounds_ = false;
  Case case_;
  std::vector<Case> cases_;  // The next is last.
  std::vector<const TicketTerms*> case_required_;
  std::vector<const TicketTerms*> proposed_;
  Proposal near_miss_;
  std::size_t conflicts_left_ = 0;
  std::size_t pair_search_cost_ = 0;

  CandidateList candidates_;
  TeamFiller filler_{fault_};
  BoundCheck bounds_{&fault_};
  LocalSearch local_search_{bounds_, fault_};
  PairSearch pair_search_{candidates_, filler_, local_search_, fault_};
  MatchCheck check_;
  WindowCount window_count_;
};

}  // namespace muster::matching
