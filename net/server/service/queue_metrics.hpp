#pragma once

#include <optional>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "muster/hub.hpp"
#include "server/telemetry/metrics.hpp"

namespace muster::net {

struct State;

/// The metrics that are labelled with a mode and a data centre.
class QueueMetrics {
 public:
  explicit QueueMetrics(State& state) : state_{state} {}

  void note_match(const Match& match, bool is_backfill);
  void note_timeout(const Ticket& ticket);
  void note_failed_start(const InstanceSpec& spec);
  /// Brings them up to date. Call it before they are read.
  void publish();

 private:
  struct Place {
    Metrics::Tally wait;
    Metrics::Tally spread;
    Metrics::Tally team_gap;
    Metrics::Tally ping;
  };

  [[nodiscard]] Place& place_of(const Match& match);
  void add_counters_for_the_rules();
  void publish_pauses();

  State& state_;
  absl::flat_hash_map<std::pair<ModeId, std::optional<DatacenterId>>, Place> places_;
  std::uint64_t rules_with_counters_ = 0;
};

}  // namespace muster::net
