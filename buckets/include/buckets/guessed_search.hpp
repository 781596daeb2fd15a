#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace muster::buckets {

inline constexpr int most_corrections = 2;

/// Where `id` is likely to be among items whose ids rise nearly evenly, as those of tickets do.
/// There must be an item. A correction reads the id at the guess, and cuts an error of n places to
/// about the square root of n.
template <class Item, class IdOf>
[[nodiscard]] std::size_t guess_position(std::span<Item> items, std::uint64_t id, const IdOf& id_of,
                                         int corrections = most_corrections) {
  const auto number = [](std::uint64_t value) {
    return static_cast<double>(static_cast<std::int64_t>(value));
  };
  const double last = number(items.size() - 1);
  const double density = last / std::max(number(id_of(items.back()) - id_of(items.front())), 1.0);
  std::int64_t guess = 0;
  for (; corrections >= 0; --corrections) {
    const double error = number(id - id_of(items[static_cast<std::size_t>(guess)])) * density;
    guess = static_cast<std::int64_t>(std::clamp(static_cast<double>(guess) + error, 0.0, last));
  }
  return static_cast<std::size_t>(guess);
}

/// The first item that is not `is_before`. It takes ever longer steps from position `low`, so a
/// good guess misses the cache once or twice, where halving misses ten times.
template <class Item, class IsBefore>
[[nodiscard]] auto search_from(std::span<Item> items, std::size_t low, const IsBefore& is_before) {
  std::size_t high = low;
  for (std::size_t step = 1; high < items.size() && is_before(items[high]); step *= 4) {
    low = high + 1;
    high = std::min(high + step, items.size());
  }
  for (std::size_t step = 1; low > 0 && !is_before(items[low - 1]); step *= 4) {
    high = low - 1;
    low -= std::min(step, low);
  }
  const auto at = [&](std::size_t position) {
    return items.begin() + static_cast<std::ptrdiff_t>(position);
  };
  return std::partition_point(at(low), at(high), is_before);
}

}  // namespace muster::buckets
