#include "server/service/state.hpp"

#include <utility>

#include "base/crypto.hpp"
#include "base/numbers.hpp"
#include "base/platform/random.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {
namespace {

/// New rules then hold the loop up for about 50 ms at a time.
constexpr std::size_t tickets_per_step = 16'384;

/// `Rules::defaults`, as a rules file.
constexpr std::string_view text_of_default_rules = R"([defaults]
same = ["region", "input"]

[modes.1v1]

[modes.2v2]
team_size = 2

[modes.3v3]
team_size = 3

[modes.5v5]
team_size = 5

[modes.FFA4]
team_count = 4

[modes.3T2]
team_size = 2
team_count = 3
)";

/// A hub that runs no games can at most try to fill a warm pool.
class NoGameServers final : public Spawner, public TokenSigner {
  bool spawn(InstanceId /*instance*/, const InstanceSpec& /*spec*/) override { return false; }
  void reclaim(InstanceId /*instance*/) override {}
  std::string sign(const TokenClaims& /*claims*/) override { return {}; }
};

HubHost host_of(State& state) {
  static NoGameServers none;
  if (state.game_servers == nullptr) return {none, none, state.profiles, state.publisher, false};
  return {*state.game_servers, *state.game_servers, state.profiles, state.publisher};
}

Options options_of(const State& state) {
  return {.threads = state.settings.threads,
          .submitting_threads = 1,
          .max_tickets = state.settings.limits.tickets,
          .hash_seed = random_value<std::uint64_t>(),
          .first_match = MatchId{state.epochs.first},
          .on_phase = [&metrics = state.metrics](Phase phase) { metrics.begin(phase); },
          .tickets_per_step = tickets_per_step};
}

void raise_to(Metrics::Counter& counter, std::uint64_t total) {
  counter.Increment(static_cast<double>(total) - counter.Value());
}

}  // namespace

State::State(const Rules& rules, const Host& host, Time start, std::uint64_t start_us)
    : settings{host.settings},
      log{host.log},
      metrics{host.metrics},
      game_servers{host.game_servers},
      observers{host.observers},
      epochs{start_us, start_us},
      key_of_spawned{random_value<std::array<char, mac_bytes>>().data(), mac_bytes},
      now{start},
      wall_us{start_us},
      hub{rules, host_of(*this), options_of(*this)},
      history{*this, host.archive} {}

bool State::tick(std::size_t most_tickets) {
  publisher.begin_tick();
  return hub.tick_some(now, most_tickets);
}

void State::maintain() {
  hub.admit(now);
  if (now >= keys.turns_at()) {
    keys.turn(now + settings.limits.key_time);
    if (recorder != nullptr) recorder->note_keys_turned();
  }
  events.drop_expired(now);
  if (events.bytes() > settings.limits.event_bytes)
    events.shrink(settings.limits.event_bytes, subscriptions.oldest_needed(),
                  now - settings.limits.stall_time);
  player_ids.sweep();
  erasures.advance();
  history.shrink();
  census.advance(now, matchmaker());
  watches.deliver();
}

void State::measure() {
  const auto set = [](Metrics::Gauge& gauge, std::size_t value) {
    gauge.Set(static_cast<double>(value));
  };
  metrics.set_queues(absence ? std::vector<wire::ModeCount>{} : mode_counts(matchmaker()));
  metrics.events.Increment(static_cast<double>(std::exchange(publisher.events, 0)));
  metrics.matches.Increment(static_cast<double>(std::exchange(publisher.matches, 0)));
  metrics.tickets_ended.add(Metrics::Ending::matched, std::exchange(publisher.matched_tickets, 0));
  set(metrics.event_bytes, events.bytes());
  set(metrics.remembered_keys, keys.size());
  set(metrics.text_ids, player_ids.size());
  const LobbyCounts lobby = hub.lobby().counts();
  set(metrics.lobby_matches, lobby.matches);
  set(metrics.instances, lobby.instances);
  set(metrics.idle_instances, lobby.idle_instances);
  raise_to(metrics.warm_claims, lobby.warm_claims);
  raise_to(metrics.cold_spawns, lobby.cold_spawns);
  raise_to(metrics.failed_starts, lobby.failed_starts);
  set(metrics.matches_without_instance, lobby.matches_without_instance);
  set(metrics.outages, hub.lobby().outages().size());
  set(metrics.rules_version, absence ? 0 : matchmaker().rules().version);
  set(metrics.history_bytes, history.bytes());
  set(metrics.unfinished_erasures, erasures.unfinished());
  queue_metrics.publish();
}

std::optional<RulesError> State::replace_rules(Rules rules, const std::string& text,
                                               Source source) {
  rules.version = matchmaker().rules().version + 1;
  if (auto error = hub.replace_rules(now, rules)) return error;
  retire_rules_text(rules.version - 1);
  rules_text = text;
  if (source == Source::file) file_text = text;
  if (recorder != nullptr) recorder->note_rules(rules);
  hub.admit(now);
  watches.touch(wire::Watch::Of::queues);
  log.info("rules_replaced", {{"version", rules.version}});
  return std::nullopt;
}

void State::retire_rules_text(std::uint64_t version) {
  constexpr std::size_t most_versions = 256;
  constexpr std::size_t most_bytes = std::size_t{8} << 20U;
  past_rules[version] = rules_text;
  std::size_t bytes = 0;
  for (const auto& [number, text] : past_rules) bytes += text.size();
  while (past_rules.size() > most_versions || bytes > most_bytes)
    bytes -= past_rules.extract(past_rules.begin()).mapped().size();
}

std::optional<std::string_view> State::rules_of_version(std::uint64_t version) {
  const auto past = past_rules.find(version);
  const bool is_in_force = version == matchmaker().rules().version;
  if (!is_in_force && past == past_rules.end()) return std::nullopt;
  const std::string_view text = is_in_force ? rules_text : past->second;
  return text.empty() ? text_of_default_rules : text;
}

void State::begin_draining() {
  is_draining = true;
  for (const ModeRules& mode : matchmaker().rules().modes)
    matchmaker().set_availability(*matchmaker().find_mode(mode.name),
                                  {Availability::Status::closed});
  for (auto match = hub.lobby().match_after({}); match;
       match = hub.lobby().match_after(match->id)) {
    if (!hub.lobby().abort(now, match->id, Code::shutting_down)) continue;
    const bool is_spawned = match->instance && (number_of(*match->instance) & self_started) == 0 &&
                            !game_servers->allocates();
    if (is_spawned) std::ignore = hub.lobby().end_game(now, match->id, EndReason::aborted);
  }
  hub.admit(now);
}

const RatingRules* State::rating_rules_for(std::string_view key) {
  std::optional<ModeId> mode = matchmaker().find_mode(key);
  if (!mode) mode = matchmaker().find_mode(key.substr(0, key.rfind('|')));
  return mode ? &matchmaker().rules(*mode).ratings : nullptr;
}

std::optional<wire::Outcome> State::objection_to_tickets() const {
  constexpr std::chrono::seconds retry_after{1};
  if (is_draining) return failure(Code::shutting_down, "the server is shutting down", retry_after);
  // Between two rounds of maintenance, a log that is merely full is a little over its limit.
  if (events.bytes() > settings.limits.event_bytes + settings.limits.event_bytes / 4 &&
      subscriptions.oldest_needed() < events.end())
    return failure(Code::busy, "subscribers are behind with their events", retry_after);
  return std::nullopt;
}

}  // namespace muster::net
