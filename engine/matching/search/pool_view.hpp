#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"
#include "matching/search/supply.hpp"
#include "matching/ticket/variant_table.hpp"

namespace muster::matching {

/// Bounds can tell every split into teams apart, so only a pool of so many is searched to the end.
inline constexpr std::size_t small_pool_with_bounds = 10;

class Prices;

/// What a search looks at: some bands of one pool, at one time.
struct Scope {
  const Mode* mode = nullptr;
  const buckets::RecordStore* records = nullptr;
  /// In the order of their keys.
  std::span<buckets::Band> bands{};
  Time now{};
  DatacenterSet open_datacenters = all_datacenters;

  /// Needed to `take` a ticket, if several variants of it can be in the pool.
  const VariantTable* variants = nullptr;
  /// The tickets whose searches have run out of their budgets in earlier phases of the tick.
  std::size_t doubts = 0;
  /// Only in the tick of a patient mode.
  const Prices* prices = nullptr;
  /// Whether a later phase will search these bands together with the others of their pool.
  bool is_part = false;

  // For explanations.
  std::span<buckets::Band> more_bands{};
  Time queued_since = Time::min();  ///< Older tickets are left out.

  [[nodiscard]] Scope only(buckets::Band& band) const {
    return {.mode = mode,
            .records = records,
            .bands = {&band, 1},
            .now = now,
            .open_datacenters = open_datacenters,
            .is_part = true};
  }
  [[nodiscard]] Scope at(Time time) const {
    Scope later = *this;
    later.now = time;
    return later;
  }
};

/// The matches that a ticket is known to be in none of.
enum RuledOut : std::uint8_t { from_complete = 1, from_partial = 2 };

struct QueueView;

struct ViewTicket;

/// What a scan reads of every ticket besides its first terms. It shares their cache line.
struct ScanFields {
  /// In its queue. After the ticket has left that, it still leads back into it.
  ViewTicket* next = nullptr;
  std::uint32_t number = 0;  ///< From 0, in the order of reading.
  std::uint8_t ruled_out = 0;
  std::uint8_t gave_up = 0;  ///< Likewise, those for which its search ran out of its budget.
  bool is_listed = false;
};

/// A waiting ticket in a view.
struct alignas(buckets::cache_line_bytes) ViewTicket : ScanFields, TicketTerms {
  std::uint32_t position = 0;  ///< Among the entries of its queue.
  // Notes of those who search the view, each by the number of a pass or a round.
  std::uint32_t matchable_in = 0;
  std::uint32_t failed_in = 0;
  std::uint32_t claimed_in = 0;
  std::uint32_t in_conflict_for = 0;  ///< One more than the `number` of such an anchor.

  ViewTicket* previous = nullptr;
  QueueView* queue = nullptr;

  /// Every ticket of a proposal is one, but for the players of a running match.
  [[nodiscard]] static ViewTicket& of(const TicketTerms& terms) {
    assert(!terms.is_playing);
    return const_cast<ViewTicket&>(static_cast<const ViewTicket&>(terms));
  }
  [[nodiscard]] bool is_matched() const;
};

static_assert(sizeof(ViewTicket) == 2 * buckets::cache_line_bytes);

/// One queue, as a list of tickets, oldest first.
struct QueueView {
  Points band_floor = 0;
  // No ticket of it has a rating outside these, or a wider window.
  Rating lowest = 0;
  Rating highest = 0;
  Rating window = 0;
  Kind kind{};
  ViewTicket* first = nullptr;
  ViewTicket* last = nullptr;

  std::span<const buckets::Entry> entries{};
  std::size_t read = 0;     ///< Of those.
  std::size_t tickets = 0;  ///< Those that have been neither matched nor set aside.
  buckets::Queue* queue = nullptr;
  std::uint32_t kind_number = 0;  ///< Its position in `PoolView::kinds`.
  bool has_lost_twin = false;
  bool is_plain = false;
  bool ignores_window = false;
};

inline bool ViewTicket::is_matched() const {
  return queue->entries[position].slot == buckets::no_slot;
}

/// The queues of one kind, in the order of their bands.
struct KindView {
  Kind kind{};
  bool ignores_window = false;
  Rating window = 0;  ///< The widest.
  std::vector<QueueView> queues{};
};

/// The tickets of a scope, by kind and band. A ticket's terms are worked out when a search first
/// reaches it, so a long queue costs only what is read of it.
///
/// Invariants:
/// 1. From `load` to `finish`, nothing else changes the scope's queues.
/// 2. Tickets only leave a view. So a ticket that is in no match stays so, and can be set aside.
/// 3. `supply()` counts exactly the tickets that are neither matched nor set aside, and any that
///    `queued_since` left out.
class PoolView {
 public:
  /// Destroys all earlier tickets.
  void load(const Scope& scope);
  /// After this, reading changes nothing, so several threads may read at once.
  void read_all();
  /// Must follow the last `take`, before anything else reads the queues.
  void finish();

  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] const Mode& mode() const { return *scope_.mode; }
  [[nodiscard]] std::span<KindView> kinds() { return std::span{kinds_}.first(kind_count_); }
  [[nodiscard]] const Supply& supply() const { return supply_; }
  [[nodiscard]] std::size_t tickets() const { return tickets_; }
  [[nodiscard]] std::size_t tickets_taken() const { return tickets_taken_; }
  [[nodiscard]] std::size_t tickets_read() const { return tickets_read_; }
  /// As of `load`.
  [[nodiscard]] Duration longest_wait() const { return longest_wait_; }
  [[nodiscard]] Duration wait_of(const buckets::Entry& entry) const {
    return scope_.now - from_ns(entry.seniority.queued_at_ns);
  }

  template <class Visit>
  void for_each_queue(const Visit& visit) {
    for (KindView& kind : kinds()) {
      for (QueueView& queue : kind.queues) visit(queue);
    }
  }

  /// Begins to fetch the records that `first` will read.
  void prefetch_front(const QueueView& queue) const;
  /// Null at the end of the queue.
  [[nodiscard]] ViewTicket* first(QueueView& queue) {
    if (queue.first == nullptr && queue.read < queue.entries.size()) read_more(queue);
    return queue.first;
  }
  /// If `ticket` has left its list, the one that this returns may have left too.
  [[nodiscard]] ViewTicket* after(const ViewTicket& ticket) {
    if (ticket.next == nullptr && ticket.queue->read < ticket.queue->entries.size())
      read_more(*ticket.queue);
    return ticket.next;
  }

  /// A copy that is in no list, and so costs nothing for the tickets before it. It can be an
  /// anchor.
  [[nodiscard]] ViewTicket& copy_of(QueueView& queue, const buckets::Entry& entry);
  /// The same by its record. Null if it is not in the view.
  [[nodiscard]] ViewTicket* find(const TicketRecord& record);
  /// A party of a running match. The record must have compiled values, and outlive the ticket.
  [[nodiscard]] const TicketTerms& playing(const TicketRecord& record);

  /// Notes that a search of `formations` found no match for the ticket. If it is then certainly in
  /// none at all, it is set aside.
  /// A search for one of those `in_conflict` would meet the same conflicts, so after two such
  /// failures they count as having had theirs.
  void note_failure(ViewTicket& ticket, std::span<const Formation> formations, bool is_in_doubt,
                    Group in_conflict = {});
  /// Whether the mode has bounds, and the pool is too large to be searched to the end.
  [[nodiscard]] bool may_miss_over_bounds() const {
    return mode().has_bounds() && tickets() > small_pool_with_bounds;
  }
  /// Those of the scope, and any since.
  [[nodiscard]] std::size_t doubts() const { return doubts_; }
  /// Whether it may miss over bounds, and two searches have run out. Most tickets of such a
  /// pool cannot play, so further searches give up sooner.
  [[nodiscard]] bool is_crowded() const { return doubts_ >= 2 && may_miss_over_bounds(); }
  /// Takes a listed ticket out of the view, and leaves it in its queue.
  void set_aside(ViewTicket& ticket);
  /// Takes it out of its queue too, with any other variants of it.
  void take(ViewTicket& ticket);

  /// A number that no note on a ticket has yet.
  [[nodiscard]] std::uint32_t new_mark() { return ++last_mark_; }

 private:
  /// Room for a ticket, which is written only when it is used.
  union Place {
    Place() {}  // NOLINT(modernize-use-equals-default): that would be deleted.
    ViewTicket ticket;
  };
  using Block = std::array<Place, 64>;

  void add_queues(std::span<buckets::Band> bands);
  void add_queue(const buckets::Band& band, buckets::Queue& queue, buckets::KeyedQueue::Key key,
                 bool is_plain);
  [[nodiscard]] KindView* find_kind(buckets::KeyedQueue::Key kind, bool ignores_window);
  [[nodiscard]] ViewTicket& new_ticket();
  void prefetch_record(const QueueView& queue, std::size_t at) const;
  void read_more(QueueView& queue);
  [[nodiscard]] std::pair<QueueView*, const buckets::Entry*> entry_of(const TicketRecord& record);
  void take_twins_of(const TicketRecord& record);
  void count_out(QueueView& queue);

  Scope scope_;
  std::vector<KindView> kinds_;  // With spares, which keep their memory.
  std::vector<std::uint64_t> kind_keys_;
  std::size_t kind_count_ = 0;
  Supply supply_;
  std::size_t tickets_ = 0;
  std::size_t tickets_taken_ = 0;
  std::size_t doubts_ = 0;
  Duration longest_wait_{};
  std::uint32_t last_mark_ = 0;

  std::vector<std::unique_ptr<Block>> blocks_;
  /// Copying it is quicker than the string instruction with which a compiler would clear one.
  const std::unique_ptr<const ViewTicket> blank_ = std::make_unique<ViewTicket>();
  std::size_t tickets_read_ = 0;
  std::pmr::monotonic_buffer_resource copies_{std::pmr::new_delete_resource()};
};

}  // namespace muster::matching
