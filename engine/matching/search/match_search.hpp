#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "matching/search/case_search.hpp"
#include "matching/search/rating_cost.hpp"

namespace muster::matching {

/// Looks for a match that holds one ticket, the anchor. It chooses among the formations, and has a
/// `CaseSearch` try each. It only reads the view.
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

  /// Forgets how earlier searches went. That changes how many steps the next ones take, and so
  /// could change where a budget ends.
  void start_afresh() { has_failed_ = false; }

  [[nodiscard]] Proposal& proposal() { return proposal_; }
  /// Whether it looked for a match near each ticket's best data centre, and this one is not.
  [[nodiscard]] bool is_far() const { return is_far_; }
  /// Whether a budget cut the last search short, so that it may have missed a match.
  [[nodiscard]] bool is_in_doubt() const { return effort_.is_in_doubt; }
  /// If it is in doubt in a large mode, those whose conflicts with each other, rather than with
  /// the anchor, it could not settle.
  [[nodiscard]] Group in_conflict() const { return effort_.in_conflict; }
  /// The work that it did, in tickets looked at.
  [[nodiscard]] std::size_t steps() const { return effort_.steps; }
  [[nodiscard]] PluginFault& fault() { return fault_; }

 private:
  void start(PoolView& view, DatacenterSet open, Goal goal);
  [[nodiscard]] bool lacks_scarce_role();
  [[nodiscard]] const Formation* scarcest_role() const;
  [[nodiscard]] bool find_complete(std::span<const Formation> formations);
  void prefer_longest_waits(std::span<const Formation> later);
  [[nodiscard]] bool find_in(const Formation& formation);
  [[nodiscard]] bool find_with_older(const Formation& formation);
  void collect_older(const Formation& formation);
  void keep_datacenter();
  [[nodiscard]] bool prefers_near() const;
  [[nodiscard]] bool stay_near(const TicketTerms& anchor);
  void refine();
  [[nodiscard]] bool evens_teams() const;
  void try_other_shapes(std::span<const Formation> shapes);
  void draw_nearer();
  void tighten();
  void improve(std::size_t required);
  [[nodiscard]] bool solve(const Formation& formation, double max_spread = infinity);

  PoolView* view_ = nullptr;
  DatacenterSet open_ = 0;
  Goal goal_{};
  std::optional<Latency> most_over_best_;
  bool is_far_ = false;
  std::vector<const TicketTerms*> required_;
  std::vector<const TicketTerms*> older_;

  SearchEffort effort_;
  PluginFault fault_;
  CaseSearch cases_{effort_, fault_};
  Proposal proposal_;
  Proposal rival_;
  RatingCost rating_cost_;
  bool has_failed_ = false;  // The last search for the best complete match.
};

}  // namespace muster::matching
