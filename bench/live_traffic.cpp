#include "live_traffic.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <map>
#include <random>
#include <set>

namespace muster::bench {
namespace {

/// Players come from `origins` places around `centre`, each with the same weight.
struct Region {
  const char* name;
  Place centre;
  double radius;
  int origins;
  double weight;
};

// The last five are far from every data centre.
constexpr std::array<Region, 9> regions{{{"plains", {30, 0}, 35, 4, 6},
                                         {"coast", {-95, 5}, 20, 8, 4},
                                         {"lakes", {30, -20}, 25, 2, 2},
                                         {"islands", {200, 70}, 65, 13, 1},
                                         {"gulf", {60, -45}, 0, 1, 1},
                                         {"hills", {-150, 60}, 0, 1, 1},
                                         {"desert", {-180, 70}, 15, 2, 1},
                                         {"forest", {20, -115}, 0, 1, 1},
                                         {"cape", {-200, -110}, 0, 1, 1}}};

class TrafficMaker {
 public:
  explicit TrafficMaker(const LiveWorkload& live) : live_{live} {
    std::vector<double> weights;
    for (const Region& region : regions) {
      for (int count = 0; count < region.origins; ++count) {
        const Place place{region.centre.x + uniform(-region.radius, region.radius),
                          region.centre.y + uniform(-region.radius, region.radius)};
        origins_.push_back({region.name, round_trips_from(place)});
        weights.push_back(region.weight);
      }
    }
    origin_ = {weights.begin(), weights.end()};
  }

  LiveTicket next(double per_second) {
    now_ += duration_of(std::exponential_distribution<double>{per_second}(random_));
    const Origin& origin = origins_[origin_(random_)];
    LiveTicket ticket{.arrival = now_, .region = origin.region};
    if (uniform(0, 1) < 0.05) ticket.cancel = now_ + duration_of(uniform(0.5, 30));
    if (uniform(0, 1) < 0.5) ticket.maps = some_maps();

    const double best = std::clamp(std::round(normal(1500, 300)), 100.0, 3500.0);
    std::deque<PlayerId>& circle = circles_[{origin.region, static_cast<int>(best) / 100}];
    ticket.members.resize(1 + others_(random_));
    for (double rating = best; LiveTicket::Member & member : ticket.members) {
      member.id = PlayerId{random_()};
      member.rating = std::exchange(rating, best - static_cast<double>(random_() % 81));
      member.level = std::max(1, static_cast<int>(std::lround(normal(50, 20))));
      member.set_pings(origin.round_trips, static_cast<int>(3 + random_() % 18));
      add_opponents(circle, ticket.recent);
    }
    if (!live_.workload.mode.roles.empty()) choose_roles(ticket.members);
    circle.push_back(ticket.members.front().id);
    if (circle.size() > live_.circle) circle.pop_front();
    return ticket;
  }

 private:
  struct Origin {
    const char* region;
    RoundTrips round_trips;
  };

  static Duration duration_of(double length_seconds) {
    return std::chrono::round<std::chrono::milliseconds>(
        std::chrono::duration<double>{length_seconds});
  }
  double uniform(double least, double most) {
    return std::uniform_real_distribution<double>{least, most}(random_);
  }
  double normal(double mean, double deviation) {
    return std::normal_distribution<double>{mean, deviation}(random_);
  }

  std::string some_maps() {
    std::string all = "abcde";
    std::ranges::shuffle(all, random_);
    std::string maps;
    for (const char map : all.substr(0, 2 + random_() % 3)) (maps += map) += '|';
    maps.pop_back();
    return maps;
  }

  void add_opponents(const std::deque<PlayerId>& circle, std::vector<PlayerId>& recent) {
    std::set<std::size_t> places;
    while (places.size() < live_.recent_opponents) places.insert(random_() % live_.circle);
    for (const std::size_t place : places)
      recent.push_back(place < circle.size() ? circle[place] : PlayerId{place});
  }

  // Tanks are scarce, and a party's first choices fit into one team.
  void choose_roles(std::vector<LiveTicket::Member>& members) {
    for (bool fit = false; !fit;) {
      std::array seats{1, 2, 2};
      for (LiveTicket::Member& member : members) {
        const std::size_t first = role_(random_);
        const std::size_t second = uniform(0, 1) < 0.3 ? role_(random_) : first;
        member.role_ids = {static_cast<RoleId>(first), static_cast<RoleId>(second)};
        member.role_count = first == second ? 1 : 2;
        --seats.at(first);
      }
      fit = std::ranges::min(seats) >= 0;
    }
  }

  const LiveWorkload& live_;
  std::mt19937_64 random_{1};
  std::vector<Origin> origins_;
  std::discrete_distribution<std::size_t> origin_;
  std::discrete_distribution<std::size_t> others_{live_.workload.party_weights.begin(),
                                                  live_.workload.party_weights.end()};
  std::discrete_distribution<std::size_t> role_{10, 55, 35};
  std::map<std::pair<std::string, int>, std::deque<PlayerId>> circles_;
  Time now_;
};

}  // namespace

bool LiveTicket::submit(Matchmaker& matchmaker, const ModeRules& rules, std::size_t number) const {
  std::vector<Player> players;
  std::deque<std::string> levels;
  std::vector<Attribute> attributes;
  if (!rules.base_ping) attributes.push_back({"region", region});
  if (!rules.dimensions.empty()) attributes.push_back({"maps", maps});
  for (const Member& member : members) {
    if (!rules.dimensions.empty())
      attributes.push_back(
          {"level", levels.emplace_back(std::to_string(member.level)), players.size()});
    Player& player = players.emplace_back(Player{member.id, member.rating});
    if (!rules.roles.empty()) player.roles = member.roles();
    if (rules.base_ping) player.pings = member.pings;
  }
  return static_cast<bool>(matchmaker.enqueue({.players = players,
                                               .attributes = attributes,
                                               .queued_at = arrival,
                                               .trace = TraceId{number},
                                               .recent = recent}));
}

std::vector<LiveTicket> make_traffic(const LiveWorkload& live, std::size_t tickets,
                                     double per_second) {
  TrafficMaker maker{live};
  std::vector<LiveTicket> traffic(tickets);
  std::ranges::generate(traffic, [&] { return maker.next(per_second); });
  return traffic;
}

}  // namespace muster::bench
