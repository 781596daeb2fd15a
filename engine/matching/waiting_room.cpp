#include "matching/waiting_room.hpp"

#include <algorithm>

namespace muster::matching {

WaitingRoom::WaitingRoom(const Rulebook& rulebook, const Options& options, const Tasks& tasks)
    : modes_{rulebook.modes()},
      gates_{rulebook.gates()},
      hash_seed_{options.hash_seed},
      // A queue that doubles needs room for twice its tickets.
      queue_memory_{2 * options.expected_players * sizeof(buckets::Entry)},
      filer_{tasks, modes_, queue_memory_} {
  records_.reserve(options.expected_players);
  by_id_.reserve(options.expected_players);
  by_player_.reserve(options.expected_players);
}

void WaitingRoom::withdraw(Slot slot) {
  finish_filing();
  const TicketRecord& ticket = (*this)[slot];
  buckets::Pool& pool = pools_[ticket.pool];
  const Mode& mode = mode_of(ticket);
  buckets::Band& band = pool.bands[mode.band_of(ticket.rating, ticket.ignores_window)];
  (mode.drafts(ticket) ? band.shelf(mode.kind_of(ticket).key()) : band.queue(ticket.party_size))
      .erase(ticket.seniority());
  pools_.mark_changed(pool);
  count_out(pool, {.tickets = 1, .players = ticket.party_size});
  erase_players(ticket.players(), slot);
  release({&slot, 1});
}

void WaitingRoom::put_back(Slot slot) {
  const TicketRecord& ticket = (*this)[slot];
  put_in_queue(mode_of(ticket), ticket, slot, pools_[ticket.pool].bands, queue_memory_);
}

void WaitingRoom::settle(const Outcome& outcome) {
  for (const auto& [pool, left, alarm] : outcome.pools) {
    if (left.tickets > 0) pools_.sleep(*pool, to_ns(alarm));
    if (left.tickets == pool->tickets) continue;
    count_out(*pool, {pool->tickets - left.tickets, pool->players - left.players});
  }

  const std::size_t before = size();
  outcome.for_each_list([this](std::span<const Slot> slots) { release(slots); });
  // Each erasure misses the cache twice. If most have left, starting afresh is cheaper.
  if (before - size() > 2 * size() + by_player_.capacity() / 32) return rebuild_player_index();
  outcome.for_each_list([this](std::span<const Slot> slots) { erase_players(slots); });
}

void WaitingRoom::tidy() {
  if (by_id_.entries().size() <= 2 * size()) return;
  by_id_.sweep([this](buckets::IdIndex::Entry entry) { return !holds(entry.id, entry.slot); });
}

Slot WaitingRoom::find(PlayerId player) const {
  static_assert(buckets::HashIndex::none == no_slot);
  return by_player_.find(hash_of(player), [&](Slot slot) { return holds(player, slot); });
}

std::vector<Ticket> WaitingRoom::tickets_after(TicketId after, std::size_t most) const {
  std::vector<Ticket> tickets;
  for (const auto [id, slot] : by_id_.entries_after(static_cast<std::uint64_t>(after))) {
    if (tickets.size() == most) break;
    if (holds(id, slot)) tickets.push_back((*this)[slot].view());
  }
  return tickets;
}

Slot WaitingRoom::find(TicketId id) const {
  const auto number = static_cast<std::uint64_t>(id);
  const Slot slot = by_id_.find(number);
  return slot != no_slot && holds(number, slot) ? slot : no_slot;
}

WaitingRoom::IndexSizes WaitingRoom::index_sizes() const {
  return {.records = records_.size(),
          .ids = by_id_.entries().size(),
          .players = by_player_.size(),
          .pools = pools_.size()};
}

void WaitingRoom::snapshot(const Journal& journal) const {
  for_each([&](Slot slot) { report_added((*this)[slot], journal); });
}

bool WaitingRoom::holds(std::uint64_t id, Slot slot) const {
  return records_.holds(slot) && (*this)[slot].id == TicketId{id};
}

bool WaitingRoom::holds(PlayerId player, Slot slot) const {
  return std::ranges::count((*this)[slot].players(), player) > 0;
}

void WaitingRoom::erase_players(std::span<const PlayerId> players, Slot slot) {
  for (const PlayerId player : players) by_player_.erase(hash_of(player), slot);
}

// The record, and then the index entries of the players named there, are each fetched a stage
// ahead.
void WaitingRoom::erase_players(std::span<const Slot> slots) {
  constexpr std::size_t stage = 16;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (at + 2 * stage < slots.size()) prefetch_record(slots[at + 2 * stage]);
    if (at + stage < slots.size()) prefetch_players((*this)[slots[at + stage]]);
    erase_players((*this)[slots[at]].players(), slots[at]);
  }
}

void WaitingRoom::rebuild_player_index() {
  tidy();
  by_player_.clear();
  for_each([this](Slot slot) {
    for (const PlayerId player : (*this)[slot].players()) by_player_.insert(hash_of(player), slot);
  });
}

void WaitingRoom::release(std::span<const Slot> slots) {
  for (const Slot slot : slots) records_.release(slot);
  if (!journal_) return;
  for (const Slot slot : slots) journal_(TicketRemoved{(*this)[slot].id});
}

void WaitingRoom::count_out(buckets::Pool& pool, QueueCounts counts) {
  head_count_.remove(Mode::id_of(pool), counts);
  pools_.count_out(pool, counts.tickets, counts.players);
}

void WaitingRoom::report_added(const TicketRecord& ticket, const Journal& journal) {
  journal(TicketAdded{ticket.id, SavedTicket{ticket.view()}.request()});
}

}  // namespace muster::matching
