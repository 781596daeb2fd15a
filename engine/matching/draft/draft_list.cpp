#include "matching/draft/draft_list.hpp"

#include <algorithm>
#include <tuple>

#include "matching/draft/datacenters.hpp"

namespace muster::matching {

void DraftList::add(const Mode& mode, const Proposal& proposal, DatacenterSet open) {
  const Formation& formation = *proposal.formation;
  seats_ = proposal.seats;
  if (formation.fill != Formation::Fill::backfill) arranger_.arrange(mode, formation, seats_);
  std::ranges::sort(seats_, {}, [](const Seat& seat) {
    return std::tuple{seat.team, !seat.card->is_playing, seat.card->seniority};
  });

  Entry match{.slots = {slots_.size()},
              .first_team = teams_.size(),
              .roles = {roles_.size()},
              .shared_items = {shared_items_.size()},
              .reached = open,
              .has_bots = formation.fill == Formation::Fill::bots};
  cards_.clear();
  records_.clear();
  for (const Seat& seat : seats_) {
    cards_.push_back(seat.card);
    if (seat.card->is_playing) continue;
    records_.push_back(seat.card->record);
    slots_.push_back(seat.card->entry->slot);
    teams_.push_back(static_cast<std::uint16_t>(seat.team));
    match.reached &= seat.card->datacenters;
  }
  if (mode.uses_ping()) match.datacenter = best_datacenter(records_, match.reached);
  if (!mode.roles().empty()) cast(mode);
  find_shared_items(mode);

  match.slots.size = slots_.size() - match.slots.begin;
  match.roles.size = roles_.size() - match.roles.begin;
  match.shared_items.size = shared_items_.size() - match.shared_items.begin;
  matches_.push_back(match);
}

void DraftList::cast(const Mode& mode) {
  for (auto begin = seats_.begin(); begin != seats_.end();) {
    const auto end = std::ranges::upper_bound(seats_, begin->team, {}, &Seat::team);
    role_assigner_.start(mode.roles());
    std::size_t playing = 0;
    std::size_t players = 0;
    for (; begin != end; ++begin) {
      const TicketRecord& ticket = *begin->card->record;
      for (std::size_t player = 0; player < ticket.party_size; ++player)
        role_assigner_.add(ticket.roles_of(player));
      players += ticket.party_size;
      if (begin->card->is_playing) playing = players;
    }
    for (std::size_t player = playing; player < players; ++player)
      roles_.push_back(role_assigner_.role_of(player));
  }
}

void DraftList::find_shared_items(const Mode& mode) {
  const std::vector<DimensionRule>& dimensions = mode.rules().dimensions;
  if (dimensions.empty()) return;
  std::ranges::stable_sort(cards_, {}, &Card::seniority);  // The oldest ticket's list decides.
  for (std::size_t at = 0; at < dimensions.size(); ++at) {
    if (dimensions[at].kind != DimensionRule::Kind::shared_item) continue;
    const std::string_view item = shared_item(cards_, at).value_or("");
    if (!item.empty()) shared_items_.push_back({dimensions[at].attribute, item});
  }
}

void DraftList::clear() {
  matches_.clear();
  slots_.clear();
  teams_.clear();
  roles_.clear();
  shared_items_.clear();
}

DraftList::View DraftList::operator[](std::size_t match) const {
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

void DraftList::drop(std::size_t match) {
  Range& range = matches_[match].slots;
  std::ranges::fill(std::span{slots_}.subspan(range.begin, std::exchange(range.size, 0)),
                    buckets::no_slot);
}

void DraftList::sweep() {
  std::erase(slots_, buckets::no_slot);
  std::erase_if(matches_, [](const Entry& match) { return match.slots.size == 0; });
  for (std::size_t begin = 0; Entry & match : matches_) {
    match.slots.begin = std::exchange(begin, begin + match.slots.size);
  }
}

}  // namespace muster::matching
