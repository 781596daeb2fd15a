#include "hub/ticket_builder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "matching/ticket/item_list.hpp"
#include "muster/attributes.hpp"

namespace muster::hub {
namespace {

Standing standing_in(const Profile& profile, const ModeRules& mode, Time now) {
  const auto known = profile.modes.find(mode.name);
  const Standing stored =
      known == profile.modes.end() ? Standing{mode.ratings.initial} : known->second;
  return standing_at(now, stored, mode.ratings);
}

}  // namespace

Result<TicketId> TicketBuilder::enqueue(Time now, std::span<const Entrant> entrants,
                                        const Wish& wish, PartyId party,
                                        const Provenance& provenance) {
  const auto mode =
      std::ranges::find(rules_.modes, matchmaker_.name_of(wish.mode), &ModeRules::name);
  if (mode == rules_.modes.end()) return Refusal{Code::unknown_mode, "the rules have no such mode"};

  now_ = now;
  clear_lists();
  for (const auto& [name, value] : wish.attributes) lists_.attributes.push_back({name, value});
  for (const Entrant& entrant : entrants) list(entrant, wish, *mode);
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
  auto& [ids, players, attributes, recent, blocked, texts] = lists_;
  ids.clear();
  players.clear();
  attributes.clear();
  recent.clear();
  blocked.clear();
  if (!texts.empty()) texts.clear();
}

void TicketBuilder::list(const Entrant& entrant, const Wish& wish, const ModeRules& mode) {
  const bool is_complete = entrant.rating && entrant.streak && entrant.recent;
  const Profile profile = is_complete ? Profile{} : profiles_.get(entrant.id).value_or(Profile{});
  const Standing standing =
      profile.modes.empty() ? Standing{mode.ratings.initial} : standing_in(profile, mode, now_);

  if (!entrant.rating) {
    list_ratings(entrant, wish, profile, mode, true);
    const auto modes = wish.attributes.find(attributes::modes);
    matching::for_each_item(modes != wish.attributes.end() ? modes->second : std::string_view{},
                            [&](std::string_view name) {
                              const auto other =
                                  std::ranges::find(rules_.modes, name, &ModeRules::name);
                              if (other != rules_.modes.end() && name != mode.name)
                                list_ratings(entrant, wish, profile, *other, false);
                            });
  }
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

// Each names its mode, so that it still holds if the ticket comes back from a match in another.
void TicketBuilder::list_ratings(const Entrant& entrant, const Wish& wish, const Profile& profile,
                                 const ModeRules& mode, bool is_first) {
  const auto is_given = [&](const std::string& name) {
    const auto has_it = [&](const Attribute& other) {
      return other.name == name && other.player == lists_.players.size();
    };
    return entrant.attributes.contains(name) || wish.attributes.contains(name) ||
           std::ranges::any_of(lists_.attributes, has_it);
  };
  const auto add = [&](const std::string& name, double number) {
    if (is_given(name)) return;
    std::array<char, 32> text{};
    char* const end = std::to_chars(text.begin(), text.end(), number).ptr;
    lists_.attributes.push_back({lists_.texts.emplace_back(name),
                                 lists_.texts.emplace_back(text.data(), end),
                                 lists_.players.size()});
  };
  const Standing usual = standing_in(profile, mode, now_);
  if (!is_first) add(attributes::rating({}, mode.name), usual.rating);
  std::optional<double> in_roles;  // The largest deviation among those that they accept.
  for (const Role& role : mode.roles) {
    if (!mode.ratings.by_role || is_given(attributes::rating(role.name))) continue;
    const auto known = profile.modes.find(standing_key(mode.name, role.name));
    const Standing own =
        known == profile.modes.end() ? usual : standing_at(now_, known->second, mode.ratings);
    add(attributes::rating(role.name, mode.name), own.rating);
    if (entrant.roles.empty() ||
        std::ranges::count(entrant.roles, matchmaker_.find_role(role.name)) > 0)
      in_roles = std::max(in_roles.value_or(0), own.deviation);
  }
  if (mode.window_per_deviation > 0 && usual.deviation > 0)
    add(std::string{attributes::deviation}, in_roles.value_or(usual.deviation));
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
