#include "matching/intake/ticket_store.hpp"

#include <algorithm>
#include <cassert>

namespace muster::matching {

namespace {

// With roles or pings, records are longer, and a quarter goes to rounding those of parties up.
std::size_t quarter_lines_per_player(const Rules& rules) {
  const auto has_details = [](const ModeRules& mode) {
    return mode.base_ping || !mode.roles.empty();
  };
  if (std::ranges::none_of(rules.modes, has_details)) return 4;
  const std::size_t bytes =
      buckets::cache_line_bytes + sizeof(Ping) * (1 + rules.datacenters.size());
  return 5 * std::bit_ceil(bytes) / buckets::cache_line_bytes;
}

// The system clears each page as it is first written, which takes longer than filling it.
void touch_pages(std::span<std::byte> memory, const Tasks& tasks) {
  constexpr std::size_t page_bytes = 4096;
  constexpr std::size_t task_bytes = std::size_t{4} << 20U;
  tasks.for_each(memory.size() / task_bytes, [memory](std::size_t task) {
    for (std::size_t at = 0; at < task_bytes; at += page_bytes) memory[task * task_bytes + at] = {};
  });
}

}  // namespace

TicketStore::TicketStore(const ActiveRules& active_rules, const Options& options,
                         const Tasks& tasks, std::size_t ingress_pages)
    : modes_{active_rules.modes()},
      availability_{active_rules.availability()},
      hash_seed_{options.hash_seed},
      tasks_{tasks},
      records_{ingress_pages},
      queue_memory_{options.expected_players * sizeof(buckets::Entry) * 6 / 5},
      queue_writer_{tasks, queue_memory_} {
  // Those of a rush stay in the ingress.
  const std::size_t lines =
      options.expected_players * quarter_lines_per_player(active_rules.rules()) / 4;
  records_.reserve(lines - std::min(lines, options.queue_bytes / buckets::cache_line_bytes));
  by_id_.reserve(options.expected_players);
  by_player_.reserve(options.expected_players);
}

void TicketStore::make_room(std::uint64_t first, std::uint64_t last, QueueCounts counts) {
  const auto in_all = [&](std::size_t count) {
    const std::uint64_t from = std::max(expected_.first, first);
    const std::uint64_t to = std::max(from, last) + 1;
    const std::size_t likely = count * (std::max(expected_.second, to) - from) / (to - from);
    return likely + likely / 16;
  };
  if (counts.tickets > by_id_.room()) by_id_.grow_by(in_all(counts.tickets));
  if (const std::size_t size = by_player_.size(); size + counts.players > by_player_.capacity())
    by_player_.reserve(size + std::max(size, in_all(counts.players)),
                       [this](std::span<std::byte> memory) { touch_pages(memory, tasks_); });
}

bool TicketStore::add(TicketRecord& ticket, buckets::Pool& pool) {
  if (!insert(ticket, pool)) return false;
  if (journal_) report_added(ticket, journal_);
  return true;
}

bool TicketStore::insert(TicketRecord& ticket, buckets::Pool& pool) {
  ticket.pool = pool.id;
  const Slot slot = copy_in(ticket);
  if (slot == no_slot) return false;
  count_in(ticket.id, slot, ticket.party_size, pool);
  queue_writer_.add({mode_of(ticket), (*this)[slot], slot, pool.bands});
  return true;
}

// For one that was not indexed ahead, or is contested.
Slot TicketStore::insert_slowly(const Arrival& arrival) {
  const TicketRecord& ticket = *arrival.ticket;
  erase_early_entries(arrival);
  if (const Slot in_place = arrival.slot_in_place(); in_place != no_slot) {
    records_.adopt(in_place);
    return index_or_release(ticket, in_place);
  }
  const Slot slot = arrival.placement->filing.entry.slot = copy_in(ticket);
  if (const Mode& mode = mode_of(ticket); slot != no_slot && mode.compiles(ticket))
    arrival.placement->set_kind(mode, (*this)[slot]);
  return slot;
}

Slot TicketStore::copy_in(const TicketRecord& ticket) {
  // A slot that is released during a loan is not reused until its end.
  if (has_borrowed() && holds_any(ticket.players())) return no_slot;
  const Mode& mode = mode_of(ticket);
  const bool has_values = mode.compiles(ticket);
  const Slot slot = records_.allocate(has_values ? compile(mode, ticket) : ticket.bytes);
  std::byte* const place = records_.at(slot);
  buckets::prefetch_ahead_of<12>(place);
  has_values ? ticket.copy_to(place, values_) : ticket.copy_to(place);
  return index_or_release(ticket, slot);
}

Slot TicketStore::index_or_release(const TicketRecord& ticket, Slot slot) {
  if (index_players(ticket.players(), slot)) return slot;
  records_.release(slot);
  return no_slot;
}

// All of them, or none.
[[gnu::always_inline]] inline bool TicketStore::index_players(std::span<const PlayerId> players,
                                                              Slot slot) {
  for (const PlayerId& player : players) {
    const auto is_in_another = [this, player, slot](Slot other) {
      assert(records_.holds(other) || records_.is_borrowed(other));
      if (!records_.holds(other)) contested_.set(buckets::RecordStore::line_of(other));
      return other != slot && holds(player, other);
    };
    if (by_player_.try_insert(hash_of(player), slot, is_in_another)) continue;
    erase_players({players.data(), &player}, slot);
    return false;
  }
  return true;
}

bool TicketStore::add_unfiled(TicketRecord& ticket) {
  if (holds_any(ticket.players())) return false;
  insert_outside(ticket, no_pool);
  counter_.add(ticket.mode, {.tickets = 1, .players = ticket.party_size});
  ++unfiled_;
  return true;
}

Slot TicketStore::insert_outside(TicketRecord& ticket, buckets::PoolId place) {
  const Slot slot = records_.allocate(ticket.bytes);
  ticket.pool = place;
  ticket.copy_to(records_.at(slot));
  [[maybe_unused]] const bool are_new = index_players(ticket.players(), slot);
  assert(are_new);
  by_id_.insert(static_cast<std::uint64_t>(ticket.id), slot);
  return slot;
}

buckets::Pool& TicketStore::pool_for(const TicketRecord& ticket) {
  mode_of(ticket).write_pool_key(ticket, pool_key_);
  buckets::Pool* const pool = pools_.find(pool_key_);
  return pool != nullptr ? *pool : pools_.add(pool_key_);
}

void TicketStore::unfile(const std::vector<bool>& modes) {
  if (variant_records_ > 0) {
    for_each_after({}, [this](Slot slot) {
      if ((*this)[slot].pool == in_variants) unfile_variants(slot);
      return true;
    });
  }
  flush_queues();
  if (std::ranges::count(modes, true) == 0) return;
  for_each_after({}, [&](Slot slot) {
    TicketRecord& ticket = TicketRecord::at(records_.at(slot));
    if (modes[static_cast<std::size_t>(ticket.mode)] && is_filed(ticket)) {
      ticket.pool = no_pool;
      ++unfiled_;
    }
    return true;
  });
  pools_.for_each([&](buckets::Pool& pool) {
    if (modes[static_cast<std::size_t>(Mode::id_of(pool))])
      pools_.count_out(pool, pool.tickets, pool.players);
  });
}

void TicketStore::refile(Slot slot, TicketRecord& ticket, buckets::Pool& pool) {
  assert((*this)[slot].id == ticket.id);
  erase_unfiled(slot);
  [[maybe_unused]] const bool is_inserted = insert(ticket, pool);
  assert(is_inserted);
}

void TicketStore::erase_unfiled(Slot slot) {
  const TicketRecord& ticket = (*this)[slot];
  assert(!is_filed(ticket) && unfiled_ > 0);
  --unfiled_;
  counter_.remove(ticket.mode, {.tickets = 1, .players = ticket.party_size});
  erase_players(ticket.players(), slot);
  records_.release(slot);
}

void TicketStore::withdraw(Slot slot) {
  const TicketRecord& ticket = (*this)[slot];
  if (ticket.pool >= in_variants || ticket.variant != 0) [[unlikely]] {
    if (is_filed(ticket)) slot = unfile_variants(slot);
    erase_unfiled(slot);
    return report_removed({&slot, 1});
  }
  prefetch_players(ticket);
  buckets::Pool& pool = pools_[ticket.pool];
  queue_writer_.remove({mode_of(ticket), ticket, slot, pool.bands});
  if (pool.tickets == 1) flush_queues();  // It is about to be freed.
  pools_.mark_changed(pool);
  count_out(pool, {.tickets = 1, .players = ticket.party_size});
  erase_players(ticket.players(), slot);
  records_.release(slot);
  report_removed({&slot, 1});
}

void TicketStore::put_back(Slot slot) {
  const TicketRecord& ticket = (*this)[slot];
  Placement{mode_of(ticket), ticket, slot, pools_[ticket.pool].bands}.push(queue_memory_);
}

void TicketStore::take_out(Slot slot) {
  const TicketRecord& ticket = (*this)[slot];
  buckets::Bands& bands = pools_[ticket.pool].bands;
  bands.erase(Placement{mode_of(ticket), ticket, slot, bands}.filing);
}

void TicketStore::end_tick(std::span<const std::span<const Slot>> lists,
                           std::span<const PoolRemainder> pools) {
  const bool has_variants = variant_records_ > 0;
  const std::span<const Slot> tickets =
      has_variants ? release_variants(lists) : std::span<const Slot>{};
  for (const PoolRemainder& left : pools) sleep(left);
  free_emptied_pools();
  release(has_variants ? std::span{&tickets, 1} : lists);
}

void TicketStore::sleep(const PoolRemainder& left) {
  buckets::Pool& pool = *left.pool;
  const auto [tickets, players] = left.counts;
  assert(tickets <= pool.tickets && players <= pool.players);
  if (tickets > 0) left.alarm ? pools_.sleep(pool, to_ns(*left.alarm)) : pools_.put_back(pool);
  if (tickets < pool.tickets) count_out(pool, {pool.tickets - tickets, pool.players - players});
}

void TicketStore::release(std::span<const std::span<const Slot>> lists) {
  std::size_t gone = 0;
  for (const std::span<const Slot> slots : lists) {
    gone += slots.size();
    report_removed(slots);
  }
  assert(gone <= size());
  // Each erasure misses the cache twice. If most have left, starting afresh is cheaper.
  if (unfiled_ == 0 && variant_records_ == 0 &&
      gone > 8 * (size() - gone) + by_player_.capacity() / 16)
    return rebuild_indexes();
  for (const std::span<const Slot> slots : lists) {
    erase_players(slots);
    for (const Slot slot : slots) records_.release(slot);
  }
}

std::size_t TicketStore::compile(const Mode& mode, const TicketRecord& ticket) {
  mode.compile(ticket, values_);
  return ticket.values_offset() + std::span{values_}.size_bytes();
}

void TicketStore::tidy() {
  for (const TicketId id : ended_variants_) {
    const auto entry = variants_.find(id);
    if (entry != variants_.end() && entry->second.waiting.empty()) variants_.erase(entry);
  }
  ended_variants_.clear();
  if (by_id_.entries().size() <= 2 * size()) return;
  by_id_.sweep([this](buckets::IdIndex::Entry entry) { return !holds(entry.id, entry.slot); });
}

Slot TicketStore::find(PlayerId player) const {
  static_assert(buckets::HashIndex::none == no_slot);
  return by_player_.find(hash_of(player), [&](Slot slot) { return holds(player, slot); });
}

std::vector<Ticket> TicketStore::tickets_after(TicketId after, std::size_t most) const {
  std::vector<Ticket> tickets;
  for_each_after(after, [&](Slot slot) {
    if (tickets.size() < most) tickets.push_back((*this)[slot].view());
    return tickets.size() < most;
  });
  return tickets;
}

Slot TicketStore::find(TicketId id) const {
  const auto number = static_cast<std::uint64_t>(id);
  const Slot slot = by_id_.find(number);
  return slot != no_slot && holds(number, slot) ? slot : no_slot;
}

TicketStore::IndexSizes TicketStore::index_sizes() const {
  return {.records = records_.size(),
          .ids = by_id_.entries().size(),
          .players = by_player_.size(),
          .pools = pools_.size()};
}

void TicketStore::snapshot(const Journal& journal) const {
  for_each_after({}, [&](Slot slot) {
    report_added((*this)[slot], journal);
    return true;
  });
}

bool TicketStore::holds(PlayerId player, Slot slot) const {
  return records_.holds(slot) && std::ranges::count((*this)[slot].players(), player) > 0;
}

void TicketStore::erase_players(std::span<const PlayerId> players, Slot slot) {
  for (const PlayerId player : players) by_player_.erase(hash_of(player), slot);
}

// Fetches each record two stages ahead, and its players' index entries one stage ahead.
void TicketStore::erase_players(std::span<const Slot> slots) {
  constexpr std::size_t stage = 16;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (at + 2 * stage < slots.size()) prefetch_record(slots[at + 2 * stage]);
    if (at + stage < slots.size()) prefetch_players((*this)[slots[at + stage]]);
    erase_players((*this)[slots[at]].players(), slots[at]);
  }
}

// Keeps only the tickets that are in queues.
void TicketStore::rebuild_indexes() {
  std::vector<std::pair<std::uint64_t, Slot>> kept;
  const auto keep = [&](buckets::Queue& queue) {
    for (const buckets::Entry& entry : queue.oldest(queue.size()))
      kept.emplace_back(entry.seniority.id, entry.slot);
  };
  pools_.for_each([&](buckets::Pool& pool) {
    for (buckets::Band& band : pool.bands.all()) band.for_each_queue(keep);
    for (const buckets::EntryToFile& each : pool.bands.listed())
      kept.emplace_back(each.entry.seniority.id, each.entry.slot);
  });
  std::ranges::sort(kept);

  by_id_.clear();
  by_player_.clear();
  std::vector<Slot> slots;
  slots.reserve(kept.size());
  for (const auto& [id, slot] : kept) {
    by_id_.insert(id, slots.emplace_back(slot));
    for (const PlayerId player : (*this)[slot].players()) by_player_.insert(hash_of(player), slot);
  }
  std::ranges::sort(slots);
  records_.keep_only(slots);
}

void TicketStore::report_removed(std::span<const Slot> slots) const {
  if (!journal_) return;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (at + 16 < slots.size()) prefetch_record(slots[at + 16]);
    journal_(TicketRemoved{(*this)[slots[at]].id});
  }
}

void TicketStore::count_out(buckets::Pool& pool, QueueCounts counts) {
  counter_.remove(Mode::id_of(pool), counts);
  pools_.count_out(pool, counts.tickets, counts.players);
}

void TicketStore::report_added(const TicketRecord& ticket, const Journal& journal) const {
  journal(TicketAdded{ticket.id, views_.of(ticket)});
}

}  // namespace muster::matching
