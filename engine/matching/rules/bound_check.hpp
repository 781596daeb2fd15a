#pragma once

#include <vector>

#include "matching/rules/measurer.hpp"
#include "matching/rules/plugin_rule.hpp"

namespace muster::matching {

/// Holds teams against a mode's bounds and its plug-ins' team rules, and weighs its preferences.
///
/// A *shortfall* says how far teams are from keeping the rules, and is 0 if they do. With open
/// seats it is the least that is left however those are filled, so a search can stop at any other.
class BoundCheck {
 public:
  /// Without `fault`, what a plug-in throws counts as a refusal and is not reported.
  explicit BoundCheck(PluginFault* fault = nullptr) : fault_{fault} {}

  /// The match must be in one of `datacenters`. No ticket that may come has waited over `longest`.
  void start(const Mode& mode, DatacenterSet datacenters, Duration longest_wait = {});
  /// For backfill: a bound that these already break, whoever comes, must only not get worse.
  /// `offered` has the open seats by team, and must outlive the questions.
  void excuse(std::span<const Seat> playing, std::span<const std::size_t> offered);
  /// What `choose` can be given. It is empty if there is no choice to make.
  [[nodiscard]] std::span<const Bounds::Alternative> alternatives() const;
  /// From now on only that one of `Bounds::alternatives` counts, or with null any.
  void choose(const Bounds::Alternative* alternative, DatacenterSet datacenters);
  /// Open seats can be taken only by these, and the teams will have the sizes of `formation`.
  void limit_supply(Group tickets, const Formation& formation);
  /// Of those, only by the ones from that position on.
  void supply_from(std::size_t position) { measurer_.supply_from(position); }
  /// By anybody again.
  void forget_supply();

  /// Of the match that these make.
  [[nodiscard]] double shortfall(const Formation& formation, std::span<const Seat> seats);
  /// With every free seat still open.
  [[nodiscard]] double shortfall_so_far(std::span<const Seat> seats);
  /// False only if no match, with any teams, holds all of `group` and perhaps `one_more`.
  [[nodiscard]] bool may_meet(Group group, const TicketTerms* one_more = nullptr);
  /// False only if `tickets` lack the players for some count, in a match with `least_seats` or more
  /// that holds the first of them. This is what stops a crowd of medics, at once.
  [[nodiscard]] bool may_keep_counts(Group tickets, std::size_t least_seats);
  /// After a shortfall, the name of a rule that has a part in it.
  [[nodiscard]] std::string_view broken_rule() const { return broken_rule_; }
  /// And the teams that have most to do with one, if that can be told.
  [[nodiscard]] std::optional<TeamPair> broken_teams() const { return broken_teams_; }

  /// Where the teams keep the bounds.
  [[nodiscard]] DatacenterSet datacenters_for(const Formation& formation,
                                              std::span<const Seat> seats);
  /// The weighted sum of the preferences, in the data centre where that is least.
  [[nodiscard]] double cost(std::span<const Seat> seats);

 private:
  [[nodiscard]] const Bounds::Conjunction& conjunction() const {
    return alternative_ != nullptr ? alternative_->nodes : mode_->bounds().required();
  }
  void look_at(const Measurer::Subject& subject);
  void look_at(std::span<const Seat> seats, bool has_open_seats);
  [[nodiscard]] bool has_no_faction(const TicketTerms& ticket);
  void seat_by_faction();
  [[nodiscard]] double shortfall_with_plugins();
  /// Calls `visit()` with the subject in each data centre that could make a difference.
  template <class Visit>
  void in_each_datacenter(const Visit& visit);
  [[nodiscard]] double least_shortfall();
  [[nodiscard]] double shortfall_here();
  [[nodiscard]] double shortfall_of(const Bounds::Node& node);
  [[nodiscard]] double shortfall_of_group(const Bounds::Node& node);
  [[nodiscard]] double refused_teams();

  PluginFault* fault_;
  const Mode* mode_ = nullptr;
  DatacenterSet datacenters_ = 0;
  Duration longest_in_pool_{};
  Duration longest_to_come_{};
  const Bounds::Alternative* alternative_ = nullptr;
  // Both are empty unless this is a backfill.
  std::span<const std::size_t> offered_;
  std::vector<double> excused_;  // By node.
  Measurer measurer_;

  Measurer::Subject subject_;
  bool is_final_ = false;  // No seat is open.
  Waits waits_;
  std::string_view broken_rule_;
  std::optional<TeamPair> broken_teams_;
  std::vector<Seat> seats_;
  std::vector<std::size_t> open_seats_;
  std::vector<Candidate> team_;
};

}  // namespace muster::matching
