#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "muster/types.hpp"

namespace muster::net {

/// The engine's time. It runs only while the server listens and answers, so that no deadline of a
/// player or a game server passes because of the server's own trouble.
class EngineClock {
 public:
  /// The loop reads it every 50 ms, so a much longer gap is a stall.
  static constexpr std::chrono::milliseconds longest_gap{500};

  EngineClock(Time engine_time, Time steady_time) : now_{engine_time}, read_at_{steady_time} {}

  /// Counts the time since the last call, as far as it lies before `stops_at`. Returns the rest.
  Duration advance(Time steady_time, Time stops_at) {
    const Time last = std::exchange(read_at_, steady_time);
    const Duration counted =
        std::clamp<Duration>(std::clamp(stops_at, last, steady_time) - last, {}, longest_gap);
    now_ += counted;
    return steady_time - last - counted;
  }

  [[nodiscard]] Time now() const { return now_; }

 private:
  Time now_;
  Time read_at_;
};

}  // namespace muster::net
