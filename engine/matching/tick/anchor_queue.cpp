#include "matching/tick/anchor_queue.hpp"

#include <algorithm>

namespace muster::matching {

void AnchorQueue::start(PoolView& view, Order order, Duration least_wait, std::size_t party_size) {
  view_ = &view;
  least_wait_ = least_wait;
  cursors_.clear();
  for (KindView& kind : view.kinds()) {
    if (party_size != 0 && kind.kind.seats != party_size) continue;
    for (QueueView& queue : kind.queues) {
      if (queue.tickets == 0 || view.wait_of(queue.entries.front()) < least_wait) continue;
      cursors_.push_back({order == Order::oldest_first ? 0 : queue.band_floor,
                          queue.entries.front().seniority, &queue, nullptr});
    }
  }
  std::make_heap(cursors_.begin(), cursors_.end());
}

ViewTicket* AnchorQueue::next(const AnchorFilter& filter) {
  while (!cursors_.empty() && !filter.rules_out_all()) {
    std::pop_heap(cursors_.begin(), cursors_.end());
    const Cursor cursor = cursors_.back();
    cursors_.pop_back();
    if (!filter.passes(*cursor.queue)) continue;

    ViewTicket* const ticket =
        cursor.ticket != nullptr ? cursor.ticket : view_->first(*cursor.queue);
    if (ticket == nullptr) continue;
    if (ticket->seniority != cursor.seniority) {
      push(cursor, ticket);
      continue;
    }
    push(cursor, view_->after(*ticket));
    if (ticket->is_listed) return ticket;
  }
  return nullptr;
}

void AnchorQueue::push(Cursor cursor, ViewTicket* ticket) {
  while (ticket != nullptr && !ticket->is_listed) ticket = view_->after(*ticket);
  if (ticket == nullptr || ticket->wait < least_wait_) return;
  cursors_.push_back({cursor.band, ticket->seniority, cursor.queue, ticket});
  std::push_heap(cursors_.begin(), cursors_.end());
}

}  // namespace muster::matching
