#include "matching/search/pool_view.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace muster::matching {
namespace {

constexpr std::size_t tickets_in_a_read = 4;
/// Records lie all over the store, so they are fetched this many tickets ahead.
constexpr std::size_t prefetch_lead = 8;
/// For roles, pings and lists. The strings that follow those are not read.
constexpr std::size_t lines_of_a_player = 2;
/// Two megabytes. The view of a rush can need far more.
constexpr std::size_t most_blocks_kept = 256;

std::uint64_t key_of(buckets::KeyedQueue::Key kind, bool ignores_window) {
  return 2 * kind + (ignores_window ? 1 : 0);
}

}  // namespace

void PoolView::load(const Scope& scope) {
  scope_ = scope;
  if (!mode().ping()) scope_.open_datacenters = all_datacenters;
  kind_count_ = 0;
  kind_keys_.clear();
  tickets_ = 0;
  tickets_read_ = tickets_taken_ = 0;
  doubts_ = scope.doubts;
  longest_wait_ = {};
  last_mark_ = 0;
  copies_.release();

  add_queues(scope.bands);
  add_queues(scope.more_bands);
  supply_.start(mode());
  for (KindView& kind : kinds()) {
    if (!scope.more_bands.empty())
      std::ranges::stable_sort(kind.queues, {}, &QueueView::band_floor);
    std::size_t tickets = 0;
    for (const QueueView& queue : kind.queues) tickets += queue.tickets;
    supply_.add(kind.kind, static_cast<std::ptrdiff_t>(tickets));
    tickets_ += tickets;
  }
}

void PoolView::add_queues(std::span<buckets::Band> bands) {
  assert(std::ranges::is_sorted(bands, {}, &buckets::Band::key));
  // Kinds are handled as whole words: reading one back from its bytes stalls the processor.
  const std::uint64_t one_player = Kind{.seats = 1, .players = 1}.key();
  const std::uint64_t any_place = Kind{0, 0, mode().roles().any(), mode().layout().any()}.key();
  for (buckets::Band& band : bands) {
    for (std::uint64_t kind = any_place; buckets::Queue & queue : band.queues()) {
      kind += one_player;
      if (!queue.empty()) add_queue(band, queue, kind, !queue.is_marked());
    }
    for (auto& [kind, queue] : band.keyed_queues()) {
      if (!queue.empty()) add_queue(band, queue, mode().as_heeded(kind), false);
    }
  }
}

void PoolView::add_queue(const buckets::Band& band, buckets::Queue& queue,
                         buckets::KeyedQueue::Key key, bool is_plain) {
  std::span<const buckets::Entry> entries = queue.all();
  if (const std::int64_t since_ns = to_ns(scope_.queued_since);
      entries.front().seniority.queued_at_ns < since_ns) {
    entries = {std::ranges::lower_bound(entries, buckets::Seniority{since_ns}, {},
                                        &buckets::Entry::seniority),
               entries.end()};
    if (entries.empty()) return;
  }
  const Kind kind = Kind::of(key);
  const bool ignores_window = Mode::ignores_window(band);
  KindView* alike = find_kind(key, ignores_window);
  if (alike == nullptr) {
    if (kind_count_ == kinds_.size()) kinds_.emplace_back();
    kind_keys_.push_back(key_of(key, ignores_window));
    alike = &kinds_[kind_count_++];
    alike->kind = kind;
    alike->ignores_window = ignores_window;
    alike->window = 0;
    alike->queues.clear();
  }
  const Duration wait = wait_of(entries.front());
  // Field by field: a copy would go through the stack, and stall on reading that back.
  QueueView& added = alike->queues.emplace_back();
  added.band_floor = mode().floor_of(band.key());
  added.lowest = queue.lowest_rating();
  added.highest = queue.highest_rating();
  added.window = mode().window().widest(wait, added.lowest, added.highest);
  added.kind = kind;
  added.entries = entries;
  added.tickets = queue.size();
  added.queue = &queue;
  added.kind_number = static_cast<std::uint32_t>(alike - kinds_.data());
  added.is_plain = is_plain;
  added.ignores_window = ignores_window;
  alike->window = std::max(alike->window, added.window);
  longest_wait_ = std::max(longest_wait_, wait);
}

KindView* PoolView::find_kind(buckets::KeyedQueue::Key kind, bool ignores_window) {
  const auto key = std::ranges::find(kind_keys_, key_of(kind, ignores_window));
  return key == kind_keys_.end() ? nullptr : &kinds_.begin()[key - kind_keys_.begin()];
}

void PoolView::read_all() {
  for_each_queue([this](QueueView& queue) {
    while (queue.read < queue.entries.size()) read_more(queue);
  });
}

void PoolView::finish() {
  for_each_queue([](QueueView& queue) {
    if (queue.read > 0 || queue.has_lost_twin) queue.queue->tidy();
  });
  kind_count_ = 0;
  if (blocks_.size() > most_blocks_kept) blocks_.resize(most_blocks_kept);
}

inline void PoolView::prefetch_record(const QueueView& queue, std::size_t at) const {
  if (!queue.is_plain && at < queue.entries.size() && queue.entries[at].slot != buckets::no_slot)
    scope_.records->prefetch_lines(queue.entries[at].slot,
                                   1 + lines_of_a_player * queue.kind.players);
}

void PoolView::prefetch_front(const QueueView& queue) const {
  for (std::size_t at = 0; at < prefetch_lead; ++at) prefetch_record(queue, at);
}

void PoolView::read_more(QueueView& queue) {
  if (queue.read == 0) prefetch_front(queue);
  for (std::size_t count = 0; count < tickets_in_a_read && queue.read < queue.entries.size();) {
    prefetch_record(queue, queue.read + prefetch_lead);
    const buckets::Entry& entry = queue.entries[queue.read++];
    if (entry.slot == buckets::no_slot) continue;
    ViewTicket& ticket = copy_of(queue, entry);
    ticket.is_listed = true;
    ticket.previous = std::exchange(queue.last, &ticket);
    (ticket.previous != nullptr ? ticket.previous->next : queue.first) = &ticket;
    ++count;
  }
}

ViewTicket& PoolView::new_ticket() {
  constexpr std::size_t block_size = std::tuple_size_v<Block>;
  if (tickets_read_ == blocks_.size() * block_size)
    blocks_.push_back(std::make_unique_for_overwrite<Block>());
  ViewTicket& ticket = *std::construct_at(
      &(*blocks_[tickets_read_ / block_size])[tickets_read_ % block_size].ticket, *blank_);
  ticket.number = static_cast<std::uint32_t>(tickets_read_++);
  return ticket;
}

ViewTicket& PoolView::copy_of(QueueView& queue, const buckets::Entry& entry) {
  ViewTicket& ticket = new_ticket();
  ticket.rating = entry.rating;
  ticket.kind = queue.kind;
  ticket.ignores_window = queue.ignores_window;
  ticket.slot = entry.slot;
  ticket.seniority = entry.seniority;
  ticket.wait = wait_of(entry);
  ticket.record = &TicketRecord::at(scope_.records->at(entry.slot));
  ticket.queue = &queue;
  ticket.position = static_cast<std::uint32_t>(&entry - queue.entries.data());
  queue.is_plain ? mode().window().read(ticket) : mode().read(ticket, copies_);
  return ticket;
}

ViewTicket* PoolView::find(const TicketRecord& record) {
  const auto [queue, entry] = entry_of(record);
  return queue != nullptr ? &copy_of(*queue, *entry) : nullptr;
}

std::pair<QueueView*, const buckets::Entry*> PoolView::entry_of(const TicketRecord& record) {
  KindView* const kind = find_kind(mode().kind_of(record).key(), record.ignores_window);
  if (kind == nullptr) return {};
  const Points floor = mode().floor_of(mode().band_of(record.rating, false));
  for (QueueView& queue :
       std::ranges::equal_range(kind->queues, floor, {}, &QueueView::band_floor)) {
    for (const buckets::Entry& entry : std::ranges::equal_range(queue.entries, record.seniority(),
                                                                {}, &buckets::Entry::seniority)) {
      if (entry.slot != buckets::no_slot) return {&queue, &entry};
    }
  }
  return {};
}

const TicketTerms& PoolView::playing(const TicketRecord& record) {
  TicketTerms& ticket = new_ticket();
  ticket.rating = record.rating;
  ticket.kind = mode().kind_of(record);
  ticket.kind.factions = mode().layout().any();
  ticket.is_playing = true;
  ticket.seniority = record.seniority();
  ticket.wait = scope_.now - record.queued_at;
  ticket.record = &record;
  mode().read(ticket, copies_);
  return ticket;
}

void PoolView::note_failure(ViewTicket& ticket, std::span<const Formation> formations,
                            bool is_in_doubt, Group in_conflict) {
  const auto covers = [&](std::span<const Formation> some) {
    return some.empty() || (formations.data() <= some.data() &&
                            std::to_address(some.end()) <= std::to_address(formations.end()));
  };
  const Formations& all = mode().formations();
  const auto sorts = static_cast<std::uint8_t>((covers(all.complete()) ? from_complete : 0) |
                                               (covers(all.partial()) ? from_partial : 0));
  doubts_ += is_in_doubt && ticket.gave_up == 0 ? 1U : 0U;
  (is_in_doubt ? ticket.gave_up : ticket.ruled_out) |= sorts;
  for (const TicketTerms* terms : in_conflict.first(is_in_doubt ? in_conflict.size() : 0)) {
    ViewTicket& other = ViewTicket::of(*terms);
    const std::uint32_t earlier = std::exchange(other.in_conflict_for, ticket.number + 1);
    if (earlier != 0 && earlier != ticket.number + 1) other.gave_up |= sorts & from_complete;
  }
  if (ticket.is_listed && ticket.ruled_out == (from_complete | from_partial)) set_aside(ticket);
}

void PoolView::set_aside(ViewTicket& ticket) {
  assert(ticket.is_listed);
  QueueView& queue = *ticket.queue;
  std::ignore = after(ticket);  // So that it still leads on.
  (ticket.previous != nullptr ? ticket.previous->next : queue.first) = ticket.next;
  (ticket.next != nullptr ? ticket.next->previous : queue.last) = ticket.previous;
  ticket.is_listed = false;
  count_out(queue);
}

void PoolView::count_out(QueueView& queue) {
  --queue.tickets;
  --tickets_;
  supply_.add(queue.kind, -1);
}

void PoolView::take(ViewTicket& ticket) {
  set_aside(ticket);
  ++tickets_taken_;
  ticket.queue->queue->strike(ticket.queue->entries[ticket.position]);
  if (ticket.is_variant && scope_.variants != nullptr) take_twins_of(*ticket.record);
}

void PoolView::take_twins_of(const TicketRecord& record) {
  for (const buckets::Slot slot : scope_.variants->at(record.id).waiting) {
    const TicketRecord& twin = TicketRecord::at(scope_.records->at(slot));
    if (&twin == &record || twin.pool != record.pool) continue;
    const auto [queue, entry] = entry_of(twin);
    assert(queue != nullptr);
    const auto position = static_cast<std::size_t>(entry - queue->entries.data());
    if (position >= queue->read) count_out(*queue);
    ViewTicket* listed = position < queue->read ? queue->first : nullptr;
    while (listed != nullptr && listed->position < position) listed = listed->next;
    if (listed != nullptr && listed->position == position) set_aside(*listed);
    queue->queue->strike(*entry);
    queue->has_lost_twin = true;
  }
}

}  // namespace muster::matching
