#pragma once

#include <array>
#include <vector>

#include "support/host.hpp"

namespace muster::test {

// A game with roles and data centres, for the tests of its rules.

inline constexpr RoleId tank{0};
inline constexpr RoleId damage{1};
inline constexpr RoleId support{2};
inline constexpr std::array only_tank{tank};
inline constexpr std::array only_damage{damage};
inline constexpr std::array only_support{support};

inline constexpr DatacenterId east{0};
inline constexpr DatacenterId west{1};
inline constexpr std::array near_east{Ping{east, 20ms}, Ping{west, 100ms}};
inline constexpr std::array near_west{Ping{east, 100ms}, Ping{west, 20ms}};
inline constexpr std::array near_both{Ping{east, 30ms}, Ping{west, 40ms}};

/// 5v5 with a tank, two damage and two support players a team.
[[nodiscard]] inline ModeRules with_roles() {
  ModeRules rules = mode(5, 2);
  rules.roles = {{"tank", 1}, {"damage", 2}, {"support", 2}};
  return rules;
}

/// A limit of 50 ms, which grows by 5 a second.
[[nodiscard]] inline Rules with_ping(ModeRules rules = mode(1, 2)) {
  rules.base_ping = 50;
  rules.ping_growth_per_second = 5;
  return {.modes = {rules}, .datacenters = {"east", "west"}};
}

/// Enqueues `count` solos like `player`.
inline std::vector<TicketId> solos(Host& host, std::size_t count, const Player& player,
                                   const TicketRequest& request = {}) {
  std::vector<TicketId> tickets;
  while (tickets.size() < count) tickets.push_back(host.join({player}, request));
  return tickets;
}

/// Ticks once a second from `from` until a match is made, and returns when. It gives up at 180 s.
inline Duration first_match(Host& host, Duration from = {}) {
  const std::size_t before = host.games.size();
  for (host.tick(from); host.games.size() == before && from < 180s;) host.tick(from += 1s);
  return from;
}

}  // namespace muster::test
