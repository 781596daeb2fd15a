#include <algorithm>
#include <cmath>
#include <numeric>

#include "muster/events.hpp"
#include "muster/rules.hpp"
#include "ratings/sides.hpp"

namespace muster {
namespace {

/// A team, or all those of a faction.
struct Force {
  std::size_t faction = 0;
  double members = 0;
  double ratings = 0;  ///< Their sum.
};

/// A lead of `scale` points multiplies the odds by e. An empty faction has no chance.
std::vector<double> odds_of(std::span<const Force> teams, double size_advantage, double scale) {
  std::vector<double> chances;
  std::vector<double> allies;
  for (const Force& team : teams) {
    Force whole;
    double& count = allies.emplace_back();
    for (const Force& other : teams) {
      if (other.faction != team.faction) continue;
      whole = {team.faction, whole.members + other.members, whole.ratings + other.ratings};
      ++count;
    }
    chances.push_back(whole.members == 0
                          ? std::numeric_limits<double>::lowest()
                          : whole.ratings / whole.members +
                                ratings::advantage_of(whole.members, size_advantage));
  }
  if (chances.empty()) return chances;

  const double strongest = std::ranges::max(chances);
  for (double& chance : chances) chance = std::exp((chance - strongest) / scale);
  const double total = std::inner_product(chances.begin(), chances.end(), allies.begin(), 0.0,
                                          std::plus{}, std::divides{});
  for (double& chance : chances) chance /= total;
  return chances;
}

double size_advantage_in(const ModeRules& mode) {
  const auto size_of = [&](const Faction& faction) {
    return std::pair{faction.team_size.value_or(mode.team_size), faction.team_count};
  };
  const bool are_alike = std::ranges::all_of(mode.factions, [&](const Faction& faction) {
    return size_of(faction) == size_of(mode.factions.front());
  });
  return are_alike ? mode.ratings.size_advantage : 0;
}

}  // namespace

RatingRules rating_rules_of(const ModeRules& mode) {
  RatingRules rules = mode.ratings;
  rules.size_advantage = size_advantage_in(mode);
  return rules;
}

std::vector<double> odds(const RatingRules& rules, std::span<const RatedTeam> teams) {
  const bool is_openskill = rules.method == RatingMethod::openskill;
  std::vector<Force> forces;
  double of_a_lead = 0;  // The variance, between two average teams.
  for (std::size_t team = 0; team < teams.size(); ++team) {
    const ratings::Side side = ratings::side_of(rules, teams, team);
    const double mean = side.strength - ratings::advantage_of(side.members, rules.size_advantage);
    forces.push_back({side.faction, side.members, mean * side.members});
    of_a_lead += 2 * (is_openskill ? variance_in_play(side, rules) : side.variance) /
                 static_cast<double>(teams.size());
  }
  const double scale =
      is_openskill ? std::sqrt(of_a_lead) : ratings::elo_scale * ratings::flattening_by(of_a_lead);
  return odds_of(forces, rules.size_advantage, scale);
}

std::vector<double> odds(const ModeRules& mode, const Match& match) {
  std::vector<Force> forces;
  forces.reserve(match.teams.size());
  for (const Team& team : match.teams) {
    Force& force = forces.emplace_back(Force{team.faction});
    for (const Ticket& ticket : team.tickets)
      force.members += static_cast<double>(ticket.players().size());
    force.ratings = team.rating * force.members;
    for (const Bot& bot : team.bots) force.ratings += bot.rating;
    force.members += static_cast<double>(team.bots.size());
  }
  return odds_of(forces, size_advantage_in(mode), ratings::elo_scale);
}

}  // namespace muster
