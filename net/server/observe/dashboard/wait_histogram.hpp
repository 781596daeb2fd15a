#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>

#include "muster/types.hpp"

namespace muster::net {

/// Counts waits in steps of about 4%, from a millisecond to nine hours.
class WaitHistogram {
 public:
  void add(Duration wait) {
    const float ms = std::max(std::chrono::duration<float, std::milli>{wait}.count(), 0.0F);
    const auto step = static_cast<std::size_t>(std::log2(1 + ms) * steps_per_doubling);
    ++counts_[std::min(step, counts_.size() - 1)];
  }

  void add(const WaitHistogram& other) {
    std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus{});
  }

  /// The seconds that this share of the waits did not exceed.
  [[nodiscard]] std::optional<double> percentile(double share) const {
    double left = share * std::accumulate(counts_.begin(), counts_.end(), 0.0);
    for (std::size_t step = 0; step < counts_.size() && left > 0; ++step) {
      left -= counts_[step];
      if (left <= 0)
        return (std::exp2((static_cast<double>(step) + 0.5) / steps_per_doubling) - 1) / 1000;
    }
    return std::nullopt;
  }

 private:
  static constexpr float steps_per_doubling = 16;

  std::array<std::uint32_t, 400> counts_{};
};

}  // namespace muster::net
