#include "matching/intake/queue_writer.hpp"

#include <utility>

namespace muster::matching {

void QueueWriter::remove(const TicketRecord& ticket, buckets::Bands& bands) {
  if (ticket.id >= least_unwritten_) finish();
  open_.departures.emplace_back(mode_of(ticket), ticket, buckets::no_slot, bands);
  if (open_.departures.size() == batch_items) hand_over();
}

void QueueWriter::finish() {
  if (has_handed_over_) helper_.wait();
  write(open_);
  least_unwritten_ = no_ticket;
  if (std::exchange(has_handed_over_, false)) queue_memory_.set_rush(0, 0);
}

void QueueWriter::hand_over() {
  helper_.wait();
  has_handed_over_ = true;
  std::swap(open_, handed_over_);
  if (const std::vector<Addition>& additions = handed_over_.additions; !additions.empty()) {
    const auto id = static_cast<std::uint64_t>(additions[additions.size() / 2].ticket->id);
    if (first_id_ < id && id < end_id_) queue_memory_.set_rush(id - first_id_, end_id_ - id);
  }
  helper_.start([this] { write(handed_over_); });
}

void QueueWriter::write(Batch& batch) {
  constexpr std::size_t overlapped = 64;
  for (std::span<const Addition> rest = batch.additions; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), overlapped);
    place(rest, count);
    push_placements();
    rest = rest.subspan(count);
  }
  batch.additions.clear();
  erase(batch.departures);
  batch.departures.clear();
}

// The first `count`.
void QueueWriter::place(std::span<const Addition> additions, std::size_t count) {
  constexpr std::size_t lead = 32;
  placements_.clear();
  for (std::size_t at = 0; at < count; ++at) {
    if (at + lead < additions.size()) {
      buckets::prefetch(additions[at + lead].ticket);
      buckets::prefetch_object(*additions[at + lead].bands);
    }
    const auto& [ticket, bands, slot] = additions[at];
    bands->prefetch(placements_.emplace_back(mode_of(*ticket), *ticket, slot, *bands).band);
  }
}

// A ticket can miss the cache for its band, its queue and the end of that. In short loops, the
// misses of each step overlap.
void QueueWriter::push_placements() {
  queues_.resize(placements_.size());
  for (std::size_t at = 0; at < queues_.size(); ++at) {
    queues_[at] = placements_[at].announce();
    if (queues_[at] != nullptr) buckets::prefetch_object(*queues_[at]);
  }
  for (const buckets::Queue* queue : queues_) {
    if (queue != nullptr) queue->prefetch_end();
  }
  for (std::size_t at = 0; at < queues_.size(); ++at) {
    if (queues_[at] != nullptr) placements_[at].push_to(*queues_[at]);
  }
  // Last, as a new queue moves others.
  for (std::size_t at = 0; at < queues_.size(); ++at) {
    if (queues_[at] == nullptr) placements_[at].push(queue_memory_);
  }
}

// Each guess at an entry's place misses the cache, and needs the one before. So several entries
// are looked for at once, each a guess further than the next.
void QueueWriter::erase(std::span<const Placement> departures) {
  constexpr std::size_t lead = 8;
  queues_.clear();
  for (const Placement& departure : departures) queues_.push_back(&departure.queue());
  for (std::size_t at = 0; at < departures.size(); ++at) {
    for (int corrections = 0; corrections <= buckets::most_corrections; ++corrections) {
      const std::size_t ahead =
          at + lead * static_cast<std::size_t>(buckets::most_corrections + 1 - corrections);
      if (ahead < departures.size())
        queues_[ahead]->prefetch(departures[ahead].entry.seniority.id, corrections);
    }
    queues_[at]->erase(departures[at].entry.seniority);
  }
}

}  // namespace muster::matching
