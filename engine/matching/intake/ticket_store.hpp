#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "buckets/block_cache.hpp"
#include "buckets/hash_index.hpp"
#include "buckets/id_index.hpp"
#include "buckets/pool_table.hpp"
#include "buckets/record_store.hpp"
#include "matching/intake/journal.hpp"
#include "matching/intake/queue_counter.hpp"
#include "matching/intake/queue_writer.hpp"
#include "matching/rules/active_rules.hpp"
#include "matching/ticket/ticket_record.hpp"
#include "matching/ticket/variant_table.hpp"
#include "muster/options.hpp"

namespace muster::matching {

using buckets::no_slot;
using buckets::Slot;

/// What a tick has left of a pool that was awake.
struct PoolRemainder {
  buckets::Pool* pool = nullptr;
  QueueCounts counts{};
  std::optional<Time> alarm{};  ///< Absent if it is empty, or its tick was cut short.
};

/// A ticket that has passed its screening, and what the store would otherwise read of it.
struct Arrival {
  TicketRecord* ticket = nullptr;
  TicketId id{};
  /// The hash of each, and the ticket's `slot_in_place`.
  std::span<const buckets::HashIndex::Pair> players;
  Placement* placement = nullptr;  ///< It has been announced.

  [[nodiscard]] Slot slot_in_place() const { return players.front().value; }
};

/// The waiting tickets, and the indexes over them. Only the owner changes it.
///
/// Invariants:
/// 1. A ticket has one record, an entry in the id index, and one in the player index per player.
/// 2. It is in one queue of one pool, except from `add` to `flush_queues`, and from a search
///    to `release`. Once withdrawn, it stays there until `flush_queues`. A ticket that new rules
///    have yet to reach is *unfiled*: it is in no pool, and its rating and values are out of date.
/// 3. A pool exists only while it has a ticket.
/// 4. In pools, queues and a tick's outcome, a ticket with `Variants` is each of those. Everywhere
///    else it is the original.
/// 5. From `borrow` to `end_loan`, the record of a waiting ticket may lie in the ingress.
/// 6. The player index also has *early entries*, of tickets that are yet to be admitted. No look-up
///    finds those. If such a ticket has a player that any other entry has, it is *contested*.
class TicketStore {
 public:
  struct IndexSizes {
    std::size_t records = 0;
    std::size_t ids = 0;
    std::size_t players = 0;
    std::size_t pools = 0;
    bool operator==(const IndexSizes&) const = default;
  };

  /// For each player of some tickets, the hash and the ticket's `slot_in_place`.
  using PlayerEntries = std::span<const buckets::HashIndex::Pair>;

  TicketStore(const ActiveRules& active_rules, const Options& options, const Tasks& tasks,
              std::size_t ingress_pages);

  /// Puts a ticket into `pool`, which its record and its placement must name. False, with nothing
  /// changed, if one of its players is here already.
  [[nodiscard]] bool add(const Arrival& arrival, buckets::Pool& pool);
  /// The same for a ticket that has not been screened.
  [[nodiscard]] bool add(TicketRecord& ticket, buckets::Pool& pool);
  /// The same for one that waits as `variants`. It adds their pools.
  [[nodiscard]] bool add(TicketRecord& ticket, std::span<RecordCopy> variants);
  /// The same for a stored ticket that does not fit the rules.
  [[nodiscard]] bool add_unfiled(TicketRecord& ticket);
  /// Frees the pools of these modes, and leaves their tickets unfiled, and all that have variants.
  void unfile(const std::vector<bool>& modes);
  /// Puts `ticket` in the place of the unfiled one in `slot`. The journal hears nothing of it.
  void refile(Slot slot, TicketRecord& ticket, buckets::Pool& pool);
  void refile(Slot slot, TicketRecord& ticket, std::span<RecordCopy> variants);
  /// It is added if it is missing, and must then get a ticket.
  [[nodiscard]] buckets::Pool& pool_for(const TicketRecord& ticket);
  [[nodiscard]] static bool is_filed(const TicketRecord& ticket) { return ticket.pool != no_pool; }
  /// The tickets that are added next have ids from `first` up to `end`. It is only a hint.
  void expect(std::uint64_t first, std::uint64_t end) {
    expected_ = {first, end};
    queue_writer_.expect(first, end);
  }
  /// The next commands have ids from `first` to `last`, and bring so many. If an index has to grow
  /// for them, it grows once for all that are expected.
  void make_room(std::uint64_t first, std::uint64_t last, QueueCounts counts);
  /// These tickets come next. The batch must last until `end_round`, and each must be added
  /// or turned away.
  void announce(QueueWriter::Batch batch) { queue_writer_.announce(batch); }
  /// It touches only the queues, so it can run beside `index_ahead`.
  void end_round() { queue_writer_.end_round(); }

  /// Until `end_loan`, tickets stay where they were submitted. Most of a rush are matched at once,
  /// and are then never copied. The pages begin with the line `first_stamp`.
  void borrow(std::uint64_t first_stamp, std::span<std::byte* const> pages);

  /// Any thread. Where a ticket without compiled values will stay, or `no_slot` if it will be
  /// copied.
  [[nodiscard]] Slot slot_in_place(const TicketRecord& ticket) const {
    // Huge for a ticket of an earlier page.
    const std::uint64_t line = static_cast<std::uint64_t>(ticket.id) - first_borrowed_stamp_;
    return line < borrowed_lines_ ? buckets::RecordStore::borrowed_slot(line, ticket.bytes)
                                  : no_slot;
  }
  /// Has tasks put those that have a slot into the player index.
  void index_ahead(std::span<const PlayerEntries> batches);
  void turn_away(const Arrival& arrival);

  [[nodiscard]] bool has_borrowed() const { return borrowed_lines_ > 0; }
  /// Must come before `end_tick`, so that no record moves over one that is yet to be delivered.
  /// `waiting` points to the slot in each queue entry that is borrowed, and those change.
  void end_loan(std::span<Slot* const> waiting, std::span<const PoolRemainder> awake);

  /// Only after this are added tickets sure to be in their queues, and withdrawn ones out of them.
  void flush_queues() { queue_writer_.finish(); }

  // A ticket that has been released stays readable until the next `add`.

  /// Takes a ticket out of its queues, and releases it. `slot` may be any of its variants.
  void withdraw(Slot slot);
  /// Returns a ticket to the queue that this tick's search took it out of.
  void put_back(Slot slot);
  /// Takes one out of its queue, if it is there, as a search does.
  void take_out(Slot slot);
  /// Releases the tickets in `lists`, which a tick took out of their queues, and puts the pools
  /// that were awake to sleep. An empty one is freed.
  void end_tick(std::span<const std::span<const Slot>> lists, std::span<const PoolRemainder> pools);
  /// Drops stale entries of the id index, once they outnumber the tickets.
  void tidy();

  [[nodiscard]] Slot find(PlayerId player) const;
  [[nodiscard]] bool holds_any(std::span<const PlayerId> players) const {
    return std::ranges::any_of(players,
                               [this](PlayerId player) { return find(player) != no_slot; });
  }
  [[nodiscard]] Slot find(TicketId id) const;
  [[nodiscard]] std::vector<Ticket> tickets_after(TicketId after, std::size_t most) const;
  [[nodiscard]] const TicketRecord& operator[](Slot slot) const {
    return TicketRecord::at(records_.at(slot));
  }

  /// It keeps those that have ended until `tidy`.
  [[nodiscard]] VariantTable& variants() { return variants_; }
  /// The records that stand for the ticket in queues: its variants, or else itself.
  [[nodiscard]] std::span<const Slot> queued_as(const Slot& slot) const {
    const TicketRecord& ticket = (*this)[slot];
    return ticket.pool == in_variants ? variants_.at(ticket.id).waiting : std::span{&slot, 1};
  }
  /// What events show of a record. Once that has ended, it has its mode and its rating.
  [[nodiscard]] const TicketRecord& shown(const TicketRecord& ticket) const {
    return ticket.variant == 0 ? ticket : (*this)[variants_.at(ticket.id).original];
  }
  /// For a record that has left its queue, whether its ticket has ended with it.
  [[nodiscard]] bool has_ended_as(Slot slot) const {
    return (*this)[slot].variant == 0 || variants_.at((*this)[slot].id).chosen == slot;
  }

  /// Calls `visit(slot)` for the tickets whose ids are over `after`, in the order of ids, while it
  /// returns true. It may withdraw or refile that ticket. False if `visit` stopped it.
  template <class Visit>
  bool for_each_after(TicketId after, const Visit& visit) const {
    return std::ranges::all_of(by_id_.entries_after(static_cast<std::uint64_t>(after)),
                               [&](buckets::IdIndex::Entry entry) {
                                 return !holds(entry.id, entry.slot) || visit(Slot{entry.slot});
                               });
  }

  /// Any thread.
  [[nodiscard]] buckets::HashIndex::Hash hash_of(PlayerId player) const {
    return buckets::hash_key(static_cast<std::uint64_t>(player) + hash_seed_);
  }

  void prefetch_player(buckets::HashIndex::Hash hash) const { by_player_.prefetch(hash); }
  void prefetch_record(Slot slot) const { buckets::prefetch(records_.at(slot)); }
  void prefetch(PlayerId player) const { by_player_.prefetch(hash_of(player)); }
  void prefetch(TicketId id) const { by_id_.prefetch(static_cast<std::uint64_t>(id)); }
  void prefetch_record(PlayerId player) const {
    const Slot slot = by_player_.find_any(hash_of(player));
    if (slot != no_slot) prefetch_record(slot);
  }
  void prefetch_record(TicketId id) const {
    const Slot slot = by_id_.find(static_cast<std::uint64_t>(id));
    if (slot != no_slot) prefetch_record(slot);
  }
  void prefetch_players(const TicketRecord& ticket) const {
    for (const PlayerId player : ticket.players()) prefetch(player);
  }

  [[nodiscard]] std::span<const Mode> modes() const { return modes_; }
  [[nodiscard]] const Mode& mode_of(const TicketRecord& ticket) const {
    return modes_[static_cast<std::size_t>(ticket.mode)];
  }
  [[nodiscard]] const AvailabilityTable& availability() const { return availability_; }
  [[nodiscard]] const buckets::RecordStore& records() const { return records_; }
  [[nodiscard]] buckets::PoolTable& pools() { return pools_; }
  /// Gives the pool's tickets their bands, in order. Any thread may do so, for a pool of its own.
  [[nodiscard]] std::span<buckets::Band> bands_of(buckets::Pool& pool) {
    pool.bands.tidy(queue_memory_);
    return pool.bands.all();
  }
  [[nodiscard]] const buckets::PoolTable& pools() const { return pools_; }
  [[nodiscard]] QueueCounter& counter() { return counter_; }
  [[nodiscard]] const QueueCounter& counter() const { return counter_; }
  [[nodiscard]] std::size_t size() const { return records_.size() - variant_records_; }
  [[nodiscard]] IndexSizes index_sizes() const;

  /// From now on, reports each ticket that comes or goes. An empty journal stops that.
  void set_journal(Journal journal) { journal_ = std::move(journal); }
  [[nodiscard]] const Journal& journal() const { return journal_; }
  /// Reports every ticket as added, in the order of ids.
  void snapshot(const Journal& journal) const;

 private:
  static constexpr buckets::PoolId no_pool = ~buckets::PoolId{0};
  static constexpr buckets::PoolId in_variants = no_pool - 1;

  /// Indexes a copy. `no_slot`, with nothing changed, if one of its players is here already.
  [[nodiscard]] Slot copy_in(const TicketRecord& ticket);
  [[nodiscard]] Slot index_or_release(const TicketRecord& ticket, Slot slot);
  [[nodiscard]] bool insert(TicketRecord& ticket, buckets::Pool& pool);
  [[nodiscard]] Slot insert_slowly(const Arrival& arrival);
  void count_in(TicketId id, Slot slot, std::size_t players, buckets::Pool& pool);
  /// Indexes a copy that is in no pool. None of its players may be here.
  Slot insert_outside(TicketRecord& ticket, buckets::PoolId place);
  void erase_unfiled(Slot slot);
  void sleep(const PoolRemainder& left);
  void release(std::span<const std::span<const Slot>> lists);

  // In ticket_store_variants.cpp.
  void insert(TicketRecord& ticket, std::span<RecordCopy> variants);
  /// Leaves the original unfiled, and returns it.
  Slot unfile_variants(Slot slot);
  /// Returns the originals that end with `lists`, and the tickets in those that have no variants.
  [[nodiscard]] std::span<const Slot> release_variants(
      std::span<const std::span<const Slot>> lists);
  void release_variant(Variants& variants, Slot slot);
  void end_as(Variants& variants, Slot slot);
  void free_emptied_pools();

  // In ticket_store_loans.cpp.
  void erase_early_entries(const Arrival& arrival);
  void move_into_store(std::span<Slot* const> slots);
  void follow_moves(buckets::SearchMemory& memory) const;

  [[nodiscard]] bool holds(std::uint64_t id, Slot slot) const {
    return records_.holds(slot) && (*this)[slot].id == TicketId{id};
  }
  [[nodiscard]] bool holds(PlayerId player, Slot slot) const;
  [[nodiscard]] bool index_players(std::span<const PlayerId> players, Slot slot);
  void erase_players(std::span<const PlayerId> players, Slot slot);
  void erase_players(std::span<const Slot> slots);
  /// Returns the bytes that the ticket takes with its values.
  [[nodiscard]] std::size_t compile(const Mode& mode, const TicketRecord& ticket);
  void rebuild_indexes();
  void report_removed(std::span<const Slot> slots) const;
  void count_out(buckets::Pool& pool, QueueCounts counts);
  void report_added(const TicketRecord& ticket, const Journal& journal) const;

  const std::vector<Mode>& modes_;
  const AvailabilityTable& availability_;
  const std::uint64_t hash_seed_;
  const Tasks& tasks_;
  std::uint64_t first_borrowed_stamp_ = 0;
  std::size_t borrowed_lines_ = 0;
  // Other threads read those while the owner writes the rest.
  alignas(buckets::cache_line_bytes) buckets::RecordStore records_;
  std::pair<std::uint64_t, std::uint64_t> expected_;
  buckets::Bitmap contested_;  // By borrowed line.
  buckets::IdIndex by_id_;
  buckets::HashIndex by_player_;
  buckets::BlockCache queue_memory_;
  buckets::PoolTable pools_;
  QueueWriter queue_writer_;
  QueueCounter counter_;
  std::size_t unfiled_ = 0;
  VariantTable variants_;
  std::size_t variant_records_ = 0;
  std::vector<TicketId> ended_variants_;
  std::vector<buckets::PoolId> emptied_pools_;
  std::vector<Slot> ended_;
  buckets::PoolKey pool_key_;
  CompiledValues values_;
  Journal journal_;
  mutable RequestViews views_;
};

// Every ticket passes through these two, so they are inline.

[[gnu::always_inline]] inline bool TicketStore::add(const Arrival& arrival, buckets::Pool& pool) {
  Slot slot = arrival.slot_in_place();
  if (slot != no_slot && !contested_.test(buckets::RecordStore::line_of(slot))) {
    records_.adopt(slot);
  } else if (slot = insert_slowly(arrival); slot == no_slot) {
    return false;
  }
  assert((*this)[slot].pool == pool.id && arrival.placement->bands == &pool.bands);
  count_in(arrival.id, slot, arrival.players.size(), pool);
  queue_writer_.add_announced(arrival.placement);
  if (journal_) report_added(*arrival.ticket, journal_);
  return true;
}

[[gnu::always_inline]] inline void TicketStore::count_in(TicketId id, Slot slot,
                                                         std::size_t players, buckets::Pool& pool) {
  by_id_.insert(static_cast<std::uint64_t>(id), slot);
  pools_.count_in(pool, players);
  counter_.add(Mode::id_of(pool), {.tickets = 1, .players = players});
}

}  // namespace muster::matching
