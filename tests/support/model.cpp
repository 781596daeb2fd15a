#include "support/model.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <numeric>

namespace muster::test {
namespace {

std::vector<std::size_t> sizes_of(const Group& group) {
  std::vector<std::size_t> sizes;
  std::ranges::transform(group, std::back_inserter(sizes), &ModelTicket::size);
  std::ranges::sort(sizes);
  return sizes;
}

std::size_t sum_of(const std::vector<std::size_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

/// Visits `chosen` with every subset of `tickets`, from `first` on, that has this many players.
void each_subset(const Group& tickets, std::size_t first, std::size_t players, Group& chosen,
                 const std::function<void()>& visit) {
  if (players == 0) return visit();
  for (std::size_t at = first; at < tickets.size(); ++at) {
    if (tickets[at].size > players) continue;
    chosen.push_back(tickets[at]);
    each_subset(tickets, at + 1, players - tickets[at].size, chosen, visit);
    chosen.pop_back();
  }
}

}  // namespace

bool Model::may_meet(const Group& group, Time now) const {
  double widest = 0;
  for (const ModelTicket& ticket : group) widest = std::max(widest, window_of(ticket, now));
  for (const ModelTicket& one : group) {
    for (const ModelTicket& other : group) {
      if (one.ranked != other.ranked || plays_apart(one) != plays_apart(other)) return false;
      if (one.ignores_window || other.ignores_window) continue;
      const double window = rules_.window_rule == WindowRule::oldest ? widest : window_of(one, now);
      if (std::abs(one.rating - other.rating) > window) return false;
    }
  }
  return true;
}

Model::Rank Model::rank_of(Split split) const {
  if (seats() > 12) return {};
  std::vector<int> parties;
  for (std::vector<std::size_t>& team : split) {
    std::ranges::sort(team);
    for (const std::size_t size : team) parties.push_back(-static_cast<int>(size));
  }
  std::ranges::sort(parties);
  const auto [fewest, most] = std::ranges::minmax(split, {}, &std::vector<std::size_t>::size);
  const bool mirrored = std::ranges::count(split, split.front()) == rules_.team_count;
  return {!mirrored, most.size() - fewest.size(), parties};
}

std::optional<Model::Rank> Model::best_match(const Group& waiting, Time now,
                                             const std::optional<ModelTicket>& anchor) {
  Group chosen;
  Group others = waiting;
  if (anchor) {
    chosen.push_back(*anchor);
    std::erase_if(others, [&](const ModelTicket& other) { return other.id == anchor->id; });
  }
  std::optional<Rank> best;
  each_subset(others, 0, seats() - (anchor ? anchor->size : 0), chosen, [&] {
    if (!may_meet(chosen, now)) return;
    const std::optional<Rank> rank = best_split(chosen);
    if (rank && (!best || *rank < *best)) best = rank;
  });
  return best;
}

double Model::least_gap(const Group& ours, const Group& theirs) {
  Group all = ours;
  all.insert(all.end(), theirs.begin(), theirs.end());
  double least = std::numeric_limits<double>::infinity();
  Group chosen;
  each_subset(all, 0, sum_of(sizes_of(ours)), chosen, [&] {
    if (sizes_of(chosen) != sizes_of(ours)) return;
    least = std::min(least, 2 * std::abs(rating_of(chosen) - rating_of(all)));
  });
  return least;
}

double Model::rating_of(const Group& team) {
  double sum = 0;
  for (const ModelTicket& ticket : team) sum += ticket.rating * static_cast<double>(ticket.size);
  return sum / static_cast<double>(sum_of(sizes_of(team)));
}

std::tuple<double, bool, bool, bool> Model::band_of(const ModelTicket& ticket) const {
  const double thousandths = std::min(1000 * rules_.band_width, 1000 * rules_.base_window + 1);
  return {std::floor(1000 * ticket.rating / thousandths), ticket.ranked, ticket.ignores_window,
          plays_apart(ticket)};
}

bool Model::plays_apart(const ModelTicket& ticket) const {
  return rules_.full_party_only_vs_full_party && ticket.size == team_size();
}

double Model::window_of(const ModelTicket& ticket, Time now) const {
  const double wait = std::chrono::duration<double>{now - ticket.queued_at}.count();
  return std::min(rules_.base_window + rules_.window_growth_per_second * wait,
                  rules_.max_window.value_or(std::numeric_limits<double>::infinity()));
}

std::optional<Model::Rank> Model::best_split(const Group& group) {
  const auto [entry, is_new] = best_splits_.try_emplace(sizes_of(group));
  std::optional<Rank>& best = entry->second;
  if (!is_new) return best;
  Split split(static_cast<std::size_t>(rules_.team_count));
  each_split(entry->first, split, [&] {
    if (!best || rank_of(split) < *best) best = rank_of(split);
  });
  return best;
}

// Puts each party in every team that has room, but not in two teams that are alike.
void Model::each_split(std::vector<std::size_t> sizes, Split& split,
                       const std::function<void()>& visit) const {
  if (sizes.empty()) return visit();
  const std::size_t size = sizes.back();
  sizes.pop_back();
  for (auto team = split.begin(); team != split.end(); ++team) {
    if (sum_of(*team) + size > team_size() || std::find(split.begin(), team, *team) != team)
      continue;
    team->push_back(size);
    each_split(sizes, split, visit);
    team->pop_back();
  }
}

}  // namespace muster::test
