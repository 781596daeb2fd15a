#include "matching/search/window_count.hpp"

#include <algorithm>
#include <bit>

namespace muster::matching {

void WindowCount::rule_out(PoolView& view) {
  const Mode& mode = view.mode();
  const std::uint32_t has_enough = view.new_mark();
  auto seats = static_cast<std::int32_t>(mode.seats());
  DatacenterSet datacenters = 0;
  tickets_.clear();
  view.for_each_queue([&](QueueView& queue) {
    for (ViewTicket* ticket = view.first(queue); ticket != nullptr; ticket = view.after(*ticket)) {
      if ((ticket->ruled_out & from_complete) != 0) continue;
      if (ticket->ignores_window) {
        seats -= ticket->kind.seats;
        continue;
      }
      tickets_.push_back(ticket);
      datacenters |= ticket->datacenters;
    }
  });
  if (seats <= 0) return;
  std::ranges::sort(tickets_, {}, &ViewTicket::rating);

  const double max_spread = mode.window().max_spread(view.longest_wait());
  for (DatacenterSet left = mode.ping() ? datacenters & view.scope().open_datacenters : 1;
       left != 0; left &= left - 1) {
    spans_.clear();
    std::int32_t players = 0;
    for (ViewTicket* ticket : tickets_) {
      if ((ticket->datacenters & left & -left) == 0) continue;
      const auto window = static_cast<Points>(std::min<double>(ticket->window, max_spread));
      spans_.push_back({ticket->rating - window, ticket->rating, ticket->rating + window, ticket});
      players += ticket->kind.seats;
    }
    if (players < seats) continue;
    keep_those_with_a_low_end(seats);
    // The high ends are the low ends of the mirror image.
    std::ranges::reverse(spans_);
    for (Span& span : spans_) span = {-span.ceiling, -span.rating, -span.floor, span.ticket};
    keep_those_with_a_low_end(seats);
    for (const Span& span : spans_) span.ticket->matchable_in = has_enough;
  }
  for (ViewTicket* ticket : tickets_) {
    if (ticket->matchable_in != has_enough) ticket->ruled_out |= from_complete;
  }
}

// Raises the low end from rating to rating. The tree holds, for each high end, the players who
// cover the interval.
void WindowCount::keep_those_with_a_low_end(std::int32_t seats) {
  by_floor_.clear();
  ends_.clear();
  for (std::size_t at = 0; const Span& span : spans_) {
    by_floor_.emplace_back(span.floor, at++);
    ends_.push_back(static_cast<std::size_t>(
        std::ranges::upper_bound(spans_, span.ceiling, {}, &Span::rating) - spans_.begin()));
  }
  std::ranges::sort(by_floor_);
  tree_.assign(2 * std::bit_ceil(spans_.size() + 1), {});

  low_ends_.clear();
  auto next = by_floor_.begin();
  for (std::size_t low = 0; low < spans_.size(); ++low) {
    for (; next != by_floor_.end() && next->first <= spans_[low].rating; ++next)
      add(next->second, ends_[next->second], spans_[next->second].ticket->kind.seats);
    if (tree_[1].most >= seats) low_ends_.push_back(spans_[low].rating);
    add(low, ends_[low], -spans_[low].ticket->kind.seats);
  }
  std::erase_if(spans_, [this](const Span& span) {
    const auto low = std::ranges::lower_bound(low_ends_, span.floor);
    return low == low_ends_.end() || *low > span.rating;
  });
}

void WindowCount::add(std::size_t begin, std::size_t end, std::int32_t players) {
  for (const auto& [position, change] : {std::pair{begin, players}, {end, -players}}) {
    std::size_t node = tree_.size() / 2 + position;
    tree_[node].most = tree_[node].sum += change;
    for (node /= 2; node > 0; node /= 2) {
      const Node& first = tree_[2 * node];
      const Node& second = tree_[2 * node + 1];
      tree_[node] = {first.sum + second.sum, std::max(first.most, first.sum + second.most)};
    }
  }
}

}  // namespace muster::matching
