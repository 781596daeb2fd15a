#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

namespace muster::cli {

/// The highest `rating` among the items, less the lowest.
template <class Items, class Rating>
[[nodiscard]] double range_of(const Items& items, const Rating& rating) {
  const auto [lowest, highest] = std::ranges::minmax(items | std::views::transform(rating));
  return highest - lowest;
}

/// Of at least one sample.
class Distribution {
 public:
  explicit Distribution(std::vector<double> samples)
      : samples_{std::move(samples)},
        mean_{std::accumulate(samples_.begin(), samples_.end(), 0.0) / size()} {}

  [[nodiscard]] double mean() const { return mean_; }

  /// `share` is from 0 to 1. Rising order is fastest: then a call sorts only what is above the
  /// last.
  [[nodiscard]] double percentile(double share) {
    const auto place = static_cast<std::ptrdiff_t>(std::min(share * size(), size() - 1));
    const std::ptrdiff_t last = std::exchange(place_, place);
    std::nth_element(samples_.begin() + (last <= place ? last : 0), samples_.begin() + place,
                     samples_.end());
    return samples_.begin()[place];
  }

 private:
  [[nodiscard]] double size() const { return static_cast<double>(samples_.size()); }

  std::vector<double> samples_;
  double mean_;
  std::ptrdiff_t place_ = 0;
};

}  // namespace muster::cli
