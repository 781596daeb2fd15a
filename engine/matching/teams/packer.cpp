#include "matching/teams/packer.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <numeric>

namespace muster::matching {

std::span<const std::uint8_t> Packer::fill(const Mode& mode, const Formation& formation,
                                           const PartyCounts& available, std::int64_t retreats,
                                           std::size_t required_size) {
  assert(mode.layout().has_equal_teams() && formation.is_complete());
  retreats_left_ = retreats;
  gave_up_ = false;
  if (required_size != 0 && (formation.most[required_size] == 0 || available[required_size] == 0))
    return {};
  if (!formation.is_open()) {
    if (!std::ranges::equal(available, formation.most, std::greater_equal{})) return {};
    return formation.lineup;
  }

  team_size_ = mode.team_size();
  left_ = available;
  while (left_.size() > 1 && left_.back() == 0) left_.pop_back();
  lineup_.clear();
  if (!pack(mode.team_count(), required_size)) return {};
  return lineup_;
}

bool Packer::pack(std::size_t team_count, std::size_t required_size) {
  std::size_t divisor = 0;  // Even parties make no odd team, and so on.
  for (std::size_t size = 1; size < left_.size() && divisor != 1; ++size) {
    if (left_[size] > 0) divisor = std::gcd(divisor, size);
  }
  if (divisor == 0 || !has_players_for(team_count) || team_size_ % divisor != 0) return false;
  if (required_size != 0) take(required_size, 1);
  const TeamSoFar first{
      .teams_left = team_count, .begin = 0, .previous = 0, .once = required_size != 0};
  return choose(first, left_.size() - 1, team_size_ - required_size);
}

// Completes `team` with parties of at most `size`, and then the teams after it.
bool Packer::choose(const TeamSoFar& team, std::size_t size, std::size_t free_seats) {
  if (free_seats == 0) return repeat(team);
  size = std::min(size, free_seats);
  while (size > 0 && left_[size] == 0) --size;
  if (size == 0) return false;

  // The smallest size has to fill the team by itself, so fewer of it would be no use.
  const std::size_t most = std::min(left_[size], free_seats / size);
  const std::size_t least = size == 1 ? most : 0;
  for (std::size_t count = most;; --count) {
    take(size, count);
    if (choose(team, size - 1, free_seats - count * size)) return true;
    give_back(count);
    if (count == least || !retreat()) return false;
  }
}

// Makes as many teams like `team` as it can, and then the remaining ones.
bool Packer::repeat(const TeamSoFar& team) {
  const std::size_t end = lineup_.size();
  const std::size_t parties = end - team.begin;
  // Teams come in descending order, so no set of them is tried twice.
  const std::span<const std::uint8_t> all = lineup_;
  if (team.previous != team.begin &&
      !std::ranges::lexicographical_compare(
          all.subspan(team.begin), all.subspan(team.previous, team.begin - team.previous))) {
    return false;
  }

  std::size_t teams = 1;
  for (; !team.once && teams < team.teams_left; ++teams) {
    std::size_t at = team.begin;
    for (; at < end && left_[lineup_[at]] > 0; ++at) take(lineup_[at], 1);
    if (at == end) continue;
    give_back(at - team.begin);
    break;
  }
  for (; teams < team.teams_left; --teams) {
    const TeamSoFar next{.teams_left = team.teams_left - teams,
                         .begin = lineup_.size(),
                         .previous = lineup_.size() - (team.once ? 0 : parties),
                         .once = false};
    if (has_players_for(next.teams_left) && choose(next, left_.size() - 1, team_size_)) return true;
    if (teams == 1 || !retreat()) {
      give_back(lineup_.size() - end);
      return false;
    }
    give_back(parties);
  }
  return true;
}

// A bound, which settles most hopeless cases without a search: a party of over half a team counts
// only as far as there are smaller parties to complete its team.
bool Packer::has_players_for(std::size_t teams) const {
  std::size_t players = 0;
  for (std::size_t size = 1; size < left_.size(); ++size) {
    std::size_t usable = left_[size];
    if (const std::size_t gap = team_size_ - size; usable > 0 && gap > 0 && gap < size) {
      std::size_t fillers = 0;
      for (std::size_t smaller = 1; smaller <= gap; ++smaller) fillers += smaller * left_[smaller];
      usable = std::min(usable, fillers / gap);
    }
    players += size * usable;
  }
  return players >= teams * team_size_;
}

bool Packer::retreat() {
  gave_up_ = retreats_left_ == 0;
  if (!gave_up_) --retreats_left_;
  return !gave_up_;
}

void Packer::take(std::size_t size, std::size_t count) {
  left_[size] -= count;
  for (; count > 0; --count) lineup_.push_back(static_cast<std::uint8_t>(size));
}

void Packer::give_back(std::size_t count) {
  for (; count > 0; --count) {
    ++left_[lineup_.back()];
    lineup_.pop_back();
  }
}

}  // namespace muster::matching
