#include "lobby/cooldowns.hpp"

#include <array>
#include <cmath>

namespace muster::lobby {

void Cooldowns::penalise(PlayerId player, Offence offence) {
  const PenaltyRules& rules = context_.rules.penalties;
  // In the order of `Offence`.
  const std::array applies{rules.declined,   rules.no_answer, rules.left_party,
                           rules.left_match, rules.left_game, true};
  if (!context_.progress.has_penalties || !applies.at(static_cast<std::size_t>(offence))) return;
  set(player, std::max(count_offence(player), left(context_.now(), player)), offence);
}

// Offences stop counting at the longest cooldown, so that forgiveness is never out of reach.
Duration Cooldowns::count_offence(PlayerId player) {
  const PenaltyRules& rules = context_.rules.penalties;
  if (rules.cooldown_growth == 1 || rules.cooldown >= rules.max_cooldown) return rules.cooldown;
  const OffenceHistory* const past = offences.find(player);
  const Duration unforgiven = past == nullptr ? Duration{} : past->forgiven_at - context_.now();
  const auto earlier = (unforgiven + rules.forgive_time - Duration{1}) / rules.forgive_time;
  const auto grown = rules.cooldown * std::pow(rules.cooldown_growth, static_cast<double>(earlier));
  const bool is_longest = grown >= rules.max_cooldown;
  const bool was_longest = grown >= rules.max_cooldown * rules.cooldown_growth;

  const Duration to_forgive =
      was_longest ? earlier * rules.forgive_time : unforgiven + rules.forgive_time;
  offences.put(player, {context_.now() + std::min<Duration>(to_forgive, limits::duration)});
  offences.shrink_to(limits::cooldowns);
  return is_longest ? rules.max_cooldown : std::chrono::round<Duration>(grown);
}

void Cooldowns::set(PlayerId player, Duration cooldown, Offence offence) {
  if (cooldown <= Duration{}) {
    ledger.erase(player);
    return offences.erase(player);
  }
  const Time until = context_.now() + std::min<Duration>(cooldown, limits::duration);
  ledger.put(player, {until});
  ledger.shrink_to(limits::cooldowns);
  context_.outbox.post(&LobbyListener::on_player_penalised,
                       {context_.now(), player, offence, until});
  if (Matchmaker* const matchmaker = context_.host.matchmaker) {
    if (const auto ticket = matchmaker->find_ticket(player))
      matchmaker->withdraw(ticket->id(), Code::cooldown);
  }
}

void Cooldowns::lift_all() {
  ledger.shrink_to(0);
  offences.shrink_to(0);
}

void Cooldowns::expire() {
  ledger.expire(context_.now());
  offences.expire(context_.now());
}

Duration Cooldowns::left(Time now, PlayerId player) const {
  const Pause* const cooldown = ledger.find(player);
  return cooldown == nullptr ? Duration{} : std::max(cooldown->until - now, Duration{});
}

}  // namespace muster::lobby
