#include "matching/intake/queue_writer.hpp"

#include <algorithm>
#include <utility>

#include "buckets/guessed_search.hpp"

namespace muster::matching {
namespace {

/// Fewer take less time than waking another thread.
constexpr std::size_t least_items_for_tasks = 4096;
constexpr std::size_t most_writing_tasks = 16;
constexpr std::size_t most_unannounced = 4096;
constexpr std::size_t most_departures = 32768;

bool is_left_out(const Placement& placement) {
  return placement.filing.entry.slot == buckets::no_slot;
}

// The bands of a shared pool are in the cache already.
void prefetch_bands(std::span<const Placement* const> placements) {
  const auto is_cold = [](const Placement* each) {
    return !each->shares_pool && !is_left_out(*each);
  };
  for (const Placement* placement : placements) {
    if (is_cold(placement)) buckets::prefetch_object(*placement->bands);
  }
  for (const Placement* placement : placements) {
    if (is_cold(placement)) placement->bands->prefetch(placement->filing.band);
  }
}

/// See `Band::announce`.
[[gnu::always_inline]] inline buckets::Queue* announce_push(const Placement& placement) {
  if (is_left_out(placement)) return nullptr;
  buckets::Band* const band = placement.bands->find(placement.filing.band);
  return band != nullptr ? band->announce(placement.filing) : nullptr;
}

}  // namespace

void QueueWriter::announce(Batch batch) {
  close_batch();
  open_ = batch;
  added_end_ = batch.placements.data();
}

void QueueWriter::close_batch() {
  const auto added = static_cast<std::size_t>(added_end_ - open_.placements.data());
  if (added == 0) return;
  closed_.push_back({open_.placements.first(added), open_.stripes.first(added)});
  open_ = {open_.placements.subspan(added), open_.stripes.subspan(added)};
}

void QueueWriter::end_round() {
  finish();
  announce({});
}

void QueueWriter::add(const Placement& placement) {
  unannounced_.push_back(placement);
  if (unannounced_.size() == most_unannounced) finish();
}

void QueueWriter::remove(const Placement& placement) {
  departures_.push_back(placement);
  if (departures_.size() == most_departures) finish();
}

void QueueWriter::finish() {
  close_batch();
  std::size_t announced = 0;
  for (const Batch& batch : closed_) announced += batch.placements.size();
  if (announced >= least_items_for_tasks) queue_memory_.set_rush(first_id_, end_id_);
  // Half the threads may be indexing the next round. That takes about as long, unless tickets have
  // kinds, which make for many more queues.
  const bool has_kinds = announced > 0 && closed_.front().placements.front().filing.is_keyed();
  share_out(announced, has_kinds ? 1 : 2, [this](Share share, Scratch& scratch) {
    for (const Batch& batch : closed_) push(select(batch, share, scratch), scratch);
  });
  for (Scratch& scratch : scratch_) {
    for (const Placement* placement : scratch.without_band) placement->push(queue_memory_);
    scratch.without_band.clear();
  }
  queue_memory_.set_rush(0, 0);
  closed_.clear();

  Scratch& first = scratch_.front();
  first.own.clear();
  for (const Placement& placement : unannounced_) first.own.push_back(&placement);
  push(first.own, first);
  unannounced_.clear();

  for (const Placement& departure : departures_) {
    const auto pool = buckets::hash_key(reinterpret_cast<std::uintptr_t>(departure.bands));
    departure_stripes_.push_back(
        stripe_of(pool, departure.bands->listed().empty() ? departure.filing.band : 0));
  }
  share_out(departures_.size(), 1, [this](Share share, Scratch& scratch) {
    erase(select({departures_, departure_stripes_}, share, scratch), scratch);
  });
  departures_.clear();
  departure_stripes_.clear();
}

template <class Work>
void QueueWriter::share_out(std::size_t items, std::size_t threads_per_task, const Work& work) {
  if (items == 0) return;
  const std::size_t threads = items < least_items_for_tasks ? 1 : tasks_.concurrency();
  const std::size_t tasks =
      std::clamp<std::size_t>(threads / threads_per_task, 1, most_writing_tasks);
  scratch_.resize(std::max(scratch_.size(), tasks));
  const auto first_of = [tasks](std::size_t task) {
    return static_cast<unsigned>(task * Share{}.count / tasks);
  };
  tasks_.for_each(tasks, [&](std::size_t task) {
    work(Share{first_of(task), first_of(task + 1) - first_of(task)}, scratch_[task]);
  });
}

// Without a branch, which would be mispredicted half the time.
std::span<const Placement* const> QueueWriter::select(Batch batch, Share share, Scratch& scratch) {
  scratch.own.resize(std::max(scratch.own.size(), batch.stripes.size()));
  const Placement** const own = scratch.own.data();
  std::size_t count = 0;
  for (const Placement* placement = batch.placements.data();
       const unsigned stripe : batch.stripes) {
    own[count] = placement++;
    count += stripe - share.first < share.count ? 1 : 0;
  }
  return {own, count};
}

void QueueWriter::push(std::span<const Placement* const> placements, Scratch& scratch) {
  constexpr std::size_t overlapped = 64;
  while (!placements.empty()) {
    const std::span<const Placement* const> some =
        placements.first(std::min(placements.size(), overlapped));
    placements = placements.subspan(some.size());
    for (const Placement* next : placements.first(std::min(placements.size(), overlapped)))
      buckets::prefetch_object(*next);
    push_overlapped(some, scratch);
  }
}

// A ticket can miss the cache for its band, its queue and the end of that. In short loops, the
// misses of each step overlap.
void QueueWriter::push_overlapped(std::span<const Placement* const> placements, Scratch& scratch) {
  scratch.queues.resize(std::max(scratch.queues.size(), placements.size()));
  const std::span<buckets::Queue*> queues = std::span{scratch.queues}.first(placements.size());
  prefetch_bands(placements);
  for (std::size_t at = 0; at < queues.size(); ++at) {
    queues[at] = announce_push(*placements[at]);
    if (queues[at] != nullptr) buckets::prefetch_object(*queues[at]);
  }
  for (const buckets::Queue* queue : queues) {
    if (queue != nullptr) queue->prefetch_end();
  }
  for (std::size_t at = 0; at < queues.size(); ++at) {
    if (queues[at] != nullptr) placements[at]->filing.push_to(*queues[at]);
  }
  // Last, as a new queue moves others.
  for (std::size_t at = 0; at < queues.size(); ++at) {
    const Placement* const placement = placements[at];
    if (queues[at] != nullptr || is_left_out(*placement)) continue;
    if (placement->shares_pool && placement->bands->find(placement->filing.band) == nullptr) {
      scratch.without_band.push_back(placement);
    } else {
      placement->push(queue_memory_);
    }
  }
}

// Each guess at an entry's place misses the cache, and needs the one before. So several entries
// are looked for at once, each a guess further than the next.
void QueueWriter::erase(std::span<const Placement* const> departures, Scratch& scratch) {
  constexpr std::size_t lead = 8;
  std::vector<buckets::Queue*>& queues = scratch.queues;
  queues.clear();
  for (const Placement* departure : departures) {
    buckets::Band* const band = departure->bands->find(departure->filing.band);
    queues.push_back(band != nullptr ? band->find(departure->filing) : nullptr);
    if (band == nullptr) departure->bands->erase(departure->filing);
  }
  for (std::size_t at = 0; at < departures.size(); ++at) {
    for (int corrections = 0; corrections <= buckets::most_corrections; ++corrections) {
      const std::size_t ahead =
          at + lead * static_cast<std::size_t>(buckets::most_corrections + 1 - corrections);
      if (ahead < departures.size() && queues[ahead] != nullptr)
        queues[ahead]->prefetch(departures[ahead]->filing.entry.seniority.id, corrections);
    }
    if (queues[at] != nullptr) queues[at]->erase(departures[at]->filing.entry.seniority);
  }
}

}  // namespace muster::matching
