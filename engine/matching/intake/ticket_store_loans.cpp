// The part of the store that keeps tickets in the ingress's pages, for the length of one tick.

#include <algorithm>
#include <cassert>

#include "matching/intake/ticket_store.hpp"

namespace muster::matching {

void TicketStore::borrow(std::uint64_t first_stamp, std::span<std::byte* const> pages) {
  first_borrowed_stamp_ = first_stamp;
  records_.borrow(pages);
  borrowed_lines_ = records_.borrowed_lines();
  contested_.grow(borrowed_lines_);
}

// A shard gets its entries in the order of their tickets, so the earlier of two rivals is the one
// that the index has.
void TicketStore::index_ahead(std::span<const PlayerEntries> batches) {
  constexpr std::size_t most_shards = 16;
  const std::size_t count = std::min({(tasks_.concurrency() + 1) / 2, batches.size(), most_shards});
  std::vector<buckets::HashIndex::Shard> shards;
  while (shards.size() < count) shards.emplace_back(by_player_, shards.size(), count);
  tasks_.for_each(count, [&](std::size_t shard) {
    for (const PlayerEntries some : batches) shards[shard].insert(some);
  });
  for (const buckets::HashIndex::Shard& shard : shards) {
    by_player_.count_in(shard.inserted());
    for (const Slot slot : shard.left_out()) contested_.set(buckets::RecordStore::line_of(slot));
  }
}

void TicketStore::turn_away(const Arrival& arrival) {
  erase_early_entries(arrival);
  arrival.placement->filing.entry.slot = no_slot;
}

void TicketStore::erase_early_entries(const Arrival& arrival) {
  if (arrival.slot_in_place() == no_slot) return;
  for (const auto [hash, slot] : arrival.players) by_player_.erase(hash, slot);
  contested_.clear(buckets::RecordStore::line_of(arrival.slot_in_place()));
}

void TicketStore::end_loan(std::span<Slot* const> waiting, std::span<const PoolRemainder> awake) {
  move_into_store(waiting);
  for (const PoolRemainder& left : awake) {
    if (left.counts.tickets > 0 && left.pool->memory) follow_moves(*left.pool->memory);
  }
  records_.end_loan();
  borrowed_lines_ = 0;
}

// Fetches each record two stages ahead, and its index entries one stage ahead.
void TicketStore::move_into_store(std::span<Slot* const> slots) {
  constexpr std::size_t stage = 8;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (at + 2 * stage < slots.size()) records_.prefetch_lines(*slots[at + 2 * stage], 6);
    if (at + stage < slots.size()) {
      prefetch_players((*this)[*slots[at + stage]]);
      prefetch((*this)[*slots[at + stage]].id);
    }
    const Slot from = *slots[at];
    const TicketRecord& ticket = (*this)[from];
    const Slot to = *slots[at] = records_.allocate(ticket.bytes);
    ticket.copy_to(records_.at(to));
    erase_players(ticket.players(), from);
    for (const PlayerId player : ticket.players()) by_player_.insert(hash_of(player), to);
    by_id_.insert(static_cast<std::uint64_t>(ticket.id), to);
    records_.release(from);
  }
}

void TicketStore::follow_moves(buckets::SearchMemory& memory) const {
  for (auto* const rechecks : {&memory.due, &memory.later}) {
    for (buckets::SearchMemory::Recheck& recheck : *rechecks) {
      if (!records_.is_borrowed(recheck.slot)) continue;
      if (const Slot slot = find(TicketId{recheck.id}); slot != no_slot) recheck.slot = slot;
    }
  }
}

}  // namespace muster::matching
