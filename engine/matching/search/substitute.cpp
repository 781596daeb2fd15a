#include "matching/search/substitute.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace muster::matching {
namespace {

constexpr std::size_t quiet_board = 48;
constexpr Points noticeable_gap = 10 * one_point;

Points spread_of(std::span<const Contender* const> members) {
  const auto [lowest, highest] = std::ranges::minmax(
      members, {}, [](const Contender* member) { return member->party.rating; });
  return Points{highest->party.rating} - lowest->party.rating;
}

bool is_welcome(const Contender& newcomer, std::span<const Contender* const> members) {
  return std::ranges::all_of(members, [&](const Contender* member) {
    return member == &newcomer || (member->seniority != newcomer.seniority &&
                                   std::abs(member->party.rating - newcomer.party.rating) <=
                                       std::min(member->reach, newcomer.reach));
  });
}

}  // namespace

void Substitute::consider(Board& board, const Query& query, std::span<const Contender*> members,
                          const Contender* staying) {
  const Mode& mode = *query.scope.mode;
  if (board.contenders().size() > quiet_board || query.shape.is_open() ||
      members.size() == mode.team_count() || mode.rules().window_rule != WindowRule::mutual ||
      !board.roamers().empty())
    return;
  const Points gap = gap_of(mode, members);
  if (gap < noticeable_gap) return;

  Points least_cost = 2 * gap + spread_of(members);
  std::pair<const Contender**, const Contender*> best{};
  for (const Contender& free : board.contenders()) {
    if (!board.is_free(board.position_of(free)) ||
        (staying != nullptr && free.seniority == staying->seniority))
      continue;
    for (const Contender*& seat : members) {
      if (seat == staying || seat->party.size != free.party.size) continue;
      const Contender* const sitting = std::exchange(seat, &free);
      if (is_welcome(free, members) && spread_of(members) < least_cost) {
        const Points cost = 2 * gap_of(mode, members) + spread_of(members);
        if (cost < least_cost) best = {&seat, &free};
        least_cost = std::min(least_cost, cost);
      }
      seat = sitting;
    }
  }
  if (best.first == nullptr) return;
  board.give_back(board.position_of(**best.first));
  board.take(board.position_of(*best.second));
  *best.first = best.second;
}

Points Substitute::gap_of(const Mode& mode, std::span<const Contender* const> members) {
  parties_.resize(members.size());
  std::ranges::transform(members, parties_.begin(), &Contender::party);
  balancer_.balance(parties_, mode.team_size());
  return balancer_.gap_of(parties_, mode.team_size());
}

}  // namespace muster::matching
