#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace muster::bench {
namespace {

constexpr int base_ping = 80;
constexpr std::size_t largest_party = 5;
constexpr std::size_t recent_opponents = 5;
constexpr std::size_t recent_opponents_in_the_queue = 2;
constexpr std::array<std::string_view, 6> region_names{"na-east", "na-west", "eu-west",
                                                       "eu-east", "asia",    "oceania"};
constexpr std::array<std::string_view, 2> inputs{"mouse", "controller"};

Workload everyday(Workload workload, bool has_recent_opponents) {
  workload.mode.same = {"region", "input"};
  workload.is_everyday = true;
  workload.has_recent_opponents = has_recent_opponents;
  return workload;
}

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

Workload everyday_duel() {
  return everyday(duel(), false);
}

Workload everyday_squads() {
  return everyday(squads(), true);
}

Workload everyday_roles() {
  return everyday({roles().mode, squads().party_weights}, true);
}

Population::Population(const Workload& workload, std::size_t tickets, std::uint64_t seed)
    : random_{seed} {
  const bool has_roles = !workload.mode.roles.empty();
  std::uniform_real_distribution<double> offset{-35, 35};
  for (std::size_t origin = 0; has_roles && origin < 4 * datacenters; ++origin) {
    const Place near = datacenter_places.at(origin % datacenters);
    origins_.push_back(round_trips_from({near.x + offset(random_), near.y + offset(random_)}));
  }

  if (!workload.party_weights.empty()) {
    std::discrete_distribution<std::size_t> others{workload.party_weights.begin(),
                                                   workload.party_weights.end()};
    while (this->tickets() < tickets) {
      const std::size_t size = 1 + others(random_);
      add_party(size, rating());
      if (has_roles) choose_roles(size);
    }
    if (workload.is_everyday) make_everyday(workload);
    return;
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

// A party's first choices fit into one team, and three players in ten pick a second time.
void Population::choose_roles(std::size_t players) {
  std::array seats{tank, damage, damage, support, support};
  std::ranges::shuffle(seats, random_);
  const RoundTrips& origin = origin_near(random_() % datacenters);
  for (const RoleId first : std::span{seats}.first(players)) {
    const RoleId second = random_() % 10 < 3 ? seats.at(random_() % seats.size()) : first;
    Wishes& wishes = wishes_.emplace_back(Wishes{{first, second}, first == second ? 1U : 2U});
    wishes.set_pings(origin, static_cast<int>(3 + random_() % 18));
  }
}

void Population::make_everyday(const Workload& workload) {
  homes_.resize(tickets());
  for (Home& home : homes_) {
    home = {static_cast<std::uint8_t>(random_() % region_names.size()),
            static_cast<std::uint8_t>(random_() % inputs.size())};
  }
  payloads_.resize(players());
  for (Uuid& uuid : payloads_)
    std::ranges::generate(uuid, [this] { return "0123456789abcdef"[random_() % 16]; });
  if (!workload.has_recent_opponents) return;
  for (std::size_t at = 0; at < recent_opponents * players(); ++at) {
    const bool is_in_the_queue = at % recent_opponents < recent_opponents_in_the_queue;
    recent_.push_back(is_in_the_queue ? players_[random_() % players()].id : PlayerId{random_()});
  }
}

Population::Avoided Population::avoided(std::size_t ticket) const {
  if (!recent_.empty()) {
    return {std::span{recent_}.subspan(recent_opponents * first_players_[ticket],
                                       recent_opponents * party(ticket).size())};
  }
  if (ticket >= rivals_.size()) return {};
  const auto& [player, is_blocked] = rivals_[ticket];
  return player ? Avoided{{&*player, 1}, is_blocked} : Avoided{};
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
  rivals_.resize(tickets());
  for (std::size_t at = 1; at < tickets(); ++at) {
    const std::size_t ticket = by_rating[at - 1];
    if (match_of[order[ticket]] == match_of[order[by_rating[at]]] || random_() % 5 != 0) continue;
    rivals_[ticket] = {party(by_rating[at]).front().id, random_() % 4 == 0};
  }
}

std::size_t Population::queue_bytes_of(std::size_t ticket) const {
  const std::size_t size = party(ticket).size();
  const std::size_t bare = wishes_.empty() ? std::min<std::size_t>(size, 2) * 64 : 128 + size * 96;
  return bare + (homes_.empty() ? 0 : 80 + size * 48) + (recent_.empty() ? 0 : size * 64);
}

Options Population::options(std::size_t tickets, std::size_t threads) const {
  std::size_t bytes = 0;
  for (std::size_t ticket = 0; ticket < tickets; ++ticket) bytes += queue_bytes_of(ticket);
  return {
      .threads = threads,
      .queue_bytes = bytes + std::min(bytes / 15, std::size_t{1} << 20U) + (std::size_t{64} << 10U),
      .submitting_threads = 1,
      .expected_players = homes_.empty() ? first_players_[tickets] : 0};
}

bool Population::submit(Matchmaker& matchmaker, std::size_t first, std::size_t count,
                        std::optional<Time> queued_at) const {
  std::array<Player, largest_party> players;
  std::array<Attribute, 2> attributes{{{"region", ""}, {"input", ""}}};
  TicketRequest request{.queued_at = queued_at};
  if (!homes_.empty()) request.attributes = attributes;
  for (std::size_t ticket = first; ticket < first + count; ++ticket) {
    const std::span<const Member> members = party(ticket);
    for (std::size_t at = 0; at < members.size(); ++at) {
      players[at].id = members[at].id;
      players[at].rating = members[at].rating;
      if (!payloads_.empty())
        players[at].payload = {payloads_[first_players_[ticket] + at].data(), sizeof(Uuid)};
      if (wishes_.empty()) continue;
      players[at].roles = wishes(ticket)[at].roles();
      players[at].pings = wishes(ticket)[at].pings;
    }
    request.players = {players.data(), members.size()};
    request.trace = TraceId{ticket};
    if (!homes_.empty()) {
      attributes[0].value = region_names[homes_[ticket].region];
      attributes[1].value = inputs[homes_[ticket].input];
    }
    if (!rivals_.empty() || !recent_.empty()) {
      const Avoided others = avoided(ticket);
      request.recent = request.blocked = {};
      (others.are_blocked ? request.blocked : request.recent) = others.players;
    }
    if (!matchmaker.enqueue(request)) return false;
  }
  return true;
}

}  // namespace muster::bench
