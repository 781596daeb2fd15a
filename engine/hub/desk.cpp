#include "hub/desk.hpp"

#include <algorithm>
#include <vector>

namespace muster::hub {

Result<TicketId> Desk::enqueue(Time now, std::span<const Entrant> entrants, const Wish& wish,
                               PartyId party) {
  const auto mode =
      std::ranges::find(rules_.modes, matchmaker_.name_of(wish.mode), &ModeRules::name);
  if (mode == rules_.modes.end()) return Refusal{Code::unknown_mode, "the rules have no such mode"};
  if (const Verdict refusal = objection_to(now, entrants)) return *refusal;

  std::vector<Player> players;
  std::vector<Attribute> attributes;
  std::vector<PlayerId> recent;
  std::vector<PlayerId> blocked;
  for (const auto& [name, value] : wish.attributes) attributes.push_back({name, value});
  for (const Entrant& entrant : entrants) {
    const Profile profile = profiles_.get(entrant.id).value_or(Profile{});
    const auto known = profile.modes.find(mode->name);
    const Standing standing =
        known == profile.modes.end() ? Standing{mode->ratings.initial} : known->second;
    for (const auto& [name, value] : entrant.attributes)
      attributes.push_back({name, value, players.size()});
    players.push_back({entrant.id, entrant.rating.value_or(standing.rating), entrant.payload,
                       entrant.roles, entrant.pings, entrant.streak.value_or(standing.streak)});
    if (mode->recent_opponent_time > Duration{})
      std::ranges::copy(entrant.recent.value_or(profile.recent_opponents),
                        std::back_inserter(recent));
    std::ranges::remove_copy(entrant.blocked, std::back_inserter(blocked), entrant.id);
  }
  return matchmaker_.enqueue({.mode = wish.mode,
                              .players = players,
                              .attributes = attributes,
                              .ranked = wish.ranked,
                              .ignore_window = wish.ignore_window,
                              .queued_at = now,
                              .party = party,
                              .payload = wish.payload,
                              .recent = recent,
                              .blocked = blocked,
                              .no_fill = wish.no_fill});
}

Verdict Desk::objection_to(Time now, std::span<const Entrant> entrants) const {
  std::vector<PlayerId> players(entrants.size());
  std::ranges::transform(entrants, players.begin(), &Entrant::id);
  return lobby_.objection_to(now, players);
}

Result<TicketId> Desk::hand_in(Time now, const Party& party) {
  std::vector<Entrant> entrants(party.members.size());
  std::ranges::transform(party.members, entrants.begin(), &Party::Member::player);
  return enqueue(now, entrants, party.wish, party.id);
}

void Desk::take_back(TicketId ticket) {
  cancels_.push_back(ticket);
  retry_cancels();
}

void Desk::retry_cancels() {
  while (has_cancels() && matchmaker_.cancel(cancels_.front())) cancels_.pop_front();
}

}  // namespace muster::hub
