#include "server/observe/dashboard/overview.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "client/player_text.hpp"
#include "server/observe/pages/page.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

using Json = nlohmann::json;

constexpr double finest_step = 50;
constexpr double most_bars = 60;
constexpr double least_reach = 1500;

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
/// Those two also take in the few ratings that lie far from all others.
class Bars {
 public:
  explicit Bars(std::vector<RatingCount> counts) {
    if (counts.empty()) return;
    std::ranges::sort(counts, {}, &RatingCount::rating);
    const double low = rating_at(0.25, counts);
    const double high = rating_at(0.75, counts);
    const double reach = std::max(4 * (high - low), least_reach);
    const auto is_near = [&](double rating) {
      return rating >= low - reach && rating <= high + reach;
    };
    const double lowest = std::ranges::find_if(counts, is_near, &RatingCount::rating)->rating;
    const double highest =
        std::ranges::find_if(counts.rbegin(), counts.rend(), is_near, &RatingCount::rating)->rating;
    while ((highest - lowest) / width_ > most_bars) width_ *= 2;
    const bool has_lower = counts.front().rating < lowest;
    first_ = (std::floor(lowest / width_) - (has_lower ? 1 : 0)) * width_;
    if (has_lower) labels.emplace_back("lower");
    while (start_of(labels.size()) <= highest) labels.push_back(start_of(labels.size()));
    if (counts.back().rating >= start_of(labels.size())) labels.emplace_back("higher");
  }

  [[nodiscard]] std::size_t of(double rating) const {
    const auto last = static_cast<double>(labels.size() - 1);
    return static_cast<std::size_t>(std::clamp((rating - first_) / width_, 0.0, last));
  }

  Json labels = Json::array();

 private:
  /// That share of the tickets is rated no higher.
  static double rating_at(double share, const std::vector<RatingCount>& counts) {
    double left = 0;
    for (const RatingCount& count : counts) left += share * static_cast<double>(count.tickets);
    // With two or three tickets, the highest is the one to doubt.
    left = std::max(std::floor(left), 1.0);
    return std::ranges::find_if(counts,
                                [&left](const RatingCount& count) {
                                  return (left -= static_cast<double>(count.tickets)) <= 0;
                                })
        ->rating;
  }
  [[nodiscard]] double start_of(std::size_t bar) const {
    return first_ + static_cast<double>(bar) * width_;
  }

  double first_ = 0;
  double width_ = finest_step;
};

std::string state_of(const std::string& mode, const wire::Status& status) {
  const auto own = std::ranges::find(status.restrictions, mode, &wire::Restriction::mode);
  const bool is_restricted = own != status.restrictions.end();
  if (is_restricted && own->status != Availability::Status::open)
    return own->status == Availability::Status::paused ? "drained" : "closed";
  if (std::ranges::count(status.outages, mode, &wire::Outage::mode) > 0) return "no game server";
  return is_restricted ? "capped" : "open";
}

void add_modes(State& state, const wire::Status& status, const RecentActivity& activity,
               Json& overview) {
  const Matchmaker& matchmaker = state.matchmaker();
  const std::vector<RatingCount> counts = matchmaker.counts_by_rating(finest_step);
  const Bars bars{counts};
  overview["ratings"] = bars.labels;
  for (const auto& [name, tickets, players] : status.modes) {
    const ModeId mode = matchmaker.find_mode(name).value();
    std::vector<std::size_t> by_rating(bars.labels.size());
    for (const RatingCount& count : std::ranges::equal_range(counts, mode, {}, &RatingCount::mode))
      by_rating[bars.of(count.rating)] += count.tickets;
    const auto counted = state.census.modes().find(name);
    const WaitCensus::Mode waiting =
        counted == state.census.modes().end() ? WaitCensus::Mode{} : counted->second;
    std::optional<double> oldest;
    for (const auto& [datacenter, wait] : waiting.longest)
      oldest = std::max(oldest.value_or(0), seconds_of(wait));
    const RecentActivity::Counts minute = activity.last_minute(name);
    overview["modes"].push_back(with_waits({{"name", name},
                                            {"state", state_of(name, status)},
                                            {"tickets", tickets},
                                            {"players", players},
                                            {"by_rating", by_rating},
                                            {"by_wait", waiting.by_wait},
                                            {"oldest", rounded(oldest)},
                                            {"timeouts", minute.timeouts},
                                            {"failed_starts", minute.failed_starts}},
                                           RecentActivity::percentiles_of(minute.waits)));
  }
}

Json warnings_of(State& state, const wire::Status& status) {
  Json warnings = Json::array();
  for (const wire::Outage& outage : status.outages) warnings.push_back(in_words(outage));
  for (const wire::Restriction& restriction : status.restrictions) {
    if (!state.is_draining) warnings.push_back(in_words(restriction, state.wall_us));
  }
  if (status.are_penalties_off) warnings.push_back("Penalties are switched off.");
  return warnings;
}

Json describe(const RecentActivity::Reading& reading, Time now) {
  return with_waits({{"age", rounded(seconds_of(now - reading.time))},
                     {"tickets", reading.tickets},
                     {"matches_per_second", rounded(reading.matches_per_second)},
                     {"timeouts_per_second", rounded(reading.timeouts_per_second)},
                     {"failed_starts", reading.failed_starts},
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
  Json overview{{"shard", state.settings.storage.shard},
                {"runs_games", state.settings.runs_games()},
                {"wait_ranges", WaitCensus::range_ends_s},
                {"warnings", Json::array()},
                {"ratings", Json::array()},
                {"modes", Json::array()},
                {"readings", Json::array()}};
  if (state.absence) {
    overview["absence"] = "Not serving: " + state.absence->message;
    return pages::to_text(overview);
  }
  const wire::Status status = status_without_metrics(state);
  const LobbyCounts lobby = state.hub.lobby().counts();
  overview.update({{"rules_version", status.rules_version},
                   {"is_draining", status.is_draining},
                   {"tickets", status.queued},
                   {"players", status.queued_players},
                   {"tick_ms", in_ms(activity.last_tick())},
                   {"instances", lobby.instances},
                   {"idle_instances", lobby.idle_instances},
                   {"matches_without_instance", lobby.matches_without_instance},
                   {"warm_pool", size_of(state.matchmaker().rules().warm_pool)},
                   {"warnings", warnings_of(state, status)}});
  add_modes(state, status, activity, overview);
  for (const RecentActivity::Reading& reading : activity.readings())
    overview["readings"].push_back(describe(reading, now));
  return pages::to_text(overview);
}

}  // namespace muster::net
