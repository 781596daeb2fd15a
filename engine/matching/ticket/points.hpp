#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "muster/limits.hpp"
#include "muster/types.hpp"

namespace muster::matching {

// Ratings are whole thousandths of a point, so that "at most" is exact on every machine.

using Rating = std::int32_t;
/// Wide enough for sums and differences of ratings.
using Points = std::int64_t;

inline constexpr Points one_point = 1000;
inline constexpr Points highest_rating = static_cast<Points>(limits::rating) * one_point;
/// A window that any two ratings fit in.
inline constexpr Points unlimited = 2 * highest_rating;

/// Halves round away from zero. Unlike `std::llround`, this is not a library call.
[[nodiscard]] inline Points round_to_points(double thousandths) {
  return static_cast<Points>(thousandths + std::copysign(0.5, thousandths));
}

[[nodiscard]] inline Points to_points(double rating) {
  return round_to_points(rating * one_point);
}

[[nodiscard]] inline double from_points(Points points) {
  return static_cast<double>(points) / one_point;
}

/// For a distance between ratings, which may be any number from 0.
[[nodiscard]] inline Points to_capped_points(double distance) {
  return to_points(std::min(distance, from_points(unlimited)));
}

[[nodiscard]] inline std::int64_t to_ns(Time time) {
  return time.time_since_epoch().count();
}

[[nodiscard]] inline Time from_ns(std::int64_t time_ns) {
  return Time{Duration{time_ns}};
}

}  // namespace muster::matching
