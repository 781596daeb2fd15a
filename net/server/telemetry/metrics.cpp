#include "server/telemetry/metrics.hpp"

#include <cstdlib>
#include <sstream>

#include <prometheus/text_serializer.h>

#include "base/datagrams/datagram.hpp"
#include "base/datagrams/token.hpp"
#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

using Labels = std::vector<std::string_view>;

Labels phase_names() {
  Labels names;
  for (auto phase = Phase::admission; phase <= Phase::delivery;
       phase = static_cast<Phase>(static_cast<int>(phase) + 1))
    names.push_back(name_of(phase));
  return names;
}

}  // namespace

Metrics::Metrics()
    : tickets{counters("tickets", "Tickets that backends sent", "outcome",
                       Labels{"accepted", "refused", "repeated"})},
      tickets_ended{counters("tickets_ended", "Tickets that left the queue", "ending",
                             Labels{"matched", "timed_out", "cancelled", "withdrawn"})},
      matches{counter("matches", "Matches made")},
      events{counter("events", "Events made")},
      events_redelivered{
          counter("events_redelivered", "Events taken back from a member that left")},
      event_gaps{counter("event_gaps", "Times that a subscriber was told of a gap")},
      event_bytes{gauges("event_bytes", "Size of the events that are kept").Add({})},
      remembered_keys{gauges("remembered_keys", "Idempotency keys that are kept").Add({})},
      text_ids{gauges("text_ids", "Players' ids that are kept, and are not numbers").Add({})},
      tick_seconds{seconds("tick", "Time of a tick, with its events")},
      connections{gauges("connections", "Open connections").Add({})},
      connections_cut{counters("connections_cut", "Connections that the server closed", "cause",
                               Labels{"malformed", "unauthorised", "too_slow", "busy"})},
      api_connections{gauges("api_connections", "Open connections of the JSON API").Add({})},
      api_responses{counters("api_responses", "Responses of the JSON API", "status",
                             Labels{"2xx", "3xx", "4xx", "5xx"})},
      is_owner{gauges("is_owner", "1 while it serves, and 0 while it stands by or cannot store")
                   .Add({})},
      commit_seconds{seconds("commit", "Time to make a batch durable")},
      stored_bytes{counter("stored_bytes", "Bytes of batches and snapshots")},
      snapshots{counter("snapshots", "Snapshots written")},
      storage_failures{counter("storage_failures", "Times that the log could not be used")},
      storage_waits{counter("storage_waits", "Seconds in which another program locked the store")},
      wal_bytes{gauges("wal_bytes", "Size of SQLite's write-ahead log").Add({})},
      stalled_seconds{
          counter("stalled_seconds", "Time in which the server could not listen or answer")},
      clock_steps{counter("clock_steps", "Times that the server's clock was set by over a second")},
      lobby_matches{gauges("lobby_matches", "Matches in a ready check or a game").Add({})},
      instances{gauges("instances", "Game servers, starting ones too").Add({})},
      idle_instances{gauges("idle_instances", "Game servers that are ready for a match").Add({})},
      spawned_processes{gauges("spawned_processes", "Children that have not been reaped").Add({})},
      warm_claims{counter("warm_claims", "Matches that found a ready game server")},
      cold_spawns{counter("cold_spawns", "Game servers that were started for a match")},
      failed_starts{counter("failed_starts", "Game servers that were lost before anybody joined")},
      matches_without_instance{
          gauges("matches_without_instance", "Matches that wait for a game server").Add({})},
      outages{gauges("outages", "Modes and data centres that have paused themselves").Add({})},
      clock_disagreements{
          counter("clock_disagreements", "Datagrams whose time was over 30 s from the server's")},
      games_ended{counter("games_ended", "Games that ended, for any reason")},
      datagrams{
          counters("datagrams", "Datagrams of the controller", "direction", Labels{"in", "out"})},
      datagrams_refused{counters("datagrams_refused", "Datagrams that the controller dropped",
                                 "cause", drop_names)},
      instance_datagrams_refused{counters("instance_datagrams_refused",
                                          "Datagrams that game servers say they dropped", "cause",
                                          drop_names)},
      tokens_refused{counters("tokens_refused", "Join tokens that game servers say they refused",
                              "cause", token_refusal_names)},
      wait{histograms("wait_seconds", "How long matched tickets had waited"),
           {1, 2, 5, 10, 20, 30, 45, 60, 90, 120, 180, 300, 600}},
      spread{histograms("match_spread", "A match's highest rating less its lowest"),
             {10, 25, 50, 100, 150, 200, 300, 500, 1000}},
      team_gap{histograms("match_team_gap", "A match's strongest team less its weakest"),
               {1, 2, 5, 10, 25, 50, 100, 200, 500}},
      ping{histograms("match_ping_seconds", "Players' pings to their match's data centre"),
           {0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3}},
      timeouts{counters("timeouts", "Tickets that timed out")},
      game_server_failures{counters("game_server_failures", "Failed starts of game servers")},
      oldest_ticket{gauges("oldest_ticket_seconds", "The longest wait of a ticket in the queue")},
      paused{gauges("paused", "1 while a mode or a data centre makes no matches")},
      match_cap{gauges("match_cap", "The most matches in a tick that an administrator allows")},
      rules_version{gauges("rules_version", "The version of the rules in force").Add({})},
      history_bytes{gauges("history_bytes", "Size of the past matches in memory").Add({})},
      unfinished_erasures{
          gauges("unfinished_erasures", "Erased players who may still be in the store").Add({})},
      queued_tickets_{gauges("queued_tickets", "Waiting tickets")},
      queued_players_{gauges("queued_players", "Waiting players")},
      phase_seconds_{counters("tick_phase_seconds", "Time of ticks", "phase", phase_names())} {}

void Metrics::begin(Phase phase) {
  const Time now = steady_now();
  const std::chrono::duration<double> time = now - std::exchange(phase_began_, now);
  if (const Phase last = std::exchange(phase_, phase); last != Phase::done)
    phase_seconds_.at(static_cast<std::size_t>(last) - 1)->Increment(time.count());
}

void Metrics::GaugeSet::replace(const Values& values) {
  for (Gauge* gauge : std::exchange(gauges_, {})) family_.Remove(gauge);
  for (const auto& [labels, value] : values) gauges_.emplace_back(&family_.Add(labels))->Set(value);
}

Metrics::Tally::Tally(const Histograms& histograms, prometheus::Labels labels)
    : histograms_{&histograms}, labels_{std::move(labels)}, counts_(histograms.bounds.size() + 1) {}

void Metrics::Tally::publish() {
  if (std::ranges::max(counts_) == 0) return;
  histograms_->family.Add(labels_, histograms_->bounds)
      .ObserveMultiple(counts_, std::exchange(sum_, 0));
  std::ranges::fill(counts_, 0);
}

prometheus::Family<prometheus::Histogram>& Metrics::histograms(const std::string& name,
                                                               const std::string& help) {
  return prometheus::BuildHistogram().Name("muster_" + name).Help(help).Register(registry_);
}

prometheus::Histogram& Metrics::seconds(const std::string& name, const std::string& help) {
  return histograms(name + "_seconds", help)
      .Add({}, prometheus::Histogram::BucketBoundaries{0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03,
                                                       0.1, 0.3, 1, 3});
}

prometheus::Family<Metrics::Counter>& Metrics::counters(const std::string& name,
                                                        const std::string& help) {
  return prometheus::BuildCounter()
      .Name("muster_" + name + "_total")
      .Help(help)
      .Register(registry_);
}

Metrics::Counter& Metrics::counter(const std::string& name, const std::string& help) {
  return counters(name, help).Add({});
}

std::vector<Metrics::Counter*> Metrics::counters(const std::string& name, const std::string& help,
                                                 const std::string& label,
                                                 std::span<const std::string_view> values) {
  auto& family = counters(name, help);
  std::vector<Counter*> made;
  for (const std::string_view value : values)
    made.push_back(&family.Add({{label, std::string{value}}}));
  return made;
}

prometheus::Family<Metrics::Gauge>& Metrics::gauges(const std::string& name,
                                                    const std::string& help) {
  return prometheus::BuildGauge().Name("muster_" + name).Help(help).Register(registry_);
}

void Metrics::set_queues(std::span<const wire::ModeCount> counts) {
  for (Gauge* gauge : std::exchange(queue_gauges_, {})) gauge->Set(0);
  const auto set = [this](auto& family, const std::string& mode, std::uint64_t value) {
    queue_gauges_.emplace_back(&family.Add({{"mode", mode}}))->Set(static_cast<double>(value));
  };
  for (const wire::ModeCount& count : counts) {
    set(queued_tickets_, count.mode, count.tickets);
    set(queued_players_, count.mode, count.players);
  }
}

std::string Metrics::text() const {
  return prometheus::TextSerializer{}.Serialize(registry_.Collect());
}

std::vector<wire::Metric> Metrics::list() const {
  std::vector<wire::Metric> metrics;
  std::istringstream lines{text()};
  constexpr std::size_t most_metrics = 16'384;  // They then fit a frame, with the longest names.
  for (std::string line; metrics.size() < most_metrics && std::getline(lines, line);) {
    const std::size_t space = line.rfind(' ');
    const bool is_left_out = line.starts_with('#') || line.find("_bucket{datacenter=") < space;
    if (!is_left_out && space != std::string::npos)
      metrics.push_back({line.substr(0, space), std::strtod(&line[space], nullptr)});
  }
  return metrics;
}

}  // namespace muster::net
