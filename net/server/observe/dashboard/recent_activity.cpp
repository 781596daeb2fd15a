#include "server/observe/dashboard/recent_activity.hpp"

#include <algorithm>
#include <utility>

#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_readings = 300;
constexpr std::size_t seconds_of_waits = 60;

}  // namespace

void RecentActivity::on_match(const Moment& moment, const Match& match, bool is_backfill) {
  const std::string_view mode = moment.names.name_of(match.mode);
  WaitsByMode& open = waits_.back();
  auto waits = open.find(mode);
  if (waits == open.end()) waits = open.try_emplace(std::string{mode}).first;
  for (const Ticket& ticket : match.tickets) waits->second.add(match.time - ticket.queued_at());
  if (!is_backfill) ++matches_;
}

void RecentActivity::note_tick(Duration time) {
  last_tick_ = time;
  slowest_tick_ = std::max(slowest_tick_.value_or(time), time);
}

void RecentActivity::measure(Time now, Hub& hub) {
  const std::chrono::duration<double> passed = now - second_began_;
  if (passed.count() < 1) return;
  second_began_ = now;
  readings_.push_back({now, hub.matchmaker().counts().tickets,
                       static_cast<double>(std::exchange(matches_, 0)) / passed.count(),
                       std::exchange(slowest_tick_, std::nullopt), waits(std::nullopt),
                       hub.lobby().counts()});
  if (readings_.size() > most_readings) readings_.pop_front();
  waits_.emplace_back();
  if (waits_.size() > seconds_of_waits) waits_.pop_front();
}

RecentActivity::Percentiles RecentActivity::waits(std::optional<std::string_view> mode) const {
  WaitHistogram all;
  for (const WaitsByMode& second : waits_) {
    const auto [first, end] =
        mode ? second.equal_range(*mode) : std::pair{second.begin(), second.end()};
    std::for_each(first, end, [&all](const auto& each) { all.add(each.second); });
  }
  return {all.percentile(0.5), all.percentile(0.9), all.percentile(0.99)};
}

}  // namespace muster::net
