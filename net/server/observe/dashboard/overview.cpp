#include "server/observe/dashboard/overview.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "server/observe/pages/page.hpp"

namespace muster::net {
namespace {

using Json = nlohmann::json;

constexpr double finest_step = 50;
constexpr double most_bars = 60;

Json rounded(std::optional<double> number) {
  return number ? Json(std::round(*number * 1000) / 1000) : Json{};
}

Json in_ms(std::optional<Duration> time) {
  return time ? rounded(std::chrono::duration<double, std::milli>{*time}.count()) : Json{};
}

Json with_waits(Json object, const RecentActivity::Percentiles& waits) {
  object.update(
      {{"p50", rounded(waits.p50)}, {"p90", rounded(waits.p90)}, {"p99", rounded(waits.p99)}});
  return object;
}

/// The bars of the chart: of one width, and with none left out between the first and the last.
struct Bars {
  explicit Bars(const std::vector<RatingCount>& counts) {
    if (counts.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(counts, {}, &RatingCount::rating);
    while ((highest.rating - lowest.rating) / width > most_bars) width *= 2;
    first = std::floor(lowest.rating / width) * width;
    for (std::size_t bar = 0; bar <= of(highest.rating); ++bar)
      ratings.push_back(first + static_cast<double>(bar) * width);
  }

  [[nodiscard]] std::size_t of(double rating) const {
    return static_cast<std::size_t>((rating - first) / width);
  }

  double first = 0;
  double width = finest_step;
  std::vector<double> ratings;
};

void add_modes(const Matchmaker& matchmaker, const RecentActivity& activity, Json& overview) {
  const std::vector<RatingCount> counts = matchmaker.counts_by_rating(finest_step);
  const Bars bars{counts};
  overview["ratings"] = bars.ratings;
  for (const ModeRules& rules : matchmaker.rules().modes) {
    const ModeId mode = matchmaker.find_mode(rules.name).value();
    std::vector<std::size_t> by_rating(bars.ratings.size());
    for (const RatingCount& count : std::ranges::equal_range(counts, mode, {}, &RatingCount::mode))
      by_rating[bars.of(count.rating)] += count.tickets;
    const QueueCounts waiting = matchmaker.counts(mode);
    overview["modes"].push_back(with_waits({{"name", rules.name},
                                            {"tickets", waiting.tickets},
                                            {"players", waiting.players},
                                            {"by_rating", by_rating}},
                                           activity.waits(rules.name)));
  }
}

Json describe(const RecentActivity::Reading& reading, Time now) {
  return with_waits({{"age", rounded(seconds_of(now - reading.time))},
                     {"tickets", reading.tickets},
                     {"matches_per_second", rounded(reading.matches_per_second)},
                     {"tick_ms", in_ms(reading.slowest_tick)},
                     {"instances", reading.lobby.instances},
                     {"idle_instances", reading.lobby.idle_instances}},
                    reading.waits);
}

int size_of(const WarmPoolRules& pool) {
  int size = 0;
  for (const auto& kept : pool.keep) size += pool.enabled ? kept.size : 0;
  return size;
}

}  // namespace

std::string overview_of(State& state, const RecentActivity& activity, Time now) {
  const Matchmaker& matchmaker = state.matchmaker();
  const LobbyCounts lobby = state.hub.lobby().counts();
  Json overview{{"shard", state.settings.storage.shard},
                {"rules_version", matchmaker.rules().version},
                {"is_draining", state.is_draining},
                {"tickets", matchmaker.counts().tickets},
                {"players", matchmaker.counts().players},
                {"tick_ms", in_ms(activity.last_tick())},
                {"runs_games", state.settings.runs_games()},
                {"instances", lobby.instances},
                {"idle_instances", lobby.idle_instances},
                {"warm_pool", size_of(matchmaker.rules().warm_pool)},
                {"ratings", Json::array()},
                {"modes", Json::array()},
                {"readings", Json::array()}};
  if (state.absence) {
    overview["absence"] = "Not serving: " + state.absence->message;
  } else {
    add_modes(matchmaker, activity, overview);
  }
  for (const RecentActivity::Reading& reading : activity.readings())
    overview["readings"].push_back(describe(reading, now));
  return pages::to_text(overview);
}

}  // namespace muster::net
