#include "lobby/cooldowns.hpp"

#include <array>

namespace muster::lobby {

void Cooldowns::penalise(PlayerId player, Offence offence) {
  const PenaltyRules& rules = context_.rules.penalties;
  // In the order of `Offence`.
  const std::array applies{rules.declined,   rules.no_answer, rules.left_party,
                           rules.left_match, rules.left_game, true};
  if (!context_.progress.has_penalties || !applies.at(static_cast<std::size_t>(offence))) return;
  set(player, std::max(rules.cooldown, left(context_.now(), player)), offence);
}

void Cooldowns::set(PlayerId player, Duration cooldown, Offence offence) {
  if (cooldown <= Duration{}) return ledger.erase(player);
  const Time until = context_.now() + std::min<Duration>(cooldown, limits::duration);
  ledger.put(player, {until});
  context_.outbox.post(&LobbyListener::on_player_penalised,
                       {context_.now(), player, offence, until});
  // At the limit, the one that is nearest its end makes room.
  if (ledger.size() > limits::cooldowns) ledger.erase(*ledger.first_due(Time::max()));
}

void Cooldowns::lift_all() {
  while (ledger.size() > 0) ledger.erase(*ledger.first_due(Time::max()));
}

void Cooldowns::expire() {
  while (const auto player = ledger.first_due(context_.now())) ledger.erase(*player);
}

Duration Cooldowns::left(Time now, PlayerId player) const {
  const Pause* const cooldown = ledger.find(player);
  return cooldown == nullptr ? Duration{} : std::max(cooldown->until - now, Duration{});
}

}  // namespace muster::lobby
