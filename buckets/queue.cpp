#include "buckets/queue.hpp"

#include <cassert>
#include <tuple>
#include <utility>

#include "buckets/guessed_search.hpp"

namespace muster::buckets {
namespace {

bool is_live(const Entry& entry) {
  return entry.slot != no_slot;
}

constexpr auto id_of = [](const Entry& entry) { return entry.seniority.id; };

}  // namespace

void Queue::grow(std::uint64_t id) {
  const auto& memory = static_cast<const BlockCache&>(*entries_.get_allocator().resource());
  entries_.reserve(memory.capacity_after(entries_.size(), id));
}

void Queue::clear() {
  entries_.clear();
  youngest_ = first_arrival_ = before_all;
  head_ = size_ = late_ = 0;
  is_marked_ = false;
  lowest_rating_ = std::numeric_limits<std::int32_t>::max();
  highest_rating_ = std::numeric_limits<std::int32_t>::min();
}

void Queue::prefetch(std::uint64_t id, int corrections) const {
  const std::span<const Entry> entries = std::span{entries_}.subspan(head_);
  buckets::prefetch(&entries[guess_position(entries, id, id_of, corrections)]);
}

void Queue::erase(Seniority seniority) {
  if (empty()) return;
  const std::span<Entry> entries = in_order();
  const auto first = search_from(entries, guess_position(entries, seniority.id, id_of),
                                 [&](const Entry& each) { return each.seniority < seniority; });
  const auto entry = std::find_if(first, entries.end(), is_live);
  if (entry == entries.end() || entry->seniority != seniority) return;
  entry->slot = no_slot;
  forget(1);
}

std::span<const Entry> Queue::oldest(std::size_t count) {
  count = std::min(count, size_);
  const std::span<Entry> entries = in_order();
  if (entries.size() == size_) return entries.first(count);

  // Slides the live entries back over the erased ones, so that no later call meets those again.
  std::size_t end = 0;
  for (std::size_t found = 0; found < count; ++end) found += is_live(entries[end]) ? 1U : 0U;
  std::size_t begin = end;
  for (std::size_t at = end; at-- > 0;) {
    if (is_live(entries[at])) entries[--begin] = entries[at];
  }
  head_ += begin;
  return entries.subspan(begin, count);
}

// Or a ticket that stays at the front would keep a trail of erased entries behind it.
std::span<Entry> Queue::sweep_front() {
  constexpr std::size_t swept_tickets = 32;
  std::ignore = oldest(swept_tickets);
  return in_order();
}

void Queue::pop(std::size_t count) {
  assert(count <= size_);
  const std::size_t popped = oldest(count).size();
  head_ += popped;
  forget(popped);
}

void Queue::forget_arrivals() {
  std::ignore = in_order();
  first_arrival_ = {youngest_.queued_at_ns, youngest_.id + 1};
}

std::span<Entry> Queue::in_order() {
  const std::span<Entry> entries = std::span{entries_}.subspan(head_);
  if (late_ > 0) {
    const auto late = entries.end() - static_cast<std::ptrdiff_t>(std::exchange(late_, 0));
    std::ranges::sort(late, entries.end(), {}, &Entry::seniority);
    const auto overtaken =
        std::ranges::upper_bound(entries.begin(), late, late->seniority, {}, &Entry::seniority);
    std::ranges::inplace_merge(overtaken, late, entries.end(), {}, &Entry::seniority);
    youngest_ = entries.back().seniority;
  }
  return entries;
}

// Accounts for `count` removals, and restores invariant 3.
void Queue::forget(std::size_t count) {
  size_ -= count;
  if (2 * size_ >= entries_.size()) return;

  is_marked_ = is_marked_ && size_ > 0;
  lowest_rating_ = std::numeric_limits<std::int32_t>::max();
  highest_rating_ = std::numeric_limits<std::int32_t>::min();
  std::size_t kept = 0;
  for (const Entry& entry : std::span{entries_}.subspan(std::exchange(head_, 0))) {
    if (!is_live(entry)) continue;
    lowest_rating_ = std::min(lowest_rating_, entry.rating);
    highest_rating_ = std::max(highest_rating_, entry.rating);
    entries_[kept++] = entry;
  }
  entries_.resize(kept);
}

}  // namespace muster::buckets
