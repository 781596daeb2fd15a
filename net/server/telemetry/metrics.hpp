#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "muster/options.hpp"
#include "muster/wire/questions.hpp"

namespace muster::net {

/// All that docs/monitoring.md lists. Any thread.
class Metrics {
  prometheus::Registry registry_;  // First, as the others live in it.

 public:
  using Counter = prometheus::Counter;
  using Gauge = prometheus::Gauge;

  /// A counter for each value of a label, found by the enum that lists them.
  template <class Label>
  struct By {
    void add(Label label, std::size_t count = 1) const {
      counters.at(static_cast<std::size_t>(label))->Increment(static_cast<double>(count));
    }
    std::vector<Counter*> counters;
  };

  /// Gauges whose labels come and go. One thread at a time.
  class GaugeSet {
   public:
    using Values = std::map<prometheus::Labels, double>;

    explicit GaugeSet(prometheus::Family<Gauge>& family) : family_{family} {}
    void replace(const Values& values);

   private:
    prometheus::Family<Gauge>& family_;
    std::vector<Gauge*> gauges_;
  };

  struct Histograms {
    prometheus::Family<prometheus::Histogram>& family;
    const std::vector<double> bounds;
  };

  /// Gathers values for a histogram, whose own lock is too slow for each ticket. One thread.
  class Tally {
   public:
    Tally(const Histograms& histograms, prometheus::Labels labels);
    void add(double value) {
      const std::vector<double>& bounds = histograms_->bounds;
      ++counts_[static_cast<std::size_t>(std::ranges::lower_bound(bounds, value) - bounds.begin())];
      sum_ += value;
    }
    void publish();

   private:
    const Histograms* histograms_;
    prometheus::Labels labels_;
    std::vector<double> counts_;
    double sum_ = 0;
  };

  enum class Outcome : std::uint8_t { accepted, refused, repeated };
  enum class Ending : std::uint8_t { matched, timed_out, cancelled, withdrawn };
  enum class Cut : std::uint8_t { malformed, unauthorised, too_slow, busy };
  enum class Direction : std::uint8_t { in, out };

  Metrics();

  /// A mode that is no longer among them stays at 0. One thread at a time.
  void set_queues(std::span<const wire::ModeCount> counts);
  /// Times the phases of ticks. Their thread only.
  void begin(Phase phase);
  /// In Prometheus's text format.
  [[nodiscard]] std::string text() const;
  /// Without the buckets of the histograms by mode, which can be too many for a frame.
  [[nodiscard]] std::vector<wire::Metric> list() const;

  const By<Outcome> tickets;
  const By<Ending> tickets_ended;
  Counter& matches;
  Counter& events;
  Counter& events_redelivered;
  Counter& event_gaps;
  Gauge& event_bytes;
  Gauge& remembered_keys;
  Gauge& text_ids;
  prometheus::Histogram& tick_seconds;
  Gauge& connections;
  const By<Cut> connections_cut;
  Gauge& api_connections;
  const By<std::size_t> api_responses;  ///< By the first digit of their status, less 2.

  Gauge& is_owner;
  prometheus::Histogram& commit_seconds;
  Counter& stored_bytes;
  Counter& snapshots;
  Counter& storage_failures;
  Counter& storage_waits;
  Gauge& wal_bytes;
  Counter& stalled_seconds;
  Counter& clock_steps;

  Gauge& lobby_matches;
  Gauge& instances;
  Gauge& idle_instances;
  Gauge& spawned_processes;
  Counter& warm_claims;
  Counter& cold_spawns;
  Counter& failed_starts;
  Gauge& matches_without_instance;
  Gauge& outages;
  Counter& clock_disagreements;
  Counter& games_ended;
  const By<Direction> datagrams;
  // By position in `drop_names` and `token_refusal_names`.
  const By<std::size_t> datagrams_refused;
  const By<std::size_t> instance_datagrams_refused;
  const By<std::size_t> tokens_refused;

  const Histograms wait;
  const Histograms spread;
  const Histograms team_gap;
  const Histograms ping;
  prometheus::Family<Counter>& timeouts;
  prometheus::Family<Counter>& game_server_failures;
  GaugeSet oldest_ticket;
  GaugeSet paused;
  GaugeSet match_cap;
  Gauge& rules_version;
  Gauge& history_bytes;
  Gauge& unfinished_erasures;

 private:
  [[nodiscard]] prometheus::Histogram& seconds(const std::string& name, const std::string& help);
  [[nodiscard]] prometheus::Family<prometheus::Histogram>& histograms(const std::string& name,
                                                                      const std::string& help);
  [[nodiscard]] prometheus::Family<Counter>& counters(const std::string& name,
                                                      const std::string& help);
  [[nodiscard]] Counter& counter(const std::string& name, const std::string& help);
  [[nodiscard]] std::vector<Counter*> counters(const std::string& name, const std::string& help,
                                               const std::string& label,
                                               std::span<const std::string_view> values);
  [[nodiscard]] prometheus::Family<Gauge>& gauges(const std::string& name, const std::string& help);

  prometheus::Family<Gauge>& queued_tickets_;
  prometheus::Family<Gauge>& queued_players_;
  std::vector<Gauge*> queue_gauges_;
  const std::vector<Counter*> phase_seconds_;
  Phase phase_ = Phase::done;
  Time phase_began_;
};

}  // namespace muster::net
