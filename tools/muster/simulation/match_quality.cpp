#include "simulation/match_quality.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "muster/attributes.hpp"
#include "muster/limits.hpp"
#include "simulation/distribution.hpp"

namespace muster::cli {

double ping_over_best(const Ticket& ticket, DatacenterId datacenter) {
  std::array<Latency, limits::datacenters> worst{};
  std::array<std::size_t, limits::datacenters> listed_by{};
  for (std::size_t player = 0; player < ticket.players().size(); ++player) {
    for (const Ping& ping : ticket.player(player).pings) {
      const auto place = static_cast<std::size_t>(ping.datacenter);
      worst[place] = std::max(worst[place], ping.time);
      ++listed_by[place];
    }
  }
  const Latency played = worst[static_cast<std::size_t>(datacenter)];
  Latency best = played;
  for (std::size_t place = 0; place < worst.size(); ++place) {
    if (listed_by[place] == ticket.players().size()) best = std::min(best, worst[place]);
  }
  return std::chrono::duration<double, std::milli>{played - best}.count();
}

std::optional<double> role_gap(const Match& match, const Matchmaker& names) {
  std::map<RoleId, std::vector<double>> means;  // Of the teams that have a player in it.
  const std::string_view mode = names.name_of(match.mode);
  for (const Team& team : match.teams) {
    std::map<RoleId, double> own;
    for (auto role = team.roles.begin(); const Ticket& ticket : team.tickets) {
      for (std::size_t player = 0; player < ticket.players().size() && role != team.roles.end();
           ++player, ++role) {
        own[*role] += attributes::rating_in(ticket, player, mode, names.name_of(*role)).rating /
                      static_cast<double>(std::ranges::count(team.roles, *role));
      }
    }
    for (const auto& [role, mean] : own) means[role].push_back(mean);
  }
  std::optional<double> widest;
  for (const auto& [role, of_teams] : means)
    widest = std::max(widest.value_or(0), range_of(of_teams, std::identity{}));
  return widest;
}

bool has_party_against_solos(const Match& match) {
  const auto has_party = [](const Team& team) {
    return std::ranges::any_of(team.tickets,
                               [](const Ticket& ticket) { return ticket.players().size() > 1; });
  };
  const auto faces_party = [&](const Team& solos) {
    return solos.tickets.size() > 1 && !has_party(solos) &&
           std::ranges::any_of(match.teams, [&](const Team& other) {
             return other.faction != solos.faction && has_party(other);
           });
  };
  return std::ranges::any_of(match.teams, faces_party);
}

}  // namespace muster::cli
