#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>

#include "muster/matchmaker.hpp"

namespace muster::net {

/// How long the tickets in the queue have waited so far. It reads them all about once a second, a
/// few thousand at a time, so in a queue of a million its figures are some seconds old.
class WaitCensus {
 public:
  /// Where each range of waits ends but the last.
  static constexpr auto range_ends_s = std::to_array<int>({5, 10, 20, 30, 60, 120, 180, 300});

  struct Mode {
    std::array<std::size_t, range_ends_s.size() + 1> by_wait{};
    /// By the data centre that is nearest to the ticket's first player, or "" if there is none.
    std::map<std::string, Duration, std::less<>> longest{};
  };
  using Modes = std::map<std::string, Mode, std::less<>>;

  /// Call it often.
  void advance(Time now, const Matchmaker& matchmaker);
  /// Those in which a ticket waits. One that waits in several counts in each.
  [[nodiscard]] const Modes& modes() const { return finished_; }

 private:
  void count(const Ticket& ticket, std::string_view mode, Time now, const Matchmaker& names);

  Modes finished_;
  Modes open_;
  Time began_at_ = Time::min();
  std::size_t tickets_left_ = 0;  // So that new ones do not keep it from ending.
  TicketId last_{};
};

}  // namespace muster::net
