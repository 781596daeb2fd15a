#include "server/service/queue_metrics.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "server/service/state.hpp"

namespace muster::net {
namespace {

prometheus::Labels labels_of(std::string_view mode, std::string_view datacenter) {
  return {{"mode", std::string{mode}}, {"datacenter", std::string{datacenter}}};
}

template <class Items, class Rating>
double range_of_ratings(const Items& items, Rating rating) {
  const auto [lowest, highest] = std::ranges::minmax_element(items, {}, rating);
  return std::invoke(rating, *highest) - std::invoke(rating, *lowest);
}

}  // namespace

QueueMetrics::Place& QueueMetrics::place_of(const Match& match) {
  const std::pair key{match.mode, match.datacenter};
  if (const auto place = places_.find(key); place != places_.end()) return place->second;
  const Matchmaker& names = state_.matchmaker();
  const Metrics& metrics = state_.metrics;
  const prometheus::Labels labels = labels_of(
      names.name_of(match.mode), match.datacenter ? names.name_of(*match.datacenter) : "");
  Place place{{metrics.wait, labels},
              {metrics.spread, labels},
              {metrics.team_gap, labels},
              {metrics.ping, labels}};
  return places_.emplace(key, std::move(place)).first->second;
}

// A backfill has only some of its match's tickets, so it has no spread and no gap.
void QueueMetrics::note_match(const Match& match, bool is_backfill) {
  Place& place = place_of(match);
  for (const Ticket& ticket : match.tickets) {
    place.wait.add(seconds_of(match.time - ticket.queued_at()));
    for (std::size_t player = 0; match.datacenter && player < ticket.players().size(); ++player) {
      for (const Ping& ping : ticket.player(player).pings) {
        if (ping.datacenter == match.datacenter) place.ping.add(seconds_of(ping.time));
      }
    }
  }
  if (is_backfill) return;
  place.spread.add(range_of_ratings(match.tickets, &Ticket::rating));
  place.team_gap.add(range_of_ratings(match.teams, &Team::rating));
}

void QueueMetrics::note_timeout(const Ticket& ticket) {
  const std::string mode{state_.matchmaker().name_of(ticket.mode())};
  state_.metrics.timeouts.Add({{"mode", mode}}).Increment();
}

void QueueMetrics::note_failed_start(const InstanceSpec& spec) {
  state_.metrics.game_server_failures.Add(labels_of(spec.mode, spec.datacenter)).Increment();
}

// Prometheus cannot see a counter rise from nothing.
void QueueMetrics::add_counters_for_the_rules() {
  const Rules& rules = state_.matchmaker().rules();
  if (std::exchange(rules_with_counters_, rules.version) == rules.version) return;
  for (const ModeRules& mode : rules.modes) {
    state_.metrics.timeouts.Add({{"mode", mode.name}});
    if (state_.game_servers == nullptr) continue;
    for (const std::string& datacenter :
         mode.base_ping ? rules.datacenters : std::vector<std::string>{""})
      state_.metrics.game_server_failures.Add(labels_of(mode.name, datacenter));
  }
}

void QueueMetrics::publish_pauses() {
  Metrics::GaugeSet::Values pauses;
  Metrics::GaugeSet::Values caps;
  const auto pause = [&](std::string_view mode, std::string_view datacenter, const char* cause) {
    prometheus::Labels labels = labels_of(mode, datacenter);
    labels["cause"] = cause;
    pauses[labels] = 1;
  };
  for (const wire::Restriction& each :
       restrictions_in(state_.matchmaker(), state_.restriction_notes)) {
    if (each.status != Availability::Status::open)
      pause(each.mode, each.datacenter,
            each.status == Availability::Status::paused ? "drained" : "closed");
    if (each.max_matches_per_tick)
      caps[labels_of(each.mode, each.datacenter)] = *each.max_matches_per_tick;
  }
  for (const InstanceSpec& spec : state_.hub.lobby().outages())
    pause(spec.mode, spec.datacenter, "no_game_server");
  state_.metrics.paused.replace(pauses);
  state_.metrics.match_cap.replace(caps);
}

void QueueMetrics::publish() {
  for (auto& [key, place] : places_) {
    for (Metrics::Tally* tally : {&place.wait, &place.spread, &place.team_gap, &place.ping})
      tally->publish();
  }
  if (!state_.absence) add_counters_for_the_rules();
  publish_pauses();

  Metrics::GaugeSet::Values oldest;
  for (const auto& [mode, figures] : state_.census.modes()) {
    for (const auto& [datacenter, wait] : figures.longest)
      oldest[labels_of(mode, datacenter)] = seconds_of(wait);
  }
  for (const ModeRules& mode : state_.matchmaker().rules().modes) {
    if (!state_.absence && !state_.census.modes().contains(mode.name))
      oldest[labels_of(mode.name, "")] = 0;
  }
  state_.metrics.oldest_ticket.replace(oldest);
}

}  // namespace muster::net
