#include "matching/rules/team_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace muster::matching {
namespace {

/// A mode's limits on sizes, as functions of the wait.
class SizeLimits {
 public:
  SizeLimits(const ModeRules& rules, const Layout& layout) : rules_{rules}, layout_{layout} {
    if (rules.min_players)
      players_ = add({static_cast<double>(*rules.min_players), rules.min_players_relaxation});
    if (rules.max_team_size_difference)
      difference_ = add(*rules.max_team_size_difference, RelaxingLimit::Side::upper);
    const auto usual =
        rules.min_team_size ? std::optional{add(*rules.min_team_size)} : std::nullopt;
    by_faction_.assign(layout.factions(), usual);
    for (std::size_t faction = 0; faction < rules.factions.size(); ++faction) {
      if (const auto& own = rules.factions[faction].min_team_size) by_faction_[faction] = add(*own);
    }
  }

  [[nodiscard]] bool has_team_minimum() const {
    return std::ranges::any_of(by_faction_, &std::optional<RelaxingLimit>::has_value);
  }

  [[nodiscard]] SizeStage at(Duration wait) const {
    SizeStage stage{wait, players_ ? whole(players_->after(wait), true) : 0};
    stage.sizes.multiple = static_cast<std::size_t>(rules_.player_multiple);
    stage.sizes.is_packed = rules_.pack_teams;
    if (difference_) stage.sizes.most_difference = whole(difference_->after(wait), false);
    for (const Layout::Team& team :
         layout_.teams().first(has_team_minimum() ? layout_.teams().size() : 0)) {
      const std::optional<RelaxingLimit>& least = by_faction_[team.faction];
      stage.sizes.least.push_back(
          std::min(team.size, least ? whole(least->after(wait), true) : std::size_t{1}));
    }
    return stage;
  }

  std::set<Duration> changes{Duration{}};
  bool is_by_longest_wait = true;

 private:
  RelaxingLimit add(const Limit& limit, RelaxingLimit::Side side = RelaxingLimit::Side::lower) {
    const Relaxation& relaxation = limit.relaxation;
    if (relaxation.by.value_or(WaitRule::longest) != WaitRule::longest) is_by_longest_wait = false;
    for (const LimitStep& step : relaxation.steps) changes.insert(step.after);
    for (std::size_t size = 0; relaxation.per_second > 0 && size <= layout_.seats(); ++size) {
      const double distance = static_cast<double>(size) - limit.start;
      const std::chrono::duration<double> wait{
          (side == RelaxingLimit::Side::upper ? distance : -distance) / relaxation.per_second};
      if (wait > Duration{} && wait <= limits::duration)
        changes.insert(std::chrono::round<Duration>(wait));
    }
    return {limit, side, WaitRule::longest};
  }

  [[nodiscard]] std::size_t whole(double limit, bool is_lower) const {
    constexpr double rounding = 1e-6;
    const double size = is_lower ? std::ceil(limit - rounding) : std::floor(limit + rounding);
    return static_cast<std::size_t>(std::clamp(size, 0.0, static_cast<double>(layout_.seats())));
  }

  const ModeRules& rules_;
  const Layout& layout_;
  std::optional<RelaxingLimit> players_;
  std::optional<RelaxingLimit> difference_;
  std::vector<std::optional<RelaxingLimit>> by_faction_;
};

}  // namespace

SizeStages::SizeStages(const ModeRules& rules, const Layout& layout) {
  const SizeLimits limits{rules, layout};
  is_by_longest_wait = limits.is_by_longest_wait;
  allows_short_handed = rules.min_players || limits.has_team_minimum();
  for (const Duration wait : limits.changes) {
    SizeStage stage = limits.at(wait);
    if (all.empty() || stage.least_players != all.back().least_players ||
        stage.sizes != all.back().sizes)
      all.push_back(std::move(stage));
  }
}

TeamSizes SizeStages::for_backfill(const Layout& layout, Duration wait,
                                   std::span<const std::size_t> open_seats) const {
  TeamSizes sizes = std::ranges::upper_bound(all, wait, {}, &SizeStage::from)[-1].sizes;
  sizes.least.clear();
  const auto is_kept = [&](const TeamSizes& some) {
    return some.allow(layout, [&](std::size_t team) { return open_seats[team]; });
  };
  if (!is_kept({.multiple = sizes.multiple})) sizes.multiple = 1;
  while (!is_kept(sizes)) ++sizes.most_difference;
  return sizes;
}

}  // namespace muster::matching
