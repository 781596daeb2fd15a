#include "hub/ticket_builder.hpp"

#include <algorithm>
#include <vector>

namespace muster::hub {

Result<TicketId> TicketBuilder::enqueue(Time now, std::span<const Entrant> entrants,
                                        const Wish& wish, PartyId party,
                                        const Provenance& provenance) {
  const auto mode =
      std::ranges::find(rules_.modes, matchmaker_.name_of(wish.mode), &ModeRules::name);
  if (mode == rules_.modes.end()) return Refusal{Code::unknown_mode, "the rules have no such mode"};

  clear_lists();
  for (const auto& [name, value] : wish.attributes) lists_.attributes.push_back({name, value});
  for (const Entrant& entrant : entrants) list(entrant, *mode);
  if (const Verdict refusal = lobby_.objection_to(now, lists_.ids)) return *refusal;
  return matchmaker_.enqueue({.mode = wish.mode,
                              .players = lists_.players,
                              .attributes = lists_.attributes,
                              .ranked = wish.ranked,
                              .ignore_window = wish.ignore_window,
                              .queued_at = provenance.queued_at.value_or(now),
                              .party = party,
                              .trace = provenance.trace,
                              .payload = wish.payload,
                              .recent = lists_.recent,
                              .blocked = lists_.blocked,
                              .no_fill = wish.no_fill});
}

void TicketBuilder::clear_lists() {
  auto& [ids, players, attributes, recent, blocked] = lists_;
  ids.clear();
  players.clear();
  attributes.clear();
  recent.clear();
  blocked.clear();
}

void TicketBuilder::list(const Entrant& entrant, const ModeRules& mode) {
  const bool is_complete = entrant.rating && entrant.streak && entrant.recent;
  const Profile profile = is_complete ? Profile{} : profiles_.get(entrant.id).value_or(Profile{});
  const auto known = profile.modes.find(mode.name);
  const Standing standing =
      known == profile.modes.end() ? Standing{mode.ratings.initial} : known->second;

  for (const auto& [name, value] : entrant.attributes)
    lists_.attributes.push_back({name, value, lists_.players.size()});
  lists_.ids.push_back(entrant.id);
  lists_.players.push_back({entrant.id, entrant.rating.value_or(standing.rating), entrant.payload,
                            entrant.roles, entrant.pings,
                            entrant.streak.value_or(standing.streak)});
  if (mode.recent_opponent_time > Duration{})
    std::ranges::copy(entrant.recent ? *entrant.recent : profile.recent_opponents,
                      std::back_inserter(lists_.recent));
  std::ranges::remove_copy(entrant.blocked, std::back_inserter(lists_.blocked), entrant.id);
}

Result<TicketId> TicketBuilder::hand_in(Time now, const Party& party) {
  std::vector<Entrant> entrants(party.members.size());
  std::ranges::transform(party.members, entrants.begin(), &Party::Member::player);
  return enqueue(now, entrants, party.wish, party.id);
}

void TicketBuilder::take_back(TicketId ticket) {
  cancels_.push_back(ticket);
  retry_cancels();
}

void TicketBuilder::retry_cancels() {
  while (has_cancels() && matchmaker_.cancel(cancels_.front())) cancels_.pop_front();
}

}  // namespace muster::hub
