#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "workload.hpp"

namespace muster::bench {

/// A running queue of returning players. Nothing is planted, and some can never play.
struct LiveWorkload {
  Workload workload;
  /// Each player lists so many recent opponents, out of the last `circle` like players who came.
  /// Places in the circle that nobody has taken yet stand for players who are away.
  std::size_t recent_opponents = 0;
  std::size_t circle = 0;
};

/// A ticket has pings, roles, maps and levels where its mode has a rule for them.
struct LiveTicket {
  struct Member : Population::Member, Population::Wishes {
    int level = 0;
  };

  Time arrival{};
  std::optional<Time> cancel{};
  std::vector<Member> members{};  ///< The first has the highest rating.
  std::vector<PlayerId> recent{};
  std::string region{};
  std::string maps{};  ///< As "a|c". Empty is any.

  /// Its trace id is `number`.
  [[nodiscard]] bool submit(Matchmaker& matchmaker, const ModeRules& rules,
                            std::size_t number) const;
};

/// Poisson arrivals, in order. One ticket in twenty gives up within half a minute.
[[nodiscard]] std::vector<LiveTicket> make_traffic(const LiveWorkload& live, std::size_t tickets,
                                                   double per_second);

}  // namespace muster::bench
