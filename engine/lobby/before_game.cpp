#include <vector>

#include "lobby/games.hpp"
#include "lobby/seating.hpp"

namespace muster::lobby {

void Games::check_readiness(Game& game) {
  if (game.has_offer || std::ranges::count(game.seats, Seat::State::asked, &Seat::state) > 0)
    return;
  game.ends_at = Time::max();
  const auto has_bots = [](const Side& team) { return !team.bots.empty(); };
  book(game, std::ranges::none_of(game.teams, has_bots));
}

void Games::book(Game& game, bool may_claim) {
  game.stage = Game::Stage::booking;
  const InstanceCommand set_match{.kind = InstanceCommand::Kind::set_match,
                                  .match = game.id,
                                  .mode = game.spec.mode,
                                  .ranked = game.ranked,
                                  .teams = game.teams.size()};
  if (may_claim) game.instance = fleet_.claim(game.spec, set_match);
  const bool has_attempts = game.spawns < context_.rules.instances.spawn_attempts;
  for (; !game.instance && game.spawns < context_.rules.instances.spawn_attempts; ++game.spawns) {
    game.instance = fleet_.spawn_for(game.spec, set_match);
  }
  // The host may have no way to spawn, if its instances are started elsewhere.
  if (!game.instance && has_attempts) game.instance = fleet_.claim(game.spec, set_match);
  if (!game.instance) abort(game, Code::no_instance);
}

void Games::abort(Game& game, Code cause) {
  std::vector<bool> is_whole(game.tickets.size(), true);
  for (const Seat& seat : game.seats)
    is_whole[seat.ticket] = is_whole[seat.ticket] && seat.is_held();
  const std::vector<SavedTicket> tickets = game.tickets;
  context_.outbox.post(&LobbyListener::on_match_aborted, {context_.now(), game.id, cause});
  close(game);
  for (std::size_t ticket = 0; ticket < tickets.size(); ++ticket) {
    if (is_whole[ticket]) give_back(tickets[ticket]);
  }
}

}  // namespace muster::lobby
