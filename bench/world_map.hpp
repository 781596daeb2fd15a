#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace muster::bench {

/// A point on a made-up map, on which distances are round trips in milliseconds.
struct Place {
  double x = 0;
  double y = 0;
};

inline constexpr std::size_t datacenters = 7;
/// Three on one continent, and two each on two others.
inline constexpr std::array<Place, datacenters> datacenter_places{
    {{0, 0}, {15, 0}, {60, 10}, {-75, 0}, {-100, 5}, {160, 30}, {200, 90}}};

using RoundTrips = std::array<int, datacenters>;

[[nodiscard]] inline RoundTrips round_trips_from(Place origin) {
  RoundTrips round_trips{};
  std::ranges::transform(datacenter_places, round_trips.begin(), [&](Place place) {
    return 3 + static_cast<int>(std::hypot(place.x - origin.x, place.y - origin.y));
  });
  return round_trips;
}

}  // namespace muster::bench
