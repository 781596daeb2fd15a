#include "matching/teams/match_list.hpp"

#include <algorithm>
#include <cassert>
#include <tuple>
#include <utility>

namespace muster::matching {

void MatchList::add(const Mode& mode, const Proposal& proposal, DatacenterSet open) {
  const Formation::Fill fill = proposal.formation->fill;
  if (mode.has_bounds()) bounds_.start(mode, open);
  const std::span<Party> parties = balancer_.balance(mode, proposal, &bounds_);
  if (mode.has_bounds() && fill != Formation::Fill::backfill)
    open = where_bounds_hold(*proposal.formation, parties);
  if (fill != Formation::Fill::backfill) shuffle_teams(mode, parties);
  std::ranges::sort(parties, [](const Party& one, const Party& other) {
    if (one.team != other.team) return one.team < other.team;
    if (one.ticket->is_playing != other.ticket->is_playing) return one.ticket->is_playing;
    return one.ticket->seniority < other.ticket->seniority;
  });

  Entry match{.slots = {slots_.size()},
              .first_team = teams_.size(),
              .roles = {roles_.size()},
              .shared_items = {shared_items_.size()},
              .reached = open,
              .has_bots = fill == Formation::Fill::bots};
  records_.clear();
  for (const Party& party : parties) {
    if (party.ticket->is_playing) continue;
    records_.push_back(party.ticket->record);
    slots_.push_back(party.ticket->slot);
    teams_.push_back(party.team);
    match.reached &= party.ticket->datacenters;
  }
  if (mode.ping()) match.datacenter = best_datacenter(records_, match.reached);
  if (!mode.roles().empty()) assign_roles(mode, parties);
  if (!mode.group_rules().shared_values.empty()) name_shared_items(mode, parties);

  match.slots.size = slots_.size() - match.slots.begin;
  match.roles.size = roles_.size() - match.roles.begin;
  match.shared_items.size = shared_items_.size() - match.shared_items.begin;
  matches_.push_back(match);
}

DatacenterSet MatchList::where_bounds_hold(const Formation& formation,
                                           std::span<const Party> parties) {
  seats_.clear();
  for (const Party& party : parties) seats_.push_back({party.ticket, party.team});
  return bounds_.datacenters_for(formation, seats_);
}

void MatchList::shuffle_teams(const Mode& mode, std::span<Party> parties) {
  std::uint64_t seed = 0;
  FactionSet accepted = mode.layout().any();
  for (const Party& party : parties) {
    seed += party.ticket->seniority.id;
    accepted &= party.ticket->kind.factions;
  }
  const std::span<const std::size_t> places = team_order_.shuffle(
      mode.layout(), seed, accepted == mode.layout().any() && !mode.tells_factions_apart());
  for (Party& party : parties) party.team = static_cast<std::uint16_t>(places[party.team]);
}

void MatchList::assign_roles(const Mode& mode, std::span<const Party> parties) {
  for (auto party = parties.begin(); party != parties.end();) {
    role_assigner_.start(mode.roles());
    std::size_t playing = 0;
    std::size_t players = 0;
    for (const std::size_t team = party->team; party != parties.end() && party->team == team;
         ++party) {
      const TicketRecord& ticket = *party->ticket->record;
      for (std::size_t player = 0; player < ticket.party_size; ++player)
        role_assigner_.add(ticket.roles_of(player));
      players += ticket.party_size;
      if (party->ticket->is_playing) playing = players;
    }
    for (std::size_t player = playing; player < players; ++player)
      roles_.push_back(role_assigner_.role_of(player));
  }
}

void MatchList::name_shared_items(const Mode& mode, std::span<const Party> parties) {
  tickets_.clear();
  for (const Party& party : parties) tickets_.push_back(party.ticket);
  std::ranges::stable_sort(tickets_, {}, &TicketTerms::seniority);
  for (const SharedValue& rule : mode.group_rules().shared_values) {
    if (const std::optional<Attribute> item = rule.item_for(tickets_))
      shared_items_.push_back(*item);
  }
}

void MatchList::clear() {
  matches_.clear();
  slots_.clear();
  teams_.clear();
  roles_.clear();
  shared_items_.clear();
}

MatchList::View MatchList::operator[](std::size_t match) const {
  const Entry& entry = matches_[match];
  return {.slots = slots().subspan(entry.slots.begin, entry.slots.size),
          .teams = std::span{teams_}.subspan(entry.first_team, entry.slots.size),
          .roles = std::span{roles_}.subspan(entry.roles.begin, entry.roles.size),
          .shared_items =
              std::span{shared_items_}.subspan(entry.shared_items.begin, entry.shared_items.size),
          .datacenter = entry.datacenter,
          .reached = entry.reached,
          .has_bots = entry.has_bots};
}

void MatchList::drop(std::size_t match) {
  Range& range = matches_[match].slots;
  std::ranges::fill(std::span{slots_}.subspan(range.begin, std::exchange(range.size, 0)),
                    buckets::no_slot);
}

void MatchList::sweep() {
  std::erase(slots_, buckets::no_slot);
  std::erase_if(matches_, [](const Entry& match) { return match.slots.size == 0; });
  for (std::size_t begin = 0; Entry & match : matches_) {
    match.slots.begin = std::exchange(begin, begin + match.slots.size);
  }
}

}  // namespace muster::matching
