#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "buckets/bands.hpp"
#include "buckets/pool_table.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

/// What all pools of a tick share.
struct Venue {
  const buckets::RecordStore* records = nullptr;
  DatacenterSet open_datacenters = all_datacenters;
};

/// What a search looks at: some bands of one pool, at one time.
struct Scope {
  /// A pool of up to this many tickets is searched exhaustively in every mode.
  static constexpr std::size_t small_pool_tickets = 14;
  static constexpr std::int64_t quick_retreats = 64;

  /// All of `pool`, which must be tidy.
  Scope(buckets::Pool& pool, const Mode& pool_mode, const Venue& pool_venue, Time time)
      : mode{&pool_mode},
        venue{&pool_venue},
        notes{&pool.notes},
        bands{pool.bands.all()},
        now{time},
        retreats{pool.tickets <= small_pool_tickets ? std::numeric_limits<std::int64_t>::max()
                                                    : quick_retreats} {}

  [[nodiscard]] Points window_of(const buckets::Entry& entry) const {
    return mode->window(now - from_ns(entry.seniority.queued_at_ns));
  }

  /// The bands that can hold a rating within `radius` of `rating`.
  [[nodiscard]] Scope around(Rating rating, Points radius) const;

  [[nodiscard]] Scope only(buckets::Band& band) const {
    Scope one = *this;
    one.bands = {&band, 1};
    return one;
  }

  [[nodiscard]] bool is_small() const {
    return retreats == std::numeric_limits<std::int64_t>::max();
  }
  [[nodiscard]] bool has_keyed() const {
    return std::ranges::any_of(bands, &buckets::Band::has_keyed);
  }

  /// How many tickets of each size the bands hold, shelves aside.
  void count(PartyCounts& counts) const;
  /// Shelves included.
  [[nodiscard]] QueueCounts total() const;

  const Mode* mode;
  const Venue* venue;
  buckets::Pool::Notes* notes;
  std::span<buckets::Band> bands;
  Time now;
  /// How often the packer may undo a choice, for one anchor. Only the open shape needs that.
  std::int64_t retreats;
};

}  // namespace muster::matching
