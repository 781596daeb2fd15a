#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "muster/hub.hpp"
#include "server/observe/dashboard/wait_histogram.hpp"
#include "server/service/traffic_observer.hpp"

namespace muster::net {

/// The last five minutes of a server, for its dashboard. The loop's thread only.
class RecentActivity final : public TrafficObserver {
 public:
  /// In seconds. Empty if nobody was matched.
  struct Percentiles {
    std::optional<double> p50, p90, p99;
  };

  /// About a second, which ended at `time` on this machine's steady clock.
  struct Reading {
    Time time;
    std::size_t tickets = 0;
    double matches_per_second = 0;
    std::optional<Duration> slowest_tick{};
    Percentiles waits{};  ///< Over the minute before.
    LobbyCounts lobby{};
    double timeouts_per_second = 0;
    std::size_t failed_starts = 0;
  };

  /// Of one mode.
  struct Counts {
    WaitHistogram waits{};
    std::size_t timeouts = 0;
    std::size_t failed_starts = 0;
  };

  explicit RecentActivity(Time now) : second_began_{now} {}

  void on_match(const Moment& moment, const Match& match, bool is_backfill) override;
  void on_ticket_ended(const Moment& moment, const Ticket& ticket, Code cause) override;
  void on_start_failed(const InstanceSpec& spec) override;
  void note_tick(Duration time);
  /// Takes a reading, if a second has passed since the last.
  void measure(Time now, Hub& hub);

  /// Oldest first.
  [[nodiscard]] const std::deque<Reading>& readings() const { return readings_; }
  [[nodiscard]] std::optional<Duration> last_tick() const { return last_tick_; }
  /// Over the last minute, in one mode or in all.
  [[nodiscard]] Counts last_minute(std::optional<std::string_view> mode) const;
  [[nodiscard]] static Percentiles percentiles_of(const WaitHistogram& waits) {
    return {waits.percentile(0.5), waits.percentile(0.9), waits.percentile(0.99)};
  }

 private:
  using CountsByMode = std::map<std::string, Counts, std::less<>>;

  [[nodiscard]] Counts& open_counts_of(std::string_view mode);

  std::deque<Reading> readings_;
  std::deque<CountsByMode> seconds_{1};  // The last is still open.
  Time second_began_;
  std::size_t matches_ = 0;
  std::optional<Duration> slowest_tick_;
  std::optional<Duration> last_tick_;
};

}  // namespace muster::net
