#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "machine/tasks.hpp"
#include "matching/intake/placement.hpp"

namespace muster::matching {

/// Puts admitted tickets into their queues, and takes withdrawn ones out. It gathers that work, so
/// that misses of the cache overlap, and so that tasks can share it.
class QueueWriter {
 public:
  /// The placements of screened tickets, in the order of their ids.
  struct Batch {
    /// One whose slot is `no_slot` is left out.
    std::span<const Placement> placements;
    /// Their stripes. Those of a stripe are given to one task. A pool's placements all have the
    /// same one or, if they say `shares_pool`, a band's do.
    std::span<const std::uint8_t> stripes;
  };

  QueueWriter(const Tasks& tasks, buckets::BlockCache& queue_memory)
      : tasks_{tasks}, queue_memory_{queue_memory} {}

  /// The tickets that are added next have ids from `first` up to `end`.
  void expect(std::uint64_t first, std::uint64_t end) {
    first_id_ = first;
    end_id_ = end;
  }
  /// These tickets come next. The batch must last until `end_round`.
  void announce(Batch batch);
  /// Adds one of the last batch, and any before it that are not left out.
  void add_announced(const Placement* placement) { added_end_ = placement + 1; }
  /// Finishes, and forgets what was announced.
  void end_round();

  void add(const Placement& placement);
  void remove(const Placement& placement);

  /// Returns once all that is done: first the additions, and then the removals.
  void finish();

 private:
  /// The memory of one task.
  struct alignas(buckets::cache_line_bytes) Scratch {
    std::vector<const Placement*> own;
    std::vector<buckets::Queue*> queues;
    std::vector<const Placement*> without_band;
  };
  /// The stripes from `first` on.
  struct Share {
    unsigned first = 0;
    unsigned count = 256;
  };

  void close_batch();
  template <class Work>
  void share_out(std::size_t items, std::size_t threads_per_task, const Work& work);
  [[nodiscard]] static std::span<const Placement* const> select(Batch batch, Share share,
                                                                Scratch& scratch);
  void push(std::span<const Placement* const> placements, Scratch& scratch);
  void push_overlapped(std::span<const Placement* const> placements, Scratch& scratch);
  static void erase(std::span<const Placement* const> departures, Scratch& scratch);

  const Tasks& tasks_;
  buckets::BlockCache& queue_memory_;
  std::uint64_t first_id_ = 0;
  std::uint64_t end_id_ = 0;
  Batch open_;                            // What is left of the last one announced.
  const Placement* added_end_ = nullptr;  // In that.
  std::vector<Batch> closed_;
  std::vector<Placement> unannounced_;
  std::vector<Placement> departures_;
  std::vector<std::uint8_t> departure_stripes_;
  std::vector<Scratch> scratch_{1};
};

/// Neighbouring bands get stripes that are far apart, so that tasks get even shares.
[[nodiscard]] inline std::uint8_t stripe_of(buckets::HashIndex::Hash pool, buckets::BandKey band) {
  return static_cast<std::uint8_t>((pool + buckets::hash_small_key(band / 2)) >> 24U);
}

}  // namespace muster::matching
