#include "matching/intake/queue_writer.hpp"

#include <utility>

namespace muster::matching {

void QueueWriter::remove(const Mode& mode, const TicketRecord& ticket, buckets::Bands& bands) {
  open_.departures.emplace_back(mode, ticket, buckets::no_slot, bands);
  if (open_.departures.size() == batch_items) hand_over();
}

void QueueWriter::finish() {
  if (has_handed_over_) helper_.wait();
  write(open_);
  if (std::exchange(has_handed_over_, false)) queue_memory_.set_rush(0, 0);
}

void QueueWriter::hand_over() {
  helper_.wait();
  has_handed_over_ = true;
  std::swap(open_, handed_over_);
  if (const std::vector<Placement>& arrivals = handed_over_.arrivals; !arrivals.empty()) {
    const std::uint64_t id = arrivals[arrivals.size() / 2].entry.seniority.id;
    if (first_id_ < id && id < end_id_) queue_memory_.set_rush(id - first_id_, end_id_ - id);
  }
  helper_.start([this] { write(handed_over_); });
}

void QueueWriter::push(std::span<const Placement> arrivals) {
  // A batch that ends in the pool where it began is likely to have few, which stay in the cache.
  if (arrivals.empty() || arrivals.front().bands == arrivals.back().bands) {
    for (const Placement& arrival : arrivals) arrival.push(queue_memory_);
    return;
  }
  // Among many pools, each arrival misses the cache for its pool, and then for that pool's bands.
  constexpr std::size_t stage = 4;
  for (std::size_t at = 0; at < arrivals.size(); ++at) {
    if (at + 2 * stage < arrivals.size()) buckets::prefetch(arrivals[at + 2 * stage].bands);
    if (at + stage < arrivals.size()) arrivals[at + stage].bands->prefetch();
    arrivals[at].push(queue_memory_);
  }
}

void QueueWriter::write(Batch& batch) {
  push(batch.arrivals);
  batch.arrivals.clear();

  // Each guess at an entry's place misses the cache, and needs the one before. So several entries
  // are looked for at once, each a guess further than the next.
  constexpr std::size_t lead = 8;
  const std::vector<Placement>& departures = batch.departures;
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
  batch.departures.clear();
}

}  // namespace muster::matching
