#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "muster/bounds.hpp"
#include "muster/limits.hpp"

namespace muster::matching {

[[nodiscard]] inline double seconds_in(Duration duration) {
  return std::chrono::duration<double>{duration}.count();
}

/// Of the tickets of one match.
struct Waits {
  Duration shortest = Duration::max();
  Duration longest{};

  void add(Duration wait) {
    shortest = std::min(shortest, wait);
    longest = std::max(longest, wait);
  }
};

/// Any limit, as a function of the wait. It never gets stricter.
class RelaxingLimit {
 public:
  enum class Side : std::uint8_t { upper, lower };

  /// `usual_rate` counts if the relaxation has neither a rate nor steps.
  RelaxingLimit(const Limit& limit, Side side, WaitRule usual_rule, double usual_rate = 0)
      : start_{limit.start},
        per_second_{limit.relaxation.per_second},
        steps_{limit.relaxation.steps},
        by_{limit.relaxation.by.value_or(usual_rule)},
        side_{side} {
    if (per_second_ == 0 && steps_.empty()) per_second_ = usual_rate;
    if (side == Side::lower) per_second_ = -per_second_;
  }

  [[nodiscard]] double after(Duration wait) const {
    double value = start_ + per_second_ * seconds_in(wait);
    for (const LimitStep& step : steps_) {
      if (step.after > wait) break;
      value = side_ == Side::upper ? std::max(value, step.value) : std::min(value, step.value);
    }
    return value;
  }
  /// The loosest that it can be in a match with a ticket that has waited so long.
  [[nodiscard]] double for_ticket(Duration wait) const {
    return after(by_ == WaitRule::longest ? limits::duration : wait);
  }
  [[nodiscard]] double for_match(const Waits& waits) const {
    return after(by_ == WaitRule::longest ? waits.longest : waits.shortest);
  }

  /// What a ticket of such a match is held to.
  [[nodiscard]] double for_ticket_in(const Waits& waits, Duration own_wait) const {
    return by_ == WaitRule::own ? after(own_wait) : for_match(waits);
  }

  [[nodiscard]] double start() const { return start_; }
  [[nodiscard]] std::span<const LimitStep> steps() const { return steps_; }
  [[nodiscard]] WaitRule by() const { return by_; }
  [[nodiscard]] bool relaxes() const { return per_second_ != 0 || !steps_.empty(); }
  /// Whether `for_ticket` is only a first test, and the whole match must be held to it as well.
  [[nodiscard]] bool needs_whole_match() const { return by_ != WaitRule::own && relaxes(); }

 private:
  double start_;
  double per_second_;
  std::vector<LimitStep> steps_;
  WaitRule by_;
  Side side_;
};

}  // namespace muster::matching
