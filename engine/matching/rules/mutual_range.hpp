#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

namespace muster::matching {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Numbers that each accept the others up to a distance of their own, their reach.
struct MutualRange {
  // A newcomer must reach down to `lowest` and up to `highest`.
  double lowest = infinity;
  double highest = -infinity;
  // It must lie from `floor` to `ceiling`.
  double floor = -infinity;
  double ceiling = infinity;

  /// Whether it could admit some number from `least` to `most`.
  [[nodiscard]] bool admits(double least, double most, double reach) const {
    return most >= floor && least <= ceiling && least - reach <= lowest && most + reach >= highest;
  }

  void add(double number, double reach) {
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
    floor = std::max(floor, number - reach);
    ceiling = std::min(ceiling, number + reach);
  }

  void confine(double low, double high) {
    *this = {std::min(lowest, low), std::max(highest, high), std::max(floor, low),
             std::min(ceiling, high)};
  }

  /// `conflict` holds two numbers, one of which cannot reach the other. A match either stays on
  /// this side of a cut between them, or else all its numbers reach past the cut. Each case leaves
  /// out one of the two.
  template <class Emit>
  void split(const MutualRange& conflict, const Emit& emit) const {
    MutualRange within = *this;
    MutualRange beyond = *this;
    if (conflict.highest > conflict.ceiling) {
      within.ceiling = cut_between(conflict.ceiling, conflict.highest);
      beyond.highest = std::nextafter(within.ceiling, infinity);
    } else {
      assert(conflict.lowest < conflict.floor);
      within.floor = cut_between(conflict.floor, conflict.lowest);
      beyond.lowest = std::nextafter(within.floor, -infinity);
    }
    emit(within);
    emit(beyond);
  }

 private:
  /// Halfway, which keeps chains of splits short, but never at `excluded`.
  [[nodiscard]] static double cut_between(double included, double excluded) {
    const double middle = included / 2 + excluded / 2;
    return middle == excluded ? included : middle;
  }
};

}  // namespace muster::matching
