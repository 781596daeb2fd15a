#include "server/observe/dashboard/recent_activity.hpp"

#include <algorithm>
#include <utility>

#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_readings = 300;
constexpr std::size_t seconds_of_waits = 60;

}  // namespace

RecentActivity::Counts& RecentActivity::open_counts_of(std::string_view mode) {
  const auto counts = seconds_.back().find(mode);
  return counts != seconds_.back().end() ? counts->second : seconds_.back()[std::string{mode}];
}

void RecentActivity::on_match(const Moment& moment, const Match& match, bool is_backfill) {
  WaitHistogram& waits = open_counts_of(moment.names.name_of(match.mode)).waits;
  for (const Ticket& ticket : match.tickets) waits.add(match.time - ticket.queued_at());
  if (!is_backfill) ++matches_;
}

void RecentActivity::on_ticket_ended(const Moment& moment, const Ticket& ticket, Code cause) {
  if (cause == Code::match_timeout) ++open_counts_of(moment.names.name_of(ticket.mode())).timeouts;
}

void RecentActivity::on_start_failed(const InstanceSpec& spec) {
  ++open_counts_of(spec.mode).failed_starts;
}

void RecentActivity::note_tick(Duration time) {
  last_tick_ = time;
  slowest_tick_ = std::max(slowest_tick_.value_or(time), time);
}

void RecentActivity::measure(Time now, Hub& hub) {
  const std::chrono::duration<double> passed = now - second_began_;
  if (passed.count() < 1) return;
  second_began_ = now;
  Reading& reading = readings_.emplace_back(
      Reading{now, hub.matchmaker().counts().tickets,
              static_cast<double>(std::exchange(matches_, 0)) / passed.count(),
              std::exchange(slowest_tick_, std::nullopt),
              percentiles_of(last_minute(std::nullopt).waits), hub.lobby().counts()});
  for (const auto& [mode, counts] : seconds_.back()) {
    reading.timeouts_per_second += static_cast<double>(counts.timeouts) / passed.count();
    reading.failed_starts += counts.failed_starts;
  }
  if (readings_.size() > most_readings) readings_.pop_front();
  seconds_.emplace_back();
  if (seconds_.size() > seconds_of_waits) seconds_.pop_front();
}

RecentActivity::Counts RecentActivity::last_minute(std::optional<std::string_view> mode) const {
  Counts all;
  for (const CountsByMode& second : seconds_) {
    const auto [first, end] =
        mode ? second.equal_range(*mode) : std::pair{second.begin(), second.end()};
    for (auto each = first; each != end; ++each) {
      const Counts& counts = each->second;
      all.waits.add(counts.waits);
      all.timeouts += counts.timeouts;
      all.failed_starts += counts.failed_starts;
    }
  }
  return all;
}

}  // namespace muster::net
