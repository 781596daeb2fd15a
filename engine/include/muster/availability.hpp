#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "muster/types.hpp"

namespace muster {

/// Whether there are servers for a mode, or in a data centre.
struct Availability {
  enum class Status : std::uint8_t {
    open,
    paused,  ///< No new match is made. Tickets still come, age and time out, and backfill goes on.
    closed,  ///< Tickets that can play nowhere else are withdrawn, and so are offers. New ones are
             ///< turned away.
  };

  Status status = Status::open;
  /// Where this binds, the matches with the oldest tickets are made.
  std::optional<std::size_t> max_matches_per_tick{};

  bool operator==(const Availability&) const = default;
};

/// A mode whose game servers are failing: everywhere, or in one data centre.
struct Outage {
  ModeId mode{};
  std::optional<DatacenterId> datacenter{};
};

}  // namespace muster
