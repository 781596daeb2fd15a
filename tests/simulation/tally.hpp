#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace muster::simulation {

/// What has happened in all seeds, so that a run in which little did cannot pass.
struct Tally {
  /// Faults, what clients see, and lines of the log.
  static constexpr auto names = std::to_array<std::string_view>(
      {"sigterm",      "sigkill",       "sigstop",           "hung_loop",
       "clock_step",   "lossy_network", "reset_connections", "nats_down",
       "nats_flaky",   "failing_fleet", "crashed_game",      "tickets",
       "games",        "backfills",     "timeouts",          "penalties",
       "owner",        "stalled",       "loop_stalled",      "clocks_disagree",
       "outage_began", "outage_ended",  "storage_failed",    "snapshot_failed"});

  /// Does nothing for another name.
  void add(std::string_view name) {
    for (std::size_t at = 0; at < names.size(); ++at) counts.at(at) += names.at(at) == name ? 1 : 0;
  }

  std::array<std::atomic<std::uint64_t>, names.size()> counts{};
};

}  // namespace muster::simulation
