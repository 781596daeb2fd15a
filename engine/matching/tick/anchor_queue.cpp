#include "matching/tick/anchor_queue.hpp"

#include <algorithm>
#include <utility>

namespace muster::matching {

void AnchorQueue::start(PoolView& view, Order order, Duration least_wait, std::size_t party_size) {
  view_ = &view;
  least_wait_ = least_wait;
  cursors_.clear();
  for (KindView& kind : view.kinds()) {
    if (party_size != 0 && kind.kind.seats != party_size) continue;
    for (QueueView& queue : kind.queues) {
      if (queue.tickets == 0 || view.wait_of(queue.entries.front()) < least_wait) continue;
      Cursor& cursor = cursors_.emplace_back();
      cursor.band = order == Order::oldest_first ? 0 : queue.band_floor;
      cursor.seniority = queue.entries.front().seniority;
      cursor.queue = &queue;
    }
  }
  std::make_heap(cursors_.begin(), cursors_.end());
}

ViewTicket* AnchorQueue::next(const AnchorFilter& filter) {
  while (!cursors_.empty() && !filter.rules_out_all()) {
    const Cursor cursor = cursors_.front();
    ViewTicket* ticket = nullptr;
    if (filter.passes(*cursor.queue))
      ticket = cursor.ticket != nullptr ? cursor.ticket : view_->first(*cursor.queue);
    const bool is_next = ticket != nullptr && ticket->seniority == cursor.seniority;
    move_first_to(is_next ? view_->after(*ticket) : ticket);
    if (is_next && ticket->is_listed) return ticket;
  }
  return nullptr;
}

// The cursor sinks to its new place in the heap, which is half the work of a pop and a push.
void AnchorQueue::move_first_to(ViewTicket* ticket) {
  while (ticket != nullptr && !ticket->is_listed) ticket = view_->after(*ticket);
  if (ticket == nullptr || ticket->wait < least_wait_) {
    std::pop_heap(cursors_.begin(), cursors_.end());
    return cursors_.pop_back();
  }
  const Cursor moved{cursors_.front().band, ticket->seniority, ticket->queue, ticket};
  std::size_t place = 0;
  for (std::size_t child = 1; child < cursors_.size(); child = 2 * place + 1) {
    child += child + 1 < cursors_.size() && cursors_[child] < cursors_[child + 1] ? 1U : 0U;
    if (!(moved < cursors_[child])) break;
    cursors_[std::exchange(place, child)] = cursors_[child];
  }
  cursors_[place] = moved;
}

}  // namespace muster::matching
