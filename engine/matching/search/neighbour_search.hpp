#pragma once

#include <cstdint>
#include <vector>

#include "matching/search/pool_view.hpp"
#include "matching/search/prices.hpp"
#include "matching/search/team_filler.hpp"
#include "matching/teams/balancer.hpp"

namespace muster::matching {

/// Finds the matches that are worth their prices, best first, where nearly any tickets may play
/// together. The candidates are *runs* of neighbours in rating, which skip at most one who would
/// fit. A run is split into teams only once its spread alone leaves it the best.
class NeighbourSearch {
 public:
  explicit NeighbourSearch(PluginFault& fault) : filler_{fault} {}

  /// Whether the mode is such. In any other, few runs would be valid.
  [[nodiscard]] static bool suits(const Mode& mode);

  /// The view's scope must have prices. Between the calls, tickets may be taken.
  void start(PoolView& view, DatacenterSet open);
  /// False if no run is left that is worth making.
  [[nodiscard]] bool next(Proposal& proposal);

 private:
  struct Member {
    const ViewTicket* ticket = nullptr;  ///< Null at the end of a list.
    double worth = 0;                    ///< Its price, less the cost of its ping.
  };
  struct Run {
    /// Prices less costs. Until it `is_split`, those of its teams are left out.
    double surplus = 0;
    std::uint32_t first = 0;   ///< Among `members_`.
    std::uint8_t skipped = 0;  ///< From 1, or 0 for none.
    bool is_split = false;

    bool operator<(const Run& other) const {
      return std::tie(surplus, other.first, other.skipped) <
             std::tie(other.surplus, first, skipped);
    }
  };

  void list_at(DatacenterId datacenter);
  void add_runs_from(std::uint32_t first);
  /// Fills `group_` and returns its worth, unless the run has ended too soon or lost a ticket.
  [[nodiscard]] std::optional<double> gather(const Run& run);
  /// The least cost of `group_` as a valid match, which is then the proposal. It may be infinite.
  [[nodiscard]] double split(Proposal& proposal);

  PoolView* view_ = nullptr;
  DatacenterSet open_ = 0;
  std::vector<Member> by_rating_;
  std::vector<Member> members_;  // Lists of those who could play in one place, each by rating.
  std::vector<Member> near_;
  std::vector<Run> runs_;  // A heap.

  std::vector<const TicketTerms*> group_;
  PartyCounts sizes_;
  Proposal trial_;
  Constraints constraints_;
  TeamFiller filler_;
  Balancer balancer_;
  RatingCost rating_cost_;
};

}  // namespace muster::matching
