#include "muster/lobby.hpp"

#include <stdexcept>

#include "lobby/machine.hpp"

namespace muster {
namespace {

std::optional<HeldMatch> held_match_of(const lobby::Game* game) {
  if (game == nullptr) return std::nullopt;
  HeldMatch match{game->id, game->spec.mode, game->instance};
  for (const lobby::Seat& seat : game->seats) {
    if (seat.is_held())
      match.seats.push_back({seat.player, seat.team, seat.role,
                             static_cast<HeldMatch::Presence>(seat.state), seat.is_played_by_bot});
  }
  return match;
}

}  // namespace

Lobby::Lobby(Rules rules, const LobbyHost& host) {
  if (const auto error = validate(rules)) throw std::invalid_argument{error->message};
  machine_ = std::make_unique<lobby::Machine>(std::move(rules), host);
}

Lobby::~Lobby() = default;

Verdict Lobby::take(Time now, const Match& match, std::string_view mode,
                    std::string_view datacenter) {
  return machine_->run(now, [&] { return machine_->games.take(match, mode, datacenter); });
}

void Lobby::take(Time now, const BackfillFound& newcomers) {
  machine_->run(now, [&] { machine_->games.take(newcomers); });
}

void Lobby::offer_ended(Time now, MatchId match) {
  machine_->run(now, [&] { machine_->games.offer_ended(match); });
}

Verdict Lobby::objection_to(Time now, std::span<const PlayerId> players) const {
  Duration left{};
  for (const PlayerId player : players) {
    if (machine_->games.holds(player)) return Refusal{Code::in_match, "a player is in a match"};
    left = std::max(left, machine_->cooldowns.left(now, player));
  }
  if (left == Duration{}) return std::nullopt;
  return Refusal{Code::cooldown, "a player is on cooldown", left};
}

Verdict Lobby::accept(Time now, PlayerId player, MatchId match) {
  return machine_->run(now, [&] { return machine_->games.answer(player, match, true); });
}

Verdict Lobby::decline(Time now, PlayerId player, MatchId match) {
  return machine_->run(now, [&] { return machine_->games.answer(player, match, false); });
}

Verdict Lobby::leave(Time now, PlayerId player) {
  return machine_->run(now, [&] { return machine_->games.leave(player); });
}

void Lobby::receive(Time now, const InstanceReport& report) {
  if (report.kind > InstanceReport::Kind::stopped) return;
  machine_->run(now, [&] {
    if (const auto news = machine_->fleet.receive(report)) machine_->games.hear(*news, report);
  });
}

Verdict Lobby::assign_instance(Time now, MatchId match, const std::optional<Endpoint>& endpoint) {
  return machine_->run(now, [&] { return machine_->games.assign_instance(match, endpoint); });
}

Verdict Lobby::report(Time now, MatchId match, PlayerId player, InstanceReport::Kind kind) {
  return machine_->run(now, [&] { return machine_->games.report(match, player, kind); });
}

Verdict Lobby::end_game(Time now, MatchId match, EndReason reason, const GameResult& result) {
  return machine_->run(now, [&] { return machine_->games.end(match, reason, result); });
}

Verdict Lobby::abort(Time now, MatchId match, Code cause) {
  return machine_->run(now, [&] { return machine_->games.call_off(match, cause); });
}

void Lobby::penalise(Time now, PlayerId player, Offence offence) {
  machine_->run(now,
                [&] { machine_->cooldowns.penalise(player, std::min(offence, Offence::by_host)); });
}

void Lobby::set_cooldown(Time now, PlayerId player, Duration cooldown) {
  machine_->run(now, [&] { machine_->cooldowns.set(player, cooldown, Offence::by_host); });
}

void Lobby::set_penalties(Time now, bool enabled) {
  machine_->run(now, [&] {
    machine_->context.progress.has_penalties = enabled;
    if (!enabled) machine_->cooldowns.lift_all();
  });
}

std::optional<RulesError> Lobby::replace_rules(Time now, Rules rules) {
  if (auto error = validate(rules)) return error;
  machine_->run(now, [&] {
    machine_->context.progress.has_penalties = rules.penalties.enabled;
    machine_->context.rules = std::move(rules);
    machine_->outages.review();
    machine_->fleet.trim();
  });
  return std::nullopt;
}

// First, or the deadlines that have come would be dealt with.
void Lobby::extend_deadlines(Time now, Duration grace) {
  machine_->context.clock.advance(now);
  const Time until = machine_->context.now() + std::clamp<Duration>(grace, {}, limits::duration);
  machine_->fleet.extend_deadlines(until);
  machine_->games.extend_deadlines(until);
  machine_->run(now, [] {});
}

void Lobby::tick(Time now) {
  machine_->run(now, [this] { machine_->fleet.refill(); });
}

std::optional<Time> Lobby::next_due() const {
  if (machine_->fleet.needs_refill()) return machine_->context.now();
  Time due = Time::max();
  machine_->for_each_ledger(
      [&](const auto& ledger) { due = std::min(due, ledger.next_deadline()); });
  if (due == Time::max()) return std::nullopt;
  return due;
}

Whereabouts Lobby::locate(Time now, PlayerId player) const {
  Whereabouts whereabouts{.cooldown_left = machine_->cooldowns.left(now, player)};
  if (whereabouts.cooldown_left > Duration{}) whereabouts.place = Whereabouts::Place::cooldown;
  machine_->games.locate(now, player, whereabouts);
  return whereabouts;
}

std::optional<HeldMatch> Lobby::find(MatchId match) const {
  return held_match_of(machine_->games.ledger.find(match));
}

std::optional<HeldMatch> Lobby::match_after(MatchId match) const {
  return held_match_of(machine_->games.ledger.after(match));
}

bool Lobby::holds(InstanceId instance) const {
  const lobby::Instance* const known = machine_->fleet.ledger.find(instance);
  return known != nullptr && known->state != lobby::Instance::State::retired;
}

LobbyCounts Lobby::counts() const {
  const lobby::Machine& machine = *machine_;
  return {.matches = machine.games.ledger.size(),
          .players = machine.games.held(),
          .instances = machine.fleet.live(),
          .idle_instances = machine.fleet.idle(),
          .cooldowns = machine.cooldowns.ledger.size(),
          .warm_claims = machine.context.progress.warm_claims,
          .cold_spawns = machine.context.progress.cold_spawns,
          .failed_starts = machine.context.progress.failed_starts,
          .matches_without_instance = machine.games.waiting()};
}

std::vector<InstanceSpec> Lobby::outages() const {
  return machine_->outages.paused();
}

}  // namespace muster
