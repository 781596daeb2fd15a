#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "muster/types.hpp"

namespace muster::net {

/// When the loop ticks. A busy tick is done in parts, so that requests are served in between.
class TickSchedule {
 public:
  explicit TickSchedule(Time now) : began_at_{now} {}

  /// Each part is followed by a pause half as long, even if the tick overruns its interval.
  [[nodiscard]] Time next_part_at(Duration interval) const {
    return is_under_way_ ? rested_at_ : std::max(rested_at_, began_at_ + interval);
  }
  [[nodiscard]] bool is_under_way() const { return is_under_way_; }

  void begin_part(Time now) {
    if (!std::exchange(is_under_way_, true)) began_at_ = now;
    part_began_at_ = now;
  }

  /// After a tick's last part, it returns the time of them all.
  std::optional<Duration> end_part(Time now, bool is_last) {
    work_ += now - part_began_at_;
    rested_at_ = now + (now - part_began_at_) / 2;
    is_under_way_ = !is_last;
    return is_last ? std::optional{std::exchange(work_, {})} : std::nullopt;
  }

 private:
  Time began_at_;
  Time part_began_at_{};
  Time rested_at_{};
  Duration work_{};
  bool is_under_way_ = false;
};

}  // namespace muster::net
