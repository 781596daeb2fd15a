#include "matching/search/window_count.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace muster::matching {

void WindowCount::rule_out(PoolView& view) {
  const Mode& mode = view.mode();
  const std::uint32_t has_enough = view.new_mark();
  auto seats = static_cast<std::int32_t>(mode.seats());
  DatacenterSet datacenters = 0;
  tickets_.clear();
  view.for_each_queue([&](QueueView& queue) {
    for (ViewTicket* ticket = view.first(queue); ticket != nullptr; ticket = view.after(*ticket)) {
      if ((ticket->ruled_out & from_complete) != 0 || ticket->kind.is_barred) continue;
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
    keep_those_with_enough(left & -left, seats, max_spread);
    for (const Span& span : spans_) ViewTicket::of(*span.ticket).matchable_in = has_enough;
  }
  for (ViewTicket* ticket : tickets_) {
    if (ticket->matchable_in != has_enough) ticket->ruled_out |= from_complete;
  }
}

void WindowCount::keep_those_with_enough(DatacenterSet datacenter, std::int32_t seats,
                                         double max_spread) {
  spans_.clear();
  std::int32_t players = 0;
  for (const ViewTicket* ticket : tickets_) {
    if ((ticket->datacenters & datacenter) == 0) continue;
    add_span(*ticket, max_spread);
    players += ticket->kind.seats;
  }
  if (players < seats) return spans_.clear();
  keep_those_with_a_low_end(seats);
  // The high ends are the low ends of the mirror image.
  std::ranges::reverse(spans_);
  for (Span& span : spans_) span = {-span.ceiling, -span.rating, -span.floor, span.ticket};
  keep_those_with_a_low_end(seats);
}

WindowCount::Interval WindowCount::fullest(Group tickets, double max_spread) {
  std::size_t anywhere = 0;
  spans_.clear();
  for (const TicketTerms* ticket : tickets) {
    if (ticket->ignores_window)
      anywhere += ticket->kind.seats;
    else
      add_span(*ticket, max_spread);
  }
  std::ranges::sort(spans_, {}, &Span::rating);
  Interval best;
  for_each_low_end([&](Points low) {
    if (std::cmp_less_equal(tree_[1].most, best.seats)) return;
    std::size_t node = 1;
    while (node < tree_.size() / 2)
      node = 2 * node + (tree_[2 * node].most < tree_[node].most ? 1 : 0);
    best = {low, spans_[node - tree_.size() / 2].rating, static_cast<std::size_t>(tree_[1].most)};
  });
  best.seats += anywhere;
  return best;
}

void WindowCount::add_span(const TicketTerms& ticket, double max_spread) {
  const auto window = static_cast<Points>(std::min<double>(ticket.window, max_spread));
  spans_.push_back({ticket.rating - window, ticket.rating, ticket.rating + window, &ticket});
}

void WindowCount::keep_those_with_a_low_end(std::int32_t seats) {
  low_ends_.clear();
  for_each_low_end([&](Points low) {
    if (tree_[1].most >= seats) low_ends_.push_back(low);
  });
  std::erase_if(spans_, [this](const Span& span) {
    const auto low = std::ranges::lower_bound(low_ends_, span.floor);
    return low == low_ends_.end() || *low > span.rating;
  });
}

// Raises the low end from rating to rating. The tree holds, for each high end, the players who
// cover the interval.
template <class Visit>
void WindowCount::for_each_low_end(const Visit& visit) {
  by_floor_.clear();
  ends_.clear();
  for (std::size_t at = 0; const Span& span : spans_) {
    by_floor_.emplace_back(span.floor, at++);
    ends_.push_back(static_cast<std::size_t>(
        std::ranges::upper_bound(spans_, span.ceiling, {}, &Span::rating) - spans_.begin()));
  }
  std::ranges::sort(by_floor_);
  tree_.assign(2 * std::bit_ceil(spans_.size() + 1), {});

  auto next = by_floor_.begin();
  for (std::size_t low = 0; low < spans_.size(); ++low) {
    for (; next != by_floor_.end() && next->first <= spans_[low].rating; ++next)
      add(next->second, ends_[next->second], spans_[next->second].ticket->kind.seats);
    visit(spans_[low].rating);
    add(low, ends_[low], -spans_[low].ticket->kind.seats);
  }
}

void WindowCount::add(std::size_t begin, std::size_t end, std::int32_t players) {
  std::size_t low = tree_.size() / 2 + begin;
  std::size_t high = tree_.size() / 2 + end;
  tree_[low].most = tree_[low].sum += players;
  tree_[high].most = tree_[high].sum -= players;
  const auto join_children = [this](std::size_t node) {
    const Node first = tree_[2 * node];
    const Node second = tree_[2 * node + 1];
    tree_[node] = {first.sum + second.sum, std::max(first.most, first.sum + second.most)};
  };
  // Both ends climb together, until their paths meet.
  for (low /= 2, high /= 2; low != high; low /= 2, high /= 2) {
    join_children(low);
    join_children(high);
  }
  for (; low > 0; low /= 2) join_children(low);
}

}  // namespace muster::matching
