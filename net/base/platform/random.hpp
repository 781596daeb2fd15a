#pragma once

#include <cstddef>
#include <span>

namespace muster::net {

/// Fit for secrets. Any thread. Throws `std::runtime_error` if the system has none.
void fill_randomly(std::span<std::byte> bytes);

template <class Value>
[[nodiscard]] Value random_value() {
  Value value{};
  fill_randomly(std::as_writable_bytes(std::span{&value, 1}));
  return value;
}

}  // namespace muster::net
