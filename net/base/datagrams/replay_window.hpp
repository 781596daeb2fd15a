#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>

namespace muster::net {

/// Lets each counter pass once, in nearly any order.
class ReplayWindow {
 public:
  [[nodiscard]] bool admit(std::uint64_t counter) {
    if (counter > highest_) {
      seen_ <<= std::min(counter - highest_, width);
      highest_ = counter;
    }
    const std::uint64_t age = highest_ - counter;
    if (age >= width || seen_[age]) return false;
    seen_[age] = true;
    return true;
  }

  [[nodiscard]] std::uint64_t highest() const { return highest_; }

 private:
  static constexpr std::uint64_t width = 1024;

  std::uint64_t highest_ = 0;
  std::bitset<width> seen_;  // By distance from the highest.
};

}  // namespace muster::net
