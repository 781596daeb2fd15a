#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "matching/search/pool_view.hpp"

namespace muster::matching {

/// Counts the players who cover each interval of ratings with their windows, in each data centre. A
/// ticket that covers no interval with players enough is in no complete match.
///
/// In a large mode, many tickets are always just short of a match. One count says so for all of
/// them in O(n log n), where a search for each would try every way to split their windows.
class WindowCount {
 public:
  struct Interval {
    Points low = 0;
    Points high = 0;
    std::size_t seats = 0;  ///< Of those who cover it, and of those who ignore windows.
  };

  /// The one that the most players cover.
  [[nodiscard]] Interval fullest(Group tickets, double max_spread);

  /// It reads the whole view, and sets no ticket aside.
  void rule_out(PoolView& view);

 private:
  /// A ticket can be in a match from `low` to `high` if floor <= low <= rating <= high <= ceiling.
  struct Span {
    Points floor;
    Points rating;
    Points ceiling;
    const TicketTerms* ticket;
  };

  void add_span(const TicketTerms& ticket, double max_spread);
  template <class Visit>
  void for_each_low_end(const Visit& visit);
  void keep_those_with_enough(DatacenterSet datacenter, std::int32_t seats, double max_spread);
  void keep_those_with_a_low_end(std::int32_t seats);
  void add(std::size_t begin, std::size_t end, std::int32_t players);

  std::vector<ViewTicket*> tickets_;  // By rating.
  std::vector<Span> spans_;           // Those of one data centre.
  std::vector<std::pair<Points, std::size_t>> by_floor_;
  std::vector<std::size_t> ends_;  // By span, the first whose rating is over its ceiling.
  std::vector<Points> low_ends_;

  /// A segment tree over the differences between neighbouring counts.
  struct Node {
    std::int32_t sum = 0;
    std::int32_t most = 0;  // Of the sums of its first so many.
  };
  std::vector<Node> tree_;
};

}  // namespace muster::matching
