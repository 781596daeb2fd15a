#include "support/random_rules.hpp"

#include <algorithm>
#include <memory>

#include "muster/plugins.hpp"
#include "support/host.hpp"
#include "support/property.hpp"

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

}  // namespace muster::test
