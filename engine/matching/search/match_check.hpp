#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "matching/rules/bound_check.hpp"
#include "matching/search/supply.hpp"
#include "matching/teams/team_sheet.hpp"

namespace muster::matching {

/// Holds a whole proposal against the built-in rules.
class MatchCheck {
 public:
  /// What a match is held to besides the rules.
  struct Conditions {
    DatacenterSet datacenters = all_datacenters;
    double max_spread = infinity;
    std::span<const std::size_t> open_seats{};  ///< For backfill: by team, the seats on offer.
  };

  /// The positions of two seats whose tickets an avoid list keeps from playing so, the lower first.
  /// It prefers those who serve what is `scarce`, as they are the hardest to replace.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> find_conflict(
      const Mode& mode, std::span<const Seat> seats, const Requirement& scarce = {});
  /// One that keeps two of the seats from playing so.
  [[nodiscard]] std::optional<AvoidLists::List> broken_list(const Mode& mode,
                                                            std::span<const Seat> seats);
  /// Adds the later ticket of each such pair to `dropped`, unless the earlier is there already.
  /// Returns how many of them were in conflict with the first seat.
  std::size_t drop_conflicts(const Mode& mode, std::span<const Seat> seats,
                             std::vector<buckets::Slot>& dropped);

  /// Starts `constraints` with `group`, and says whether that keeps the group rules and has waited
  /// long enough for `formation`. The players of a running match are not held against each other.
  [[nodiscard]] static bool may_meet(const Mode& mode, const Formation& formation, Group group,
                                     DatacenterSet datacenters, Constraints& constraints,
                                     double max_spread = infinity);

  /// Every rule but the bounds and the plug-ins. The players of a running match come first.
  [[nodiscard]] bool is_valid_but_for_bounds(const Mode& mode, const Proposal& proposal,
                                             const Conditions& conditions);
  /// Every rule but the plug-ins' dimensions. It must not be a backfill.
  [[nodiscard]] bool is_valid(const Mode& mode, const Proposal& proposal,
                              DatacenterSet datacenters);

 private:
  template <class Visit>
  void for_each_conflict(const Mode& mode, std::span<const Seat> seats, const Visit& visit);

  AvoidIndex avoid_index_;
  std::vector<bool> is_dropped_;
  TeamSheet sheet_;
  BoundCheck bounds_;
  Constraints constraints_;
  std::vector<const TicketTerms*> group_;
};

}  // namespace muster::matching
