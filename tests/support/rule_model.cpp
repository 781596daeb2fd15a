#include "support/rule_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace muster::test {
namespace {

double seconds_waited(Party ticket, Time now) {
  return std::chrono::duration<double>{now - ticket->queued_at}.count();
}

bool names(const std::vector<PlayerId>& list, Party ticket) {
  return std::ranges::any_of(ticket->players, [&](const ModelPlayer& player) {
    return std::ranges::count(list, player.id) > 0;
  });
}

std::vector<Party> everybody(const Teams& teams) {
  std::vector<Party> all;
  for (const auto& team : teams) all.insert(all.end(), team.begin(), team.end());
  return all;
}

Duration longest_wait(const std::vector<Party>& group, Time now) {
  return now - std::ranges::min(group, {}, &FullTicket::queued_at)->queued_at;
}

int cast(std::span<const ModelPlayer* const> players, std::vector<Role>& seats) {
  if (players.empty()) return 0;
  const std::vector<RoleId>& wishes = players.front()->roles;
  int most = -1;
  for (std::size_t role = 0; role < seats.size(); ++role) {
    const auto wish = std::ranges::find(wishes, static_cast<RoleId>(role));
    if (seats[role].seats == 0 || (!wishes.empty() && wish == wishes.end())) continue;
    --seats[role].seats;
    if (const int rest = cast(players.subspan(1), seats); rest >= 0)
      most = std::max(most, rest + (wish == wishes.begin() ? 1 : 0));
    ++seats[role].seats;
  }
  return most;
}

}  // namespace

RuleModel::RuleModel(ModeRules rules, std::size_t datacenters,
                     std::function<bool(Party, Party)> accepts)
    : rules_{std::move(rules)}, datacenters_{datacenters}, accepts_{std::move(accepts)} {
  std::vector<Faction> factions = rules_.factions;
  if (factions.empty()) factions.resize(static_cast<std::size_t>(rules_.team_count));
  for (std::size_t faction = 0; faction < factions.size(); ++faction) {
    for (int team = 0; team < factions[faction].team_count; ++team) {
      sizes_.push_back(
          static_cast<std::size_t>(factions[faction].team_size.value_or(rules_.team_size)));
      factions_.push_back(faction);
    }
  }
}

std::optional<RuleModel::Fill> RuleModel::judge(const Teams& teams, Time now) const {
  if (teams.size() != sizes_.size() || !may_meet(everybody(teams), now) ||
      !may_be_seated(teams, now))
    return std::nullopt;
  return fill_of(teams, now);
}

std::size_t RuleModel::most_seats(const std::vector<Party>& waiting, Time now, Party anchor) const {
  const std::size_t all_seats = std::reduce(sizes_.begin(), sizes_.end());
  std::size_t most = 0;
  std::vector<Party> group;
  if (anchor != nullptr) group.push_back(anchor);
  // No rule between tickets is mended by adding another, but for the `oldest` window.
  const std::function<void(std::size_t)> extend = [&](std::size_t from) {
    const std::size_t seats = seats_of(group);
    const bool meets = group.empty() || may_meet(group, now);
    if (seats > all_seats || most == all_seats ||
        (!meets && rules_.window_rule == WindowRule::mutual))
      return;
    const bool may_start = seats == all_seats || rules_.bot_fill_after || rules_.min_players;
    if (Teams teams(sizes_.size());
        meets && may_start && seats > most && can_split(group, 0, teams, now))
      most = seats;
    for (std::size_t at = from; at < waiting.size(); ++at) {
      if (waiting[at] == anchor) continue;
      group.push_back(waiting[at]);
      extend(at + 1);
      group.pop_back();
    }
  };
  extend(0);
  return most;
}

bool RuleModel::can_split(const std::vector<Party>& group, std::size_t from, Teams& teams,
                          Time now) const {
  if (from == group.size()) return fill_of(teams, now).has_value();
  for (std::vector<Party>& team : teams) {
    team.push_back(group[from]);
    if (may_be_seated(teams, now) && can_split(group, from + 1, teams, now)) return true;
    team.pop_back();
    if (team.empty() && rules_.factions.empty()) break;  // The later teams are empty too.
  }
  return false;
}

bool RuleModel::may_meet(const std::vector<Party>& group, Time now) const {
  for (const Party ours : group) {
    for (const Party theirs : group) {
      if (!accepts(ours, theirs, group, now)) return false;
    }
  }
  return !rules_.base_ping || !best_datacenters(group, now).empty();
}

bool RuleModel::accepts(Party ours, Party theirs, const std::vector<Party>& group, Time now) const {
  if (ours == theirs) return true;
  const Party judge = rules_.window_rule == WindowRule::mutual
                          ? ours
                          : std::ranges::min(group, {}, &FullTicket::queued_at);
  const bool is_bound = !ours->ignores_window && !theirs->ignores_window;
  if (is_bound && std::abs(rating_of(ours) - rating_of(theirs)) > window_of(judge, now))
    return false;
  const auto is_full = [this](Party ticket) { return ticket->players.size() == sizes_.front(); };
  if (rules_.full_party_only_vs_full_party && is_full(ours) != is_full(theirs)) return false;
  return !names(ours->blocked, theirs) && accepts_(ours, theirs) &&
         std::ranges::all_of(rules_.dimensions, [&](const DimensionRule& rule) {
           return holds(rule, ours, theirs, group, now);
         });
}

bool RuleModel::holds(const DimensionRule& rule, Party ours, Party theirs,
                      const std::vector<Party>& group, Time now) {
  if (rule.relax_after && now - ours->queued_at >= *rule.relax_after) return true;
  switch (rule.kind) {
    case DimensionRule::Kind::equal:
      return ours->input == theirs->input;
    case DimensionRule::Kind::solos_apart:
      return (ours->players.size() == 1) == (theirs->players.size() == 1);
    case DimensionRule::Kind::distance:
      return std::abs(ours->level - theirs->level) <=
             rule.within + rule.growth_per_second * seconds_waited(ours, now);
    default:
      const auto suits_all = [&](const std::string& map) {
        return std::ranges::all_of(group, [&](Party ticket) {
          return ticket->maps.empty() || ticket->maps.contains(map);
        });
      };
      const auto choosy =
          std::ranges::find_if(group, [](Party ticket) { return !ticket->maps.empty(); });
      return choosy == group.end() || std::ranges::any_of((*choosy)->maps, suits_all);
  }
}

bool RuleModel::may_be_seated(const Teams& teams, Time now) const {
  for (std::size_t team = 0; team < teams.size(); ++team) {
    if (seats_of(teams[team]) > sizes_[team] || most_first_choices(teams[team]) < 0) return false;
    for (const Party ticket : teams[team]) {
      if (!ticket->faction.empty() && ticket->faction != rules_.factions.at(factions_[team]).name)
        return false;
      if (now - ticket->queued_at >= rules_.recent_opponent_time) continue;
      for (std::size_t other = 0; other < teams.size(); ++other) {
        const auto is_recent = [&](Party theirs) { return names(ticket->recent, theirs); };
        if (factions_[other] != factions_[team] && std::ranges::any_of(teams[other], is_recent))
          return false;
      }
    }
  }
  return true;
}

std::optional<RuleModel::Fill> RuleModel::fill_of(const Teams& teams, Time now) const {
  const std::vector<Party> all = everybody(teams);
  const Duration wait = longest_wait(all, now);
  if (seats_of(all) == std::reduce(sizes_.begin(), sizes_.end())) {
    return rules_.shapes.empty() || has_listed_shape(teams, wait) ? std::optional{Fill::complete}
                                                                  : std::nullopt;
  }
  std::set<std::size_t> manned;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    if (!teams[team].empty()) manned.insert(factions_[team]);
  }
  const bool all_manned = manned.size() == factions_.back() + 1;
  if (wait >= rules_.bot_fill_after.value_or(Duration::max()) &&
      (all_manned || !rules_.bot_fill_require_human_each_side))
    return Fill::bots;
  const bool has_sides = all_manned || (rules_.factions.empty() && manned.size() >= 2);
  if (rules_.min_players && wait >= rules_.short_handed_after && has_sides &&
      std::cmp_greater_equal(seats_of(all), *rules_.min_players)) {
    return Fill::short_handed;
  }
  return std::nullopt;
}

bool RuleModel::has_listed_shape(const Teams& teams, Duration wait) const {
  const auto sorted = [](std::vector<std::vector<int>> shape) {
    for (std::vector<int>& team : shape) std::ranges::sort(team);
    std::ranges::sort(shape);
    return shape;
  };
  std::vector<std::vector<int>> shape;
  for (const auto& team : teams) {
    shape.emplace_back();
    for (const Party ticket : team) shape.back().push_back(static_cast<int>(seats_of({ticket})));
  }
  return std::ranges::any_of(rules_.shapes, [&](const ShapeRule& listed) {
    return wait >= listed.after && sorted(listed.teams) == sorted(shape);
  });
}

std::vector<DatacenterId> RuleModel::best_datacenters(const std::vector<Party>& group,
                                                      Time now) const {
  constexpr double out_of_reach = std::numeric_limits<double>::infinity();
  std::vector<double> worst(datacenters_);
  for (const Party ticket : group) {
    const double limit =
        std::min(*rules_.base_ping + rules_.ping_growth_per_second * seconds_waited(ticket, now),
                 rules_.max_ping.value_or(1e9));
    for (const ModelPlayer& player : ticket->players) {
      for (std::size_t place = 0; place < datacenters_; ++place) {
        const auto ping =
            std::ranges::find(player.pings, static_cast<DatacenterId>(place), &Ping::datacenter);
        const double ms = ping == player.pings.end() ? out_of_reach : ping->time.count() / 1000.0;
        worst[place] = std::max(worst[place], ms <= limit ? ms : out_of_reach);
      }
    }
  }
  std::vector<DatacenterId> best;
  for (std::size_t place = 0; place < datacenters_; ++place) {
    if (worst[place] == std::ranges::min(worst) && worst[place] < out_of_reach)
      best.push_back(static_cast<DatacenterId>(place));
  }
  return best;
}

int RuleModel::most_first_choices(const std::vector<Party>& team) const {
  if (rules_.roles.empty()) return 0;
  std::vector<const ModelPlayer*> players;
  for (const Party ticket : team) {
    for (const ModelPlayer& player : ticket->players) players.push_back(&player);
  }
  std::vector<Role> seats = rules_.roles;
  return cast(players, seats);
}

double RuleModel::least_gap(const Teams& teams, Time now) const {
  const auto shape_of = [this](const std::vector<Party>& team) {
    std::multiset<std::size_t> sizes;
    for (const Party ticket : team) sizes.insert(seats_of({ticket}));
    return sizes;
  };
  const std::vector<Party> all = everybody(teams);
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t choice = 0; choice < std::size_t{1} << all.size(); ++choice) {
    Teams split(2);
    for (std::size_t at = 0; at < all.size(); ++at) split[choice >> at & 1U].push_back(all[at]);
    if (shape_of(split[0]) != shape_of(teams[0]) || !may_be_seated(split, now)) continue;
    least = std::min(least, std::abs(rating_of(split[0]) - rating_of(split[1])));
  }
  return least;
}

double RuleModel::rating_of(const std::vector<Party>& team) const {
  double sum = 0;
  double players = 0;
  for (const Party ticket : team) {
    for (const ModelPlayer& player : ticket->players) {
      sum += rules_.balance_on == BalanceOn::players ? player.rating : rating_of(ticket);
      ++players;
    }
  }
  return sum / players;
}

double RuleModel::rating_of(Party ticket) const {
  double best = -std::numeric_limits<double>::infinity();
  for (const ModelPlayer& player : ticket->players) {
    best = std::max(best,
                    player.rating + std::clamp(rules_.streak_shift * player.streak,
                                               -rules_.max_streak_shift, rules_.max_streak_shift));
  }
  return best;
}

std::size_t RuleModel::seats_of(const std::vector<Party>& group) const {
  std::size_t seats = 0;
  for (const Party ticket : group)
    seats += ticket->no_fill ? sizes_.front() : ticket->players.size();
  return seats;
}

double RuleModel::window_of(Party ticket, Time now) const {
  return std::min(
      rules_.base_window + rules_.window_growth_per_second * seconds_waited(ticket, now),
      rules_.max_window.value_or(1e9));
}

}  // namespace muster::test
