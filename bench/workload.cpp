#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace muster::bench {
namespace {

constexpr int base_ping = 80;
constexpr std::size_t largest_party = 5;

}  // namespace

Rules Workload::rules() const {
  Rules rules{.modes = {mode}};
  for (std::size_t at = 0; mode.base_ping && at < datacenters; ++at)
    rules.datacenters.push_back(std::to_string(at));
  return rules;
}

Workload duel() {
  return {{"duel", 1, 2}, {1}};
}

Workload squads() {
  return {{"squads", 5, 2}, {55, 22, 10, 5, 8}};
}

Workload royale() {
  return {{"royale", 4, 25}, {55, 22, 10, 5}};
}

Workload roles() {
  return {{.name = "roles",
           .team_size = 5,
           .roles = {{"tank", 1}, {"damage", 2}, {"support", 2}},
           .base_ping = base_ping,
           .ping_growth_per_second = 2,
           .max_ping = 150}};
}

Population::Population(const Workload& workload, std::size_t tickets, std::uint64_t seed)
    : random_{seed} {
  if (!workload.party_weights.empty()) {
    std::discrete_distribution<std::size_t> others{workload.party_weights.begin(),
                                                   workload.party_weights.end()};
    while (this->tickets() < tickets) add_party(1 + others(random_), rating());
    return;
  }

  std::uniform_real_distribution<double> offset{-35, 35};
  for (std::size_t origin = 0; origin < 4 * datacenters; ++origin) {
    const Place near = datacenter_places.at(origin % datacenters);
    origins_.push_back(round_trips_from({near.x + offset(random_), near.y + offset(random_)}));
  }
  std::vector<std::size_t> match_of;
  while (this->tickets() < tickets) {
    plant_match();
    match_of.resize(this->tickets(), match_of.size());
  }
  shuffle_and_avoid(std::move(match_of));
}

void Population::add_solos(std::size_t count, std::span<const RoleId> pattern) {
  for (std::size_t solo = 0; solo < count; ++solo) {
    const RoleId role = pattern[solo % pattern.size()];
    add_party(1, rating());
    add_wishes(role, role, origin_near(random_() % datacenters));
  }
}

double Population::rating() {
  return std::clamp(std::round(std::normal_distribution<double>{1500, 300}(random_)), 100.0,
                    3500.0);
}

void Population::add_party(std::size_t size, double best) {
  players_.push_back({PlayerId{random_()}, best});
  while (--size > 0)
    players_.push_back({PlayerId{random_()}, best - static_cast<double>(random_() % 81)});
  first_players_.push_back(static_cast<std::uint32_t>(players_.size()));
}

void Population::add_wishes(RoleId role, RoleId second, const RoundTrips& origin) {
  Wishes& wishes = wishes_.emplace_back(Wishes{{role, second}, role == second ? 1U : 2U});
  if (random_() % 2 == 0) std::swap(wishes.role_ids[0], wishes.role_ids[1]);
  wishes.set_pings(origin, static_cast<int>(3 + random_() % 18));
}

void Population::Wishes::set_pings(const RoundTrips& origin, int last_mile_ms) {
  for (std::size_t at = 0; at < datacenters; ++at)
    pings[at] = {static_cast<DatacenterId>(at),
                 std::chrono::milliseconds{origin[at] + last_mile_ms}};
}

// Each data centre has origins of its own within this reach, so the search ends.
const RoundTrips& Population::origin_near(std::size_t datacenter) {
  while (true) {
    const RoundTrips& origin = origins_[random_() % origins_.size()];
    if (origin[datacenter] + 20 <= base_ping) return origin;
  }
}

void Population::plant_match() {
  static const std::vector<std::vector<std::size_t>> shapes{
      {1, 1, 1, 1, 1}, {2, 1, 1, 1}, {2, 2, 1}, {3, 1, 1}, {3, 2}, {4, 1}, {5}};
  std::discrete_distribution<std::size_t> shape{30, 35, 10, 10, 5, 5, 5};
  std::array seats{tank, damage, damage, support, support};
  const std::size_t datacenter = random_() % datacenters;
  const double centre = rating();
  for (int team = 0; team < 2; ++team) {
    std::ranges::shuffle(seats, random_);
    for (std::size_t seat = 0; const std::size_t size : shapes[shape(random_)]) {
      add_party(size, centre - 30 + static_cast<double>(random_() % 61));
      const RoundTrips& origin = origin_near(datacenter);
      for (const std::size_t end = seat + size; seat < end; ++seat) {
        add_wishes(seats[seat], random_() % 5 < 2 ? seats[random_() % seats.size()] : seats[seat],
                   origin);
      }
    }
  }
}

// A fifth avoid whoever a matcher would pick first: the next in line at their rating.
void Population::shuffle_and_avoid(std::vector<std::size_t> match_of) {
  std::vector<std::size_t> order(tickets());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random_);
  const Population planted = *this;
  players_.clear();
  wishes_.clear();
  first_players_.resize(1);
  for (const std::size_t ticket : order) {
    std::ranges::copy(planted.party(ticket), std::back_inserter(players_));
    std::ranges::copy(planted.wishes(ticket), std::back_inserter(wishes_));
    first_players_.push_back(static_cast<std::uint32_t>(players_.size()));
  }

  std::vector<std::size_t> by_rating(tickets());
  std::iota(by_rating.begin(), by_rating.end(), 0);
  std::ranges::stable_sort(by_rating, {},
                           [this](std::size_t ticket) { return party(ticket).front().rating; });
  avoided_.resize(tickets());
  for (std::size_t at = 1; at < tickets(); ++at) {
    const std::size_t ticket = by_rating[at - 1];
    if (match_of[order[ticket]] == match_of[order[by_rating[at]]] || random_() % 5 != 0) continue;
    avoided_[ticket] = {party(by_rating[at]).front().id, random_() % 4 == 0};
  }
}

Options Population::options(std::size_t tickets, std::size_t threads) const {
  std::size_t bytes = 0;
  for (std::size_t ticket = 0; ticket < tickets; ++ticket) {
    const std::size_t size = party(ticket).size();
    bytes += wishes_.empty() ? std::min<std::size_t>(size, 2) * 64 : 128 + size * 96;
  }
  return {
      .threads = threads,
      .queue_bytes = bytes + std::min(bytes / 15, std::size_t{1} << 20U) + (std::size_t{64} << 10U),
      .submitting_threads = 1,
      .expected_players = first_players_[tickets]};
}

bool Population::submit(Matchmaker& matchmaker, std::size_t first, std::size_t count,
                        std::optional<Time> queued_at) const {
  std::array<Player, largest_party> players;
  TicketRequest request{.queued_at = queued_at};
  for (std::size_t ticket = first; ticket < first + count; ++ticket) {
    const std::span<const Member> members = party(ticket);
    for (std::size_t at = 0; at < members.size(); ++at) {
      players[at].id = members[at].id;
      players[at].rating = members[at].rating;
      if (wishes_.empty()) continue;
      players[at].roles = wishes(ticket)[at].roles();
      players[at].pings = wishes(ticket)[at].pings;
    }
    request.players = {players.data(), members.size()};
    request.trace = TraceId{ticket};
    if (ticket < avoided_.size()) {
      const Avoided& other = avoided_[ticket];
      request.recent = request.blocked = {};
      if (other.player) (other.is_blocked ? request.blocked : request.recent) = {&*other.player, 1};
    }
    if (!matchmaker.enqueue(request)) return false;
  }
  return true;
}

}  // namespace muster::bench
