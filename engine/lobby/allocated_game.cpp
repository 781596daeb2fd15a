// Games whose instance comes from an allocator. The host says all that the instance would.

#include <algorithm>
#include <utility>

#include "lobby/games.hpp"
#include "lobby/seating.hpp"

namespace muster::lobby {

bool Games::is_allocated(const Game& game) const {
  return game.instance && fleet_.ledger.find(*game.instance)->is_allocated;
}

void Games::request_instance(const Game& game) {
  context_.outbox.post(&LobbyListener::on_instance_requested,
                       {context_.now(), game.id, *game.instance, game.spec, game.ranked,
                        game.teams.size(), roster_of(game, context_.host.matchmaker)});
}

Verdict Games::assign_instance(MatchId match, const std::optional<Endpoint>& endpoint) {
  const Game* const known = ledger.find(match);
  if (known == nullptr) return no_such_match;
  if (endpoint && known->lacks_instance() && context_.host.spawner.allocates()) {
    Game& waiting = *ledger.edit(match);
    waiting.instance = fleet_.accept_late(waiting.spec, match);
    if (waiting.instance) stop_waiting(waiting);
  }
  if (!is_allocated(*known))
    return Refusal{Code::wrong_stage, "the match is not asking for a server"};
  const InstanceId id = *known->instance;
  if (known->stage != Game::Stage::booking) {
    if (fleet_.ledger.find(id)->endpoint == endpoint) return std::nullopt;
    return Refusal{Code::wrong_stage, "the match has another server already"};
  }

  if (!endpoint) {
    hear(fleet_.receive({.kind = InstanceReport::Kind::stopped, .instance = id}).value(), {});
    return std::nullopt;
  }
  fleet_.settle(id, *endpoint);
  Game& game = *ledger.edit(match);
  game.presumes_joins = game.has_begun = true;
  assign(game);
  return std::nullopt;
}

Verdict Games::report(MatchId match, PlayerId player, InstanceReport::Kind kind) {
  using enum InstanceReport::Kind;
  if (kind < player_joined || kind > player_eliminated)
    return Refusal{Code::invalid_request, "that is no report about a player"};
  const auto hold = holds_.find(player);
  if (hold == holds_.end() || hold->second.match != match) return no_such_match;
  Game& game = *ledger.edit(match);
  if (!is_allocated(game) || game.stage != Game::Stage::running)
    return Refusal{Code::wrong_stage, "the match has no server from an allocator"};

  if (kind == player_joined && std::exchange(game.presumes_joins, false)) {
    for (Seat& seat : game.seats) {
      if (seat.state != Seat::State::playing || seat.is_eliminated) continue;
      seat.state = Seat::State::assigned;
      seat.deadline = context_.now() + game.rules.join_time;
    }
  }
  // These come in order, so each is the player's latest.
  const auto latest = game.reports.find(player);
  const std::uint64_t number = latest == game.reports.end() ? 1 : latest->second + 1;
  follow(game, {.kind = kind, .number = number, .player = player});
  return std::nullopt;
}

}  // namespace muster::lobby
