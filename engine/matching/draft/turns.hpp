#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "matching/draft/table.hpp"

namespace muster::matching {

/// Hands out the cards of some lanes as anchors, oldest first.
///
/// A long lane has only so much patience. Once its anchors have failed for that many steps in a
/// row, the rest of it is passed over, so a crowd that cannot match costs no more than a few.
class Turns {
 public:
  /// Only cards that have waited `least_wait` take a turn.
  void start(Table& table, Duration least_wait, std::int64_t patience);
  void add(Lane& lane);

  /// The oldest card that has neither failed nor left, or null.
  [[nodiscard]] const Card* anchor();
  void succeeded() { turns_.front().steps = turns_.front().failures = 0; }
  void failed(std::int64_t steps);

  /// The fewest failures after which a lane was passed over, or 0 if none was.
  [[nodiscard]] std::size_t gave_up_after() const { return gave_up_after_; }

 private:
  struct Turn {
    buckets::Seniority seniority;
    const Card* card = nullptr;
    std::int64_t steps = 0;
    std::int64_t failures = 0;
  };

  void line_up(Turn turn, const Card* card);
  [[nodiscard]] Turn take_first();

  Table* table_ = nullptr;
  Duration least_wait_{};
  std::int64_t patience_ = 0;
  std::vector<Turn> turns_;  // A heap, with the oldest on top.
  std::size_t gave_up_after_ = 0;
};

}  // namespace muster::matching
