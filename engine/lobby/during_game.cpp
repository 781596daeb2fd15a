#include <cassert>
#include <utility>

#include "lobby/games.hpp"
#include "lobby/seating.hpp"
#include "muster/attributes.hpp"

namespace muster::lobby {

void Games::send_roster(Game& game) {
  if (is_allocated(game)) return assign(game);
  fleet_.command(*game.instance, {.kind = InstanceCommand::Kind::set_players,
                                  .match = game.id,
                                  .roster = roster_of(game, context_.host.matchmaker)});
}

// The instance has acknowledged the latest roster, which has everybody who is held.
void Games::assign(Game& game) {
  const bool is_first = std::exchange(game.stage, Game::Stage::running) != Game::Stage::running;
  if (is_first) game.ends_at = context_.now() + game.rules.max_game_time;
  for (Seat& seat : game.seats) {
    if (seat.state != Seat::State::accepted) continue;
    seat.state = game.presumes_joins ? Seat::State::playing : Seat::State::assigned;
    if (!game.presumes_joins) seat.deadline = context_.now() + game.rules.join_time;
    seat.is_rated = is_first;
    context_.outbox.post(&LobbyListener::on_assignment, assignment_of(context_.now(), game, seat));
  }
  if (!is_first) return;
  has_new_vacancy_ = true;  // Of those who were dropped.
  advance(game);
}

// Nobody is missed in an instance that has long been silent. Their deadlines wait until it is lost,
// or has been heard. False if it is not in doubt.
bool Games::doubt_instance(Game& game) {
  if (is_allocated(game)) return false;
  const Time lost_at = fleet_.ledger.find(*game.instance)->lost_at;
  if (lost_at - context_.now() >= context_.rules.instances.heartbeat_time / 2) return false;
  assert(lost_at > context_.now());
  for (Seat& seat : game.seats) seat.deadline = std::max(seat.deadline, lost_at);
  return true;
}

void Games::follow(Game& game, const InstanceReport& report) {
  using enum InstanceReport::Kind;
  if (game.stage != Game::Stage::running) return;
  if (report.kind == game_ended) return conclude(game, report);
  const auto hold = holds_.find(report.player);
  if (hold == holds_.end() || hold->second.match != game.id) return;
  Seat& seat = game.seats[hold->second.seat];
  if (seat.state < Seat::State::assigned) return;

  if (!std::exchange(game.has_begun, true)) outages_.note_join(game.spec);
  seat.was_not_asked = false;
  // Reports can overtake each other, so their numbers decide. Being eliminated after walking out
  // does not excuse that.
  if (report.kind == player_eliminated) {
    const bool was_away =
        seat.state == Seat::State::disconnected && game.reports[report.player] < report.number;
    seat.is_eliminated = seat.is_eliminated || !was_away;
  } else if (std::uint64_t& latest = game.reports[report.player]; report.number > latest) {
    latest = report.number;
    const bool is_there = report.kind == player_joined;
    seat.state = Seat::State::playing;
    seat.is_excused = !is_there && may_leave(game, seat);
    if (!is_there) seat.state = Seat::State::disconnected;
    seat.deadline = is_there ? Time::max() : context_.now() + game.rules.rejoin_time;
    if (game.rules.bot_takeover && !seat.is_eliminated) set_bot(game, seat, !is_there);
  }
  if (seat.is_eliminated && seat.state == Seat::State::disconnected) miss(game, seat, std::nullopt);
  advance(game);
}

void Games::conclude(Game& game, const InstanceReport& report) {
  // Whoever walked out before the end has left, though their time to come back had not run out.
  for (Seat& seat : game.seats) {
    if (seat.state == Seat::State::disconnected && game.reports[seat.player] >= report.number)
      seat.state = Seat::State::playing;  // They went only afterwards.
  }
  for (const Seat& seat : game.seats) {
    if (seat.state == Seat::State::disconnected && report.reason <= EndReason::surrender &&
        !may_leave(game, seat))
      cooldowns_.penalise(seat.player, Offence::left_game);
  }
  finish(game, report.reason,
         check(report.result, game.teams.size()) ? GameResult{} : report.result);
}

void Games::set_bot(Game& game, Seat& seat, bool is_played_by_bot) {
  if (std::exchange(seat.is_played_by_bot, is_played_by_bot) == is_played_by_bot) return;
  has_new_roster_ = true;
  context_.outbox.post(&LobbyListener::on_bot_replaced,
                       {context_.now(), game.id, seat.player, is_played_by_bot});
}

void Games::vacate(Game& game, Seat& seat) {
  if (game.rules.bot_takeover && !seat.is_eliminated) set_bot(game, seat, true);
  release(game, seat);
  if (seat.is_eliminated || game.tickets[seat.ticket].view().no_fill()) return;
  ++game.teams[seat.team].open_seats;
  has_new_vacancy_ = true;
}

// The result comes first, so that it is in the profiles before anybody can queue again.
void Games::finish(Game& game, EndReason reason, const GameResult& result) {
  GameRecord record = record_of(game, result, context_.host.matchmaker);
  record.time = context_.now();
  context_.outbox.post(&LobbyListener::on_game_ended,
                       {context_.now(), reason, std::move(record), game.ratings});
  std::vector<SavedTicket> too_late;
  for (const Seat& seat : game.seats) {
    const auto is_waiting = [&](const Seat& mate) {
      return mate.ticket != seat.ticket || mate.state == Seat::State::accepted;
    };
    if (seat.position == 0 && std::ranges::all_of(game.seats, is_waiting))
      too_late.push_back(game.tickets[seat.ticket]);
  }
  close(game);
  for (const SavedTicket& ticket : too_late) give_back(ticket);
}

Assignment Games::assignment_of(Time now, const Game& game, const Seat& seat) const {
  const Ticket ticket = game.tickets[seat.ticket].view();
  return {.time = now,
          .match = game.id,
          .player = seat.player,
          .instance = *game.instance,
          .endpoint = fleet_.ledger.find(*game.instance)->endpoint,
          .token = context_.host.signer.sign(
              {seat.player, game.id, *game.instance, now + context_.rules.instances.token_time}),
          .trace = ticket.trace(),
          .traceparent = std::string{ticket.attribute(attributes::traceparent)}};
}

}  // namespace muster::lobby
