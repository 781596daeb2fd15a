#include "support/rule_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "support/bound_model.hpp"

namespace muster::test {
namespace {

/// A limit whose rate may stand in a key of its own.
Limit with_usual_rate(double start, Relaxation relaxation, double usual_rate) {
  if (relaxation.per_second == 0 && relaxation.steps.empty()) relaxation.per_second = usual_rate;
  return {start, relaxation};
}

bool names(const std::vector<PlayerId>& list, Party ticket) {
  return std::ranges::any_of(ticket->players, [&](const ModelPlayer& player) {
    return std::ranges::count(list, player.id) > 0;
  });
}

Duration longest_wait(const std::vector<Party>& group, Time now) {
  return now - std::ranges::min(group, {}, &FullTicket::queued_at)->queued_at;
}

bool are_near(const DimensionRule& rule, Party ours, Party theirs, const std::vector<Party>& group,
              Time now) {
  AttributeReading reading = rule.reading;
  reading.party = reading.party.value_or(PartyValue::mean);
  const double within =
      limit_for(with_usual_rate(rule.within, rule.relaxation, rule.growth_per_second), 1,
                WaitRule::own, ours, group, now);
  for (const double our : numbers_of(ours, rule.attribute, reading)) {
    for (const double their : numbers_of(theirs, rule.attribute, reading)) {
      if (std::abs(our - their) > within + 1e-9) return false;
    }
  }
  return true;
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
  return places_for(teams, now).empty() ? std::nullopt : fill_of(teams, now);
}

bool RuleModel::relaxes_by_longest_wait() const {
  const auto is_by_longest = [](const Relaxation& relaxation) {
    return relaxation.by == WaitRule::longest;
  };
  return rules_.window_rule == WindowRule::oldest || is_by_longest(rules_.window_relaxation) ||
         is_by_longest(rules_.ping_relaxation) ||
         std::ranges::any_of(rules_.dimensions, is_by_longest, &DimensionRule::relaxation);
}

bool RuleModel::has_least_team_size() const {
  return rules_.min_team_size || std::ranges::any_of(rules_.factions, [](const Faction& faction) {
           return faction.min_team_size.has_value();
         });
}

std::size_t RuleModel::most_seats(const std::vector<Party>& waiting, Time now, Party anchor) const {
  const std::size_t all_seats = std::reduce(sizes_.begin(), sizes_.end());
  std::size_t most = 0;
  std::vector<Party> group;
  if (anchor != nullptr) group.push_back(anchor);
  const std::function<void(std::size_t)> extend = [&](std::size_t from) {
    const std::size_t seats = seats_of(group);
    const bool meets = group.empty() || may_meet(group, now);
    if (seats > all_seats || most == all_seats || (!meets && !relaxes_by_longest_wait())) return;
    const bool may_start =
        seats == all_seats || rules_.bot_fill_after || rules_.min_players || has_least_team_size();
    if (Teams teams(sizes_.size());
        meets && may_start && seats > most && can_split(group, 0, teams, now))
      most = seats;
    for (std::size_t at = from; at < waiting.size(); ++at) {
      if (std::ranges::count(group, waiting[at]->id, &FullTicket::id) > 0) continue;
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
  if (from == group.size()) return fill_of(teams, now) && !places_for(teams, now).empty();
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
  return !rules_.base_ping || !reached_by(group, now).empty();
}

bool RuleModel::accepts(Party ours, Party theirs, const std::vector<Party>& group, Time now) const {
  if (ours->min_rating && ours != theirs && rating_of(theirs) < *ours->min_rating) return false;
  const bool is_bound = !ours->ignores_window && !theirs->ignores_window;
  if (is_bound && std::abs(rating_of(ours) - rating_of(theirs)) > window_of(ours, group, now))
    return false;
  const auto is_full = [this](Party ticket) { return ticket->players.size() == sizes_.front(); };
  if (rules_.full_party_only_vs_full_party && is_full(ours) != is_full(theirs)) return false;
  return (ours == theirs || (!names(ours->blocked, theirs) && accepts_(ours, theirs))) &&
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
    case DimensionRule::Kind::demand:
      if (rule.attribute == "level")
        return ours == theirs || theirs->level <= ours->max_level.value_or(theirs->level);
      return ours == theirs || ours->accept_input.empty() || ours->accept_input == theirs->input;
    case DimensionRule::Kind::distance:
      return are_near(rule, ours, theirs, group, now);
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
  const bool has_sides = all_manned || (rules_.factions.empty() && manned.size() >= 2);
  if (wait >= rules_.bot_fill_after.value_or(Duration::max()) &&
      ((rules_.pack_teams ? has_sides : all_manned) || !rules_.bot_fill_require_human_each_side))
    return Fill::bots;
  if (wait >= rules_.short_handed_after && may_start_short_handed(teams, has_sides, now))
    return Fill::short_handed;
  return std::nullopt;
}

bool RuleModel::may_start_short_handed(const Teams& teams, bool has_sides, Time now) const {
  if ((!rules_.min_players && !has_least_team_size()) ||
      (!has_sides && (rules_.pack_teams || !has_least_team_size())))
    return false;
  const std::vector<Party> all = everybody(teams);
  const auto limit = [&](const Limit& given, int sign) {
    return limit_for(given, sign, WaitRule::longest, nullptr, all, now);
  };
  std::vector<double> sizes;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    if (rules_.pack_teams && teams[team].empty()) continue;
    std::optional<Limit> least =
        rules_.factions.empty() ? std::nullopt : rules_.factions[factions_[team]].min_team_size;
    if (!least) least = rules_.min_team_size;
    sizes.push_back(static_cast<double>(seats_of(teams[team])));
    if (has_least_team_size() && sizes.back() < std::min(limit(least.value_or(Limit{1}), -1),
                                                         static_cast<double>(sizes_[team])))
      return false;
  }
  const auto [smallest, largest] = std::ranges::minmax(sizes);
  const Limit players{static_cast<double>(rules_.min_players.value_or(0)),
                      rules_.min_players_relaxation};
  return static_cast<double>(seats_of(all)) >= limit(players, -1) &&
         static_cast<int>(seats_of(all)) % rules_.player_multiple == 0 &&
         largest - smallest <= limit(rules_.max_team_size_difference.value_or(Limit{1000}), 1);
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

bool RuleModel::is_near_its_best(Party ticket, DatacenterId place, Time now) const {
  if (!rules_.base_ping_over_best) return true;
  std::map<DatacenterId, std::vector<double>> pings;
  for (const ModelPlayer& player : ticket->players) {
    for (const Ping& ping : player.pings)
      pings[ping.datacenter].push_back(ping.time.count() / 1000.0);
  }
  const Limit& limit = *rules_.base_ping_over_best;
  const double most = limit_for(limit, 1, WaitRule::own, ticket, {ticket}, now);
  return std::ranges::all_of(pings, [&](const auto& other) {
    return other.second.size() < ticket->players.size() ||
           std::ranges::max(pings.at(place)) - std::ranges::max(other.second) <= most;
  });
}

std::vector<DatacenterId> RuleModel::reached_by(const std::vector<Party>& group, Time now) const {
  std::vector<DatacenterId> places;
  const Limit limit =
      with_usual_rate(*rules_.base_ping, rules_.ping_relaxation, rules_.ping_growth_per_second);
  for (std::size_t number = 0; number < datacenters_; ++number) {
    const auto place = static_cast<DatacenterId>(number);
    const auto has_ping = [place](const ModelPlayer& player) {
      return std::ranges::count(player.pings, place, &Ping::datacenter) > 0;
    };
    const auto reaches = [&](Party ticket) {
      return std::ranges::all_of(ticket->players, has_ping) &&
             is_near_its_best(ticket, place, now) &&
             numbers_of(ticket, "ping", {rules_.party_ping}, place).front() <=
                 std::min(limit_for(limit, 1, WaitRule::own, ticket, group, now),
                          rules_.max_ping.value_or(1e9));
    };
    if (std::ranges::all_of(group, reaches)) places.push_back(place);
  }
  return places;
}

// Without `base_ping`, one place stands for all.
std::vector<DatacenterId> RuleModel::places_for(const Teams& teams, Time now) const {
  const auto is_refused = [](const std::vector<Party>& team) {
    std::uint64_t sum = 0;
    for (const Party ticket : team) sum += static_cast<std::uint64_t>(ticket->id);
    return !team.empty() && !is_fine_team(sum);
  };
  if (!keeps_team_gap(teams, now) ||
      (!rules_.plugins.team_rules.empty() && std::ranges::any_of(teams, is_refused)))
    return {};
  std::vector<DatacenterId> places =
      rules_.base_ping ? reached_by(everybody(teams), now) : std::vector<DatacenterId>(1);
  std::erase_if(places, [&](DatacenterId place) {
    return !BoundModel{rules_, factions_, teams, place, now}.all_hold();
  });
  return places;
}

bool RuleModel::keeps_team_gap(const Teams& teams, Time now) const {
  if (!rules_.max_team_gap) return true;
  std::vector<double> ratings;
  for (const std::vector<Party>& team : teams) {
    if (!team.empty()) ratings.push_back(rating_of(team));
  }
  const Limit gap = with_usual_rate(rules_.max_team_gap->start, rules_.max_team_gap->relaxation,
                                    rules_.team_gap_growth_per_second);
  return std::ranges::max(ratings) - std::ranges::min(ratings) <=
         limit_for(gap, 1, WaitRule::shortest, nullptr, everybody(teams), now) + 1e-9;
}

std::vector<DatacenterId> RuleModel::best_datacenters(const Teams& teams, Time now) const {
  const auto worst_ping = [&](DatacenterId place) {
    double worst = 0;
    for (const Party ticket : everybody(teams))
      worst = std::max(worst, std::ranges::max(numbers_of(ticket, "ping", {}, place)));
    return worst;
  };
  std::vector<DatacenterId> places = places_for(teams, now);
  const double least = worst_ping(std::ranges::min(places, {}, worst_ping));
  std::erase_if(places, [&](DatacenterId place) { return worst_ping(place) > least; });
  return places;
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
    if (shape_of(split[0]) != shape_of(teams[0]) || !may_be_seated(split, now) ||
        places_for(split, now).empty())
      continue;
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

double RuleModel::window_of(Party ticket, const std::vector<Party>& group, Time now) const {
  double factor = 1;
  for (const WindowScale& scale : rules_.window_by_rating) {
    if (rating_of(ticket) >= scale.rating) factor = scale.factor;
  }
  const Limit limit = with_usual_rate(rules_.base_window, rules_.window_relaxation,
                                      rules_.window_growth_per_second);
  const WaitRule usual =
      rules_.window_rule == WindowRule::mutual ? WaitRule::own : WaitRule::longest;
  return factor *
         std::min(limit_for(limit, 1, usual, ticket, group, now), rules_.max_window.value_or(1e9));
}

}  // namespace muster::test
