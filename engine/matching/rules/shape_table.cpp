#include "matching/rules/shape_table.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>
#include <utility>

namespace muster::matching {
namespace {

/// Every way to fill `seats` with parties of at most `largest`, biggest parties first.
std::vector<Lineup> team_shapes(std::size_t seats, std::size_t largest) {
  if (seats == 0) return {Lineup{}};
  std::vector<Lineup> teams;
  for (std::size_t size = std::min(seats, largest); size > 0; --size) {
    for (Lineup& team : team_shapes(seats - size, size)) {
      team.insert(team.begin(), static_cast<std::uint8_t>(size));
      teams.push_back(std::move(team));
    }
  }
  return teams;
}

using Teams = std::vector<Lineup>;

/// Every choice of `count` of the `teams`, with repeats, in the order of `teams`.
std::vector<Teams> combinations(std::span<const Lineup> teams, std::size_t count) {
  if (count == 0) return {Teams{}};
  std::vector<Teams> matches;
  for (; !teams.empty(); teams = teams.subspan(1)) {
    for (Teams& match : combinations(teams, count - 1)) {
      match.insert(match.begin(), teams.front());
      matches.push_back(std::move(match));
    }
  }
  return matches;
}

bool is_mirrored(const Teams& match) {
  return match.front() == match.back();
}

Lineup lineup_of(const Teams& match) {
  Lineup lineup;
  for (const Lineup& team : match) lineup.insert(lineup.end(), team.begin(), team.end());
  return lineup;
}

/// The greater is preferred.
auto merit(const Teams& match) {
  const auto [fewest, most] = std::ranges::minmax(match, {}, &Lineup::size);
  Lineup parties = lineup_of(match);
  std::ranges::sort(parties, std::greater{});
  return std::tuple{is_mirrored(match), std::ssize(fewest) - std::ssize(most), std::move(parties)};
}

}  // namespace

std::vector<Teams> shape_table(std::size_t team_size, std::size_t team_count) {
  std::vector<Teams> matches = combinations(team_shapes(team_size, team_size), team_count);
  std::ranges::stable_sort(matches, std::greater{}, merit);
  return matches;
}

}  // namespace muster::matching
