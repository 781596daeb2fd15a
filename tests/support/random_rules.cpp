#include "support/random_rules.hpp"

#include <algorithm>
#include <memory>

#include "muster/plugins.hpp"
#include "support/host.hpp"
#include "support/property.hpp"
#include "support/rule_model.hpp"

namespace muster::test {
namespace {

struct Fussy final : Dimension {
  [[nodiscard]] std::string_view name() const override { return "fussy"; }
  [[nodiscard]] Selection accept(const Candidate& ticket,
                                 std::span<const Candidate> candidates) const override {
    Selection accepted;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (gets_on_with(ticket.ticket.id(), candidates[at].ticket.id())) accepted.push_back(at);
    }
    return accepted;
  }
};

struct PickyTeams final : TeamRule {
  [[nodiscard]] std::string_view name() const override { return "picky"; }
  [[nodiscard]] bool accept(std::span<const Candidate> team,
                            std::string_view /*faction*/) const override {
    std::uint64_t sum = 0;
    for (const Candidate& member : team) sum += static_cast<std::uint64_t>(member.ticket.id());
    return is_fine_team(sum);
  }
};

WaitRule any_wait_rule() {
  return one_of({WaitRule::own, WaitRule::shortest, WaitRule::longest});
}

/// It gives way by `step` twice, or by that much in 4 seconds, or not at all.
Limit any_limit(double start, double step, std::optional<WaitRule> by = {}) {
  Limit limit{start, {.by = by}};
  if (one_in(2)) limit.relaxation.steps = {{3s, start + step}, {9s, start + 2 * step}};
  if (one_in(4)) limit.relaxation.per_second = std::abs(step) / 4;
  return limit;
}

AttributeReading any_reading_of_skill() {
  using enum PartyValue;
  AttributeReading reading{one_of({own, mean, least, most})};
  if (one_in(2))
    reading.missing = IfMissing::any;
  else
    reading.default_value = "3";
  return reading;
}

void choose_whom(Measure& measure, const ModeRules& rules) {
  measure.per_team = one_in(3);
  if (!rules.factions.empty() && one_in(2))
    measure.factions = {rules.factions[between<std::size_t>(0, 1)].name};
}

Bound any_bound_on_numbers(const ModeRules& rules) {
  using enum Statistic;
  Bound bound{.measure = {one_of({each, mean, sum, least, most, range, median, deviation}), "skill",
                          any_reading_of_skill()}};
  choose_whom(bound.measure, rules);
  double typical = bound.measure.statistic == sum ? 3 * rules.team_size : 3;
  if (bound.measure.statistic != each && one_in(3)) {
    bound.measure.between_teams = one_of({range, mean, least, most, sum, median, deviation});
  } else if (one_in(3)) {
    bound.kind = one_of({Bound::Kind::difference, Bound::Kind::distance});
    Measure reference{one_of({mean, least, most}), one_of({"skill", "level"}),
                      any_reading_of_skill()};
    choose_whom(reference, rules);
    if (reference.per_team) reference.between_teams = one_of({least, most});
    bound.reference = reference;
    typical = 1;
  }
  if (one_in(3)) bound.at_least = any_limit(typical - 1, -1, any_wait_rule());
  if (!bound.at_least || one_in(3))
    bound.at_most = any_limit(typical + between(-1, 1), 1, any_wait_rule());
  bound.is_strict = one_in(8);
  return bound;
}

Bound any_bound_on_items(const ModeRules& rules) {
  using enum Statistic;
  const auto any_reading = [] {
    return AttributeReading{
        one_of({PartyValue::own, PartyValue::all_items, PartyValue::common_items})};
  };
  Bound bound{
      .measure = {one_of({count, count, distinct, repeats, common, each}), "kit", any_reading()}};
  choose_whom(bound.measure, rules);
  if (one_in(5)) {
    bound.kind = Bound::Kind::among;
    bound.reference = Measure{one_of({distinct, common}), "kit", any_reading()};
  } else if (bound.measure.statistic == each || one_in(2)) {
    bound.measure.items = {"medic"};
  }
  if (one_in(3))
    bound.at_least = any_limit(1, -1, any_wait_rule());
  else
    bound.at_most = any_limit(between(0, 2), 1, any_wait_rule());
  return bound;
}

Bound any_bound(const ModeRules& rules) {
  if (!rules.base_ping || !one_in(3))
    return one_in(2) ? any_bound_on_numbers(rules) : any_bound_on_items(rules);
  return {.measure = {Statistic::range, "ping"}, .at_most = any_limit(20, 10)};
}

void group_last_two(std::vector<Bound>& bounds) {
  using Kind = Bound::Kind;
  Bound group{
      .name = "group",
      .kind = one_of({Kind::any_of, Kind::any_of, Kind::all_of, Kind::one_of, Kind::none_of})};
  for (Bound& member : std::span{bounds}.last(2)) {
    group.members.push_back(member.name);
    for (std::optional<Limit>* limit : {&member.at_least, &member.at_most}) {
      if (*limit && group.kind > Kind::any_of) (*limit)->relaxation = {};
    }
  }
  bounds.push_back(group);
}

std::optional<Duration> any_relaxation() {
  return one_of<std::optional<Duration>>({std::nullopt, 3s, 8s});
}

void choose_teams(ModeRules& rules) {
  std::tie(rules.team_size, rules.team_count) =
      one_of<std::pair<int, int>>({{1, 2}, {2, 2}, {3, 2}, {5, 2}, {1, 4}, {2, 3}, {7, 2}});
  if (one_in(10)) {
    rules.factions = {{"monster", 1}, {"hunters", 4}};
    rules.team_size = 4;
    return;
  }
  if (rules.team_size <= 3 && one_in(5)) rules.factions = {{"red", {}, between(1, 2)}, {"blue"}};
  rules.allow_no_fill = one_in(5);
  rules.full_party_only_vs_full_party = one_in(10);
  if (rules.team_size == 2 && one_in(2)) rules.roles = {{"a", 1}, {"b", 1}};
  if (rules.team_size > 2 && one_in(2))
    rules.roles = {{"a", 1}, {"b", 1}, {"c", rules.team_size - 2}};
  if (rules.team_size == 3 && rules.factions.empty() && one_in(3)) {
    rules.shapes = {{{{3}, {3}}},
                    {{{3}, {2, 1}}, 4s},
                    {{{2, 1}, {2, 1}}},
                    {{{1, 1, 1}, {1, 1, 1}}, one_of({0s, 6s})}};
  }
}

}  // namespace

bool gets_on_with(TicketId ours, TicketId theirs) {
  return (3 * static_cast<std::uint64_t>(ours) + 5 * static_cast<std::uint64_t>(theirs)) % 11 != 0;
}

// Ratings, windows and times are multiples of a power of two, so the model's doubles are exact.
ModeRules any_mix_of_rules() {
  using enum DimensionRule::Kind;
  ModeRules rules{.name = "mix", .recent_opponent_time = 6s};
  choose_teams(rules);
  rules.base_window = one_of({100, 20});
  rules.window_growth_per_second = one_of({20, 0, 4});
  rules.window_rule = one_in(5) ? WindowRule::oldest : WindowRule::mutual;
  rules.allow_window_override = one_in(5);
  rules.priority_after = one_of<Duration>({10s, 2s, 1000s});
  rules.max_wait = one_of<Duration>({180s, 14s});
  if (one_in(3)) {
    rules.base_ping = 60;
    rules.ping_growth_per_second = one_of({0, 4});
    if (one_in(2)) rules.max_ping = 80;
  }
  if (one_in(6)) rules.dimensions.push_back({equal, "input", 0, 0, any_relaxation()});
  if (one_in(6)) rules.dimensions.push_back({shared_item, "maps", 0, 0, any_relaxation()});
  if (one_in(6))
    rules.dimensions.push_back({distance, "level", 3, one_of({0.0, 0.5}), any_relaxation()});
  if (one_in(8)) rules.dimensions.push_back({solos_apart, "", 0, 0, any_relaxation()});
  if (one_in(8)) rules.plugins.dimensions.push_back(std::make_shared<Fussy>());
  if (one_in(6)) rules.streak_shift = 40;
  if (one_in(6)) rules.balance_on = BalanceOn::players;
  if (one_in(8)) rules.team_mix = "input";
  if (one_in(4)) rules.bot_fill_after = one_of({5s, 12s});
  rules.bot_fill_require_human_each_side = !one_in(4);
  if (one_in(6)) rules.min_players = std::max(2, rules.team_size);
  rules.short_handed_after = 7s;
  return rules;
}

void add_any_limits(ModeRules& rules) {
  if (one_in(2)) rules.window_relaxation = any_limit(rules.base_window, 32).relaxation;
  if (rules.window_rule == WindowRule::mutual && one_in(4))
    rules.window_by_rating = {{16, 2}, {64, one_of({1.0, 4.0})}};
  if (one_in(2)) rules.ping_relaxation = any_limit(60, 16).relaxation;
  if (rules.base_ping && one_in(3)) {
    rules.base_ping_over_best = any_limit(one_of({0, 20}), 20);
    rules.base_ping_over_best->relaxation.by.reset();
  }
  rules.party_ping = one_of({PartyValue::most, PartyValue::mean, PartyValue::least});
  if (one_in(4)) {
    rules.dimensions.push_back({.kind = DimensionRule::Kind::distance,
                                .attribute = "skill",
                                .within = 2,
                                .relaxation = any_limit(2, 1).relaxation,
                                .reading = any_reading_of_skill()});
  }
  const std::optional<WaitRule> by = one_in(3) ? WaitRule::shortest : WaitRule::longest;
  rules.short_handed_after = one_of({7s, 0s});
  if (rules.min_players)
    rules.min_players_relaxation = any_limit(*rules.min_players, -1, by).relaxation;
  if (one_in(4)) rules.min_team_size = any_limit(between(1, rules.team_size), -1, by);
  if (!rules.factions.empty() && one_in(3))
    rules.factions.back().min_team_size = any_limit(rules.team_size, -1, by);
  if (one_in(2)) rules.max_team_size_difference = any_limit(between(0, 1), 1, by);
  if (rules.factions.empty() && one_in(4))
    rules.player_multiple = one_of({rules.team_size, rules.team_count});
  rules.pack_teams = one_in(5);
}

void add_any_bounds(ModeRules& rules) {
  if (rules.window_rule == WindowRule::mutual && rules.window_by_rating.empty())
    rules.window_relaxation.by = any_wait_rule();
  rules.ping_relaxation.by = any_wait_rule();
  for (DimensionRule& rule : rules.dimensions) {
    if (rule.attribute == "skill") rule.relaxation.by = any_wait_rule();
  }
  if (one_in(4))
    rules.dimensions.push_back({.kind = DimensionRule::Kind::demand,
                                .attribute = one_of({"level", "input"}),
                                .relax_after = any_relaxation()});
  if (one_in(3)) rules.max_team_gap = any_limit(one_of({2, 16}), 8, any_wait_rule());
  rules.team_gap_growth_per_second = one_of({0, 1});
  for (int count = between(0, 3); count > 0; --count)
    rules.bounds.emplace_back(any_bound(rules)).name = "bound " + std::to_string(count);
  if (rules.bounds.size() > 1 && !one_in(3)) group_last_two(rules.bounds);
  if (one_in(4)) rules.preferences = {{"wish", any_bound(rules).measure, one_of({1.0, -1.0})}};
  if (!rules.preferences.empty() && rules.preferences[0].measure.statistic == Statistic::each)
    rules.preferences.clear();
  if (one_in(10)) rules.plugins.team_rules.push_back(std::make_shared<PickyTeams>());
}

}  // namespace muster::test
