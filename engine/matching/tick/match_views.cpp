#include "matching/tick/match_views.hpp"

#include <algorithm>

namespace muster::matching {

Match MatchViews::describe(const MatchList::View& made) {
  const TicketRecord& first = store_[made.slots.front()];
  const Mode& mode = store_.mode_of(first);
  const bool by_players = mode.rules().balance_on == BalanceOn::players;
  tickets_.clear();
  strengths_.assign(mode.team_count(), {});
  Strength humans;
  for (std::size_t at = 0; at < made.slots.size(); ++at) {
    const TicketRecord& ticket = store_[made.slots[at]];
    tickets_.push_back(store_.shown(ticket).view());
    for (Strength* strength : {&strengths_[made.teams[at]], &humans}) {
      for (const Rating own : ticket.player_ratings())
        strength->sum += by_players ? own : ticket.rating;
      strength->players += ticket.party_size;
      strength->is_closed = ticket.no_fill;
    }
  }

  teams_.clear();
  bots_.clear();
  if (made.has_bots) bots_.reserve(mode.seats());  // So that the teams' views of it stay valid.
  std::span<const Ticket> tickets = tickets_;
  std::span<const RoleId> roles = made.roles;
  for (std::size_t team = 0; team < mode.team_count(); ++team) {
    const Strength& strength = strengths_[team];
    const std::size_t parties = std::ranges::equal_range(made.teams, team).size();
    teams_.push_back({.tickets = tickets.first(parties),
                      .rating = (strength.players > 0 ? strength : humans).mean() / one_point,
                      .faction = mode.layout().teams()[team].faction,
                      .roles = roles.first(std::min(roles.size(), strength.players))});
    tickets = tickets.subspan(parties);
    roles = roles.subspan(teams_.back().roles.size());
    if (made.has_bots && !strength.is_closed) add_bots(mode, team, humans);
  }
  return {.time = {},
          .mode = first.mode,
          .ranked = first.ranked,
          .teams = teams_,
          .tickets = tickets_,
          .datacenter = made.datacenter,
          .shared_items = made.shared_items};
}

// The bots bring their team to the mean of all humans, as far as they can within the base window.
void MatchViews::add_bots(const Mode& mode, std::size_t team, const Strength& humans) {
  const std::size_t size = mode.layout().teams()[team].size;
  const std::size_t count = size - strengths_[team].players;
  if (count == 0) return;
  const double evening = (humans.mean() * static_cast<double>(size) - strengths_[team].sum) /
                         static_cast<double>(count);
  const auto window = static_cast<double>(mode.window().after({}));
  const Points rating =
      round_to_points(std::clamp(evening, humans.mean() - window, humans.mean() + window));
  bots_.insert(bots_.end(), count, {.rating = from_points(rating)});

  const std::span<Bot> bots = std::span{bots_}.last(count);
  teams_.back().bots = bots;
  auto bot = bots.begin();
  for (std::size_t role = 0; role < mode.roles().size(); ++role) {
    const RoleId id = mode.roles().id(role);
    const auto taken = static_cast<std::size_t>(std::ranges::count(teams_.back().roles, id));
    for (std::size_t seat = taken; seat < mode.roles().seats(static_cast<RoleSet>(1U << role));
         ++seat)
      (bot++)->role = id;
  }
}

}  // namespace muster::matching
