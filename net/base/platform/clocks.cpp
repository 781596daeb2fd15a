#include "base/platform/clocks.hpp"

#include <thread>

namespace muster::net {

Time steady_now() {
  return std::chrono::steady_clock::now();
}

std::uint64_t wall_us() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(
      std::chrono::floor<std::chrono::microseconds>(since_1970).count());
}

void sleep_for(Duration time) {
  std::this_thread::sleep_for(time);
}

}  // namespace muster::net
