#include "muster/store/inspection.hpp"

#include "lobby/machine.hpp"
#include "matching/engine.hpp"

namespace muster::store {
namespace {

using matching::RelaxingLimit;
using matching::Waits;

void add_if_relaxed(std::string_view name, double start, double value,
                    std::vector<RelaxedLimit>& limits) {
  if (value != start) limits.push_back({std::string{name}, start, value});
}

double window_of(const matching::RatingWindow& window, const MatchedTicket& ticket,
                 const Waits& waits) {
  constexpr double points_per_rating = 1000;
  if (!window.is_mutual()) return window.max_spread(waits.longest) / points_per_rating;
  const auto rating = static_cast<matching::Rating>(matching::to_points(ticket.rating));
  const double own = static_cast<double>(window.after(ticket.wait, window.factor_of(rating, rating),
                                                      window.extra_for(ticket.deviation))) /
                     points_per_rating;
  return window.limit().needs_whole_match() ? std::min(own, window.limit().for_match(waits)) : own;
}

std::vector<RelaxedLimit> limits_of(const ModeRules& rules, const matching::RuleSet& group_rules,
                                    const MatchedTicket& ticket, const Waits& waits) {
  std::vector<RelaxedLimit> limits;
  const auto add = [&](std::string_view name, const RelaxingLimit& limit, double most) {
    add_if_relaxed(name, limit.start(), std::min(limit.for_ticket_in(waits, ticket.wait), most),
                   limits);
  };
  if (ticket.ignores_window) {
    limits.push_back({"window", rules.base_window});
  } else {
    add_if_relaxed("window", rules.base_window, window_of(group_rules.window, ticket, waits),
                   limits);
  }
  if (const auto& ping = group_rules.ping) {
    add("ping", ping->limit(), rules.max_ping.value_or(matching::infinity));
    if (ping->over_best()) add("ping_over_best", *ping->over_best(), matching::infinity);
  }
  const auto insists = [&](const DimensionRule& rule) {
    return ticket.wait < rule.relax_after.value_or(Duration::max());
  };
  for (const matching::Distance& distance : group_rules.distances) {
    if (insists(rules.dimensions[distance.number()]))
      add(distance.name(), distance.within(), matching::infinity);
  }
  for (const DimensionRule& rule : rules.dimensions) {
    if (!insists(rule))
      limits.push_back({rule.attribute.empty() ? "solos_apart" : rule.attribute, rule.within});
  }
  if (rules.recent_opponent_time > Duration{} && ticket.wait >= rules.recent_opponent_time)
    limits.push_back({"recent"});
  return limits;
}

std::vector<RelaxedLimit> limits_of(const ModeRules& rules, const Waits& waits) {
  using enum RelaxingLimit::Side;
  std::vector<RelaxedLimit> limits;
  const auto add = [&](std::string_view name, const std::optional<Limit>& limit,
                       RelaxingLimit::Side side, WaitRule by, double rate = 0) {
    if (limit)
      add_if_relaxed(name, limit->start, RelaxingLimit{*limit, side, by, rate}.for_match(waits),
                     limits);
  };
  add("team_gap", rules.max_team_gap, upper, WaitRule::shortest, rules.team_gap_growth_per_second);
  for (const Bound& bound : rules.bounds) {
    add(bound.name, bound.at_least, lower, WaitRule::shortest);
    add(bound.name, bound.at_most, upper, WaitRule::shortest);
  }
  if (rules.min_players)
    add("min_players", Limit{static_cast<double>(*rules.min_players), rules.min_players_relaxation},
        lower, WaitRule::longest);
  add("min_team_size", rules.min_team_size, lower, WaitRule::longest);
  for (const Faction& faction : rules.factions)
    add(faction.name + ".min_team_size", faction.min_team_size, lower, WaitRule::longest);
  add("max_team_size_difference", rules.max_team_size_difference, upper, WaitRule::longest);
  return limits;
}

}  // namespace

Availability availability_of(Matchmaker& matchmaker, ModeId mode) {
  return matching::Engine::of(matchmaker).store().availability().of(mode);
}

Availability availability_of(Matchmaker& matchmaker, DatacenterId datacenter) {
  return matching::Engine::of(matchmaker).store().availability().of(datacenter);
}

bool has_penalties(Lobby& lobby) {
  return lobby::Machine::of(lobby).context.progress.has_penalties;
}

std::optional<MatchId> match_naming(Lobby& lobby, PlayerId player) {
  std::optional<MatchId> found;
  lobby::Machine::of(lobby).games.ledger.for_each([&](MatchId id, const lobby::Game& game) {
    if (std::ranges::count(game.seats, player, &lobby::Seat::player) > 0) found = id;
  });
  return found;
}

RelaxedLimits relaxed_limits(const ModeRules& rules, std::span<const MatchedTicket> tickets) {
  if (tickets.empty()) return {};
  Waits waits;
  for (const MatchedTicket& ticket : tickets) waits.add(ticket.wait);
  const matching::RuleSet group_rules{rules};
  RelaxedLimits relaxed{limits_of(rules, waits)};
  for (const MatchedTicket& ticket : tickets)
    relaxed.by_ticket.push_back(limits_of(rules, group_rules, ticket, waits));
  return relaxed;
}

}  // namespace muster::store
