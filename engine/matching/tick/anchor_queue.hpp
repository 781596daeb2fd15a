#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "matching/search/anchor_filter.hpp"

namespace muster::matching {

/// Hands out a view's tickets as anchors, one at a time. It passes over the queues that the
/// filter rules out whole, and reads none of their tickets.
class AnchorQueue {
 public:
  enum class Order : std::uint8_t { oldest_first, lowest_band_first };

  /// Only those that have waited `least_wait` and, unless `party_size` is 0, are of that size.
  void start(PoolView& view, Order order, Duration least_wait, std::size_t party_size);
  /// Null at the end.
  [[nodiscard]] ViewTicket* next(const AnchorFilter& filter);

 private:
  /// The next ticket of one queue, or one that is older.
  struct Cursor {
    Points band;
    buckets::Seniority seniority;
    QueueView* queue;
    ViewTicket* ticket;  // Null until the queue is read.

    bool operator<(const Cursor& other) const {
      return band != other.band ? other.band < band : other.seniority < seniority;
    }
  };

  /// Or drops it, at the end of its queue.
  void move_first_to(ViewTicket* ticket);

  PoolView* view_ = nullptr;
  Duration least_wait_{};
  std::vector<Cursor> cursors_;  // A heap.
};

}  // namespace muster::matching
