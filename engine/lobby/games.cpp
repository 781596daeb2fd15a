#include "lobby/games.hpp"

#include <utility>

#include "lobby/seating.hpp"

namespace muster::lobby {
namespace {

/// After the last player has left, a result may still be on its way.
constexpr std::chrono::seconds wait_for_result{30};
/// So that a game which keeps losing players does not grow without bound.
constexpr std::size_t most_seats_ever = 4 * limits::seats;

Offence offence_of_absence(const Seat& seat) {
  if (seat.state == Seat::State::asked) return Offence::no_answer;
  return seat.state == Seat::State::assigned ? Offence::left_match : Offence::left_game;
}

}  // namespace

Verdict Games::take(const Match& match, std::string_view mode, std::string_view datacenter) {
  const ModeRules* const rules = context_.find_mode(mode);
  Verdict refusal;
  if (ledger.find(match.id) != nullptr)
    return Refusal{Code::in_match, "the lobby holds that match already"};
  if (rules == nullptr)
    refusal = Refusal{Code::unknown_mode, "the lobby's rules have no such mode"};
  if (match.tickets.empty()) refusal = Refusal{Code::empty_party, "a match needs a ticket"};
  if (holds_any(match)) refusal = Refusal{Code::in_match, "a player of the match is in another"};
  if (ledger.size() >= limits::games)
    refusal = Refusal{Code::lobby_full, "the limit of matches is reached"};
  if (refusal) {
    give_back(match);
    return refusal;
  }
  Game& game = ledger.put(match.id, game_for(match, *rules, datacenter));
  seat(game, match);
  advance(game);
  return std::nullopt;
}

void Games::take(const BackfillFound& newcomers) {
  Game* const game = ledger.edit(newcomers.match.id);
  if (game == nullptr) return give_back(newcomers.match);
  game->offer_revision = newcomers.revision;
  game->has_offer = newcomers.open_seats > 0;
  const bool is_open = game->stage == Game::Stage::checking ||
                       game->stage == Game::Stage::running || game->rules.drop_in;
  if (is_open && has_room_for(*game, newcomers.match) && !holds_any(newcomers.match)) {
    seat(*game, newcomers.match);
  } else {
    give_back(newcomers.match);
  }
  // An offer that was made since the queue filled this one has been refused as stale.
  has_new_vacancy_ = true;
  advance(*game);
}

void Games::offer_ended(MatchId match) {
  Game* const game = ledger.edit(match);
  if (game == nullptr) return;
  game->has_offer = false;
  advance(*game);
}

void Games::seat(Game& game, const Match& match) {
  const bool is_newcomer = game.rules.drop_in && !game.seats.empty();
  const bool has_check =
      game.rules.ready_check && game.stage == Game::Stage::checking && !is_newcomer;
  ReadyCheckStarted check{
      context_.now(), game.id, {}, context_.now() + game.rules.ready_check_time};
  for (Seat& seat : add_seats(game, match)) {
    holds_[seat.player] = {game.id, static_cast<std::size_t>(&seat - game.seats.data())};
    seat.was_not_asked = has_check && has_consented(game, seat);
    seat.state = Seat::State::accepted;
    if (has_check && !seat.was_not_asked) {
      seat.state = Seat::State::asked;
      seat.deadline = check.deadline;
      check.players.push_back(seat.player);
    }
    // Each takes over from a bot that kept a leaver's seat, if there is one.
    const auto is_kept = [&](const Seat& old) {
      return !old.is_held() && old.is_played_by_bot && old.team == seat.team &&
             old.role == seat.role;
    };
    if (const auto kept = std::ranges::find_if(game.seats, is_kept); kept != game.seats.end())
      kept->is_played_by_bot = false;
  }
  if (!check.players.empty())
    context_.outbox.post(&LobbyListener::on_ready_check_started, std::move(check));
  has_new_roster_ = true;
}

Verdict Games::answer(PlayerId player, MatchId match, bool accepts) {
  const auto hold = holds_.find(player);
  if (hold == holds_.end() || hold->second.match != match) return no_such_match;
  if (ledger.find(match)->seats[hold->second.seat].state != Seat::State::asked) {
    if (accepts) return std::nullopt;
    return Refusal{Code::wrong_stage, "the player has accepted already, and can only leave"};
  }
  Game& game = *ledger.edit(match);
  Seat& seat = game.seats[hold->second.seat];
  seat.state = Seat::State::accepted;
  seat.deadline = Time::max();
  if (!accepts) miss(game, seat, Offence::declined);
  advance(game);
  return std::nullopt;
}

Verdict Games::leave(PlayerId player) {
  const auto hold = holds_.find(player);
  if (hold == holds_.end()) return no_such_match;
  Game& game = *ledger.edit(hold->second.match);
  Seat& seat = game.seats[hold->second.seat];
  seat.is_excused = may_leave(game, seat);
  miss(game, seat, seat.state >= Seat::State::playing ? Offence::left_game : Offence::left_match);
  advance(game);
  return std::nullopt;
}

void Games::remove_before_game(PlayerId player, std::optional<PlayerId> culprit) {
  const auto hold = holds_.find(player);
  if (hold == holds_.end()) return;
  Game& game = *ledger.edit(hold->second.match);
  Seat& seat = game.seats[hold->second.seat];
  if (seat.state >= Seat::State::playing) return;
  seat.is_excused = may_leave(game, seat);
  if (culprit && !seat.is_excused) cooldowns_.penalise(*culprit, Offence::left_match);
  miss(game, seat, std::nullopt);
  advance(game);
}

Verdict Games::end(MatchId match, EndReason reason, const GameResult& result) {
  const Game* const game = ledger.find(match);
  if (game == nullptr) return no_such_match;
  if (game->stage != Game::Stage::running)
    return Refusal{Code::wrong_stage, "the match's players have not been assigned yet"};
  if (const Verdict refusal = check(result, game->teams.size())) return refusal;
  if (is_allocated(*game)) {
    InstanceReport last{.number = ~std::uint64_t{0}};
    last.reason = reason;
    last.result = result;
    conclude(*ledger.edit(match), last);
  } else {
    finish(*ledger.edit(match), reason, result);
  }
  return std::nullopt;
}

Verdict Games::call_off(MatchId match, Code cause) {
  const Game* const game = ledger.find(match);
  if (game == nullptr) return no_such_match;
  if (game->has_begun) return Refusal{Code::wrong_stage, "somebody has joined the game"};
  abort(*ledger.edit(match), cause);
  return std::nullopt;
}

void Games::hear(const Fleet::News& news, const InstanceReport& report) {
  Game& game = *ledger.edit(news.match);
  switch (news.kind) {
    case Fleet::News::Kind::match_set:
      game.stage = Game::Stage::registering;
      return send_roster(game);
    case Fleet::News::Kind::players_set:
      return assign(game);
    case Fleet::News::Kind::report:
      return follow(game, report);
    case Fleet::News::Kind::unanswered:
      return request_instance(game);
    case Fleet::News::Kind::lost:
      game.instance.reset();
      return game.has_begun ? finish(game, EndReason::instance_lost, {}) : lose_instance(game);
  }
}

// Each turn ends a game, or clears all its deadlines that have come.
void Games::expire() {
  const Time now = context_.now();
  consents.expire(now);
  while (const auto id = ledger.first_due(now)) {
    Game& game = *ledger.edit(*id);
    if (game.lacks_instance()) {
      outages_.note_shortage(game.spec);
      abort(game, Code::no_instance);
      continue;
    }
    if (game.stage == Game::Stage::running && game.ends_at <= now) {
      finish(game, held_players(game) == 0 ? EndReason::abandoned : EndReason::timed_out, {});
      continue;
    }
    if (game.stage == Game::Stage::running && doubt_instance(game)) continue;
    // First all are judged, because missing one player releases their party, and excuses others.
    std::vector<std::pair<Seat*, Offence>> late;
    for (Seat& seat : game.seats) {
      if (seat.deadline <= now) late.emplace_back(&seat, offence_of_absence(seat));
    }
    for (const auto& [seat, offence] : late) seat->is_excused = may_leave(game, *seat);
    if (game.ends_at <= now) game.ends_at = Time::max();
    for (const auto& [seat, offence] : late) miss(game, *seat, offence);
    advance(game);
  }
}

void Games::extend_deadlines(Time until) {
  std::vector<MatchId> near;
  ledger.for_each([&](MatchId id, const Game& game) {
    if (game.deadline() < until) near.push_back(id);
  });
  for (const MatchId id : near) {
    Game& game = *ledger.edit(id);
    game.ends_at = std::max(game.ends_at, until);
    for (Seat& seat : game.seats) seat.deadline = std::max(seat.deadline, until);
  }
}

// Before the game, a party plays whole or not at all. In it, the others go on.
void Games::miss(Game& game, Seat& seat, std::optional<Offence> offence) {
  if (offence && !seat.is_excused) cooldowns_.penalise(seat.player, *offence);
  has_new_roster_ = true;
  if (game.stage == Game::Stage::running) return vacate(game, seat);
  for (Seat& mate : game.seats) {
    if (mate.ticket != seat.ticket || !mate.is_held()) continue;
    release(game, mate);
    ++game.teams[mate.team].open_seats;
    has_new_vacancy_ = true;
  }
}

void Games::advance(Game& game) {
  const bool has_new_roster = std::exchange(has_new_roster_, false);
  const bool has_new_vacancy = std::exchange(has_new_vacancy_, false);
  if (game.stage == Game::Stage::running)
    return advance_running(game, has_new_roster, has_new_vacancy);
  advance_before_game(game, has_new_roster, has_new_vacancy);
}

void Games::advance_running(Game& game, bool has_new_roster, bool has_new_vacancy) {
  const Time now = context_.now();
  const bool is_dodged = !game.has_begun && !game.rules.backfill && !is_worth_starting(game);
  if (is_dodged) return abort(game, Code::ready_check_failed);
  if (held_players(game) == 0) game.ends_at = std::min(game.ends_at, now + wait_for_result);
  if (has_new_roster) send_roster(game);
  if (has_new_vacancy || has_new_roster)
    offer(game, game.rules.backfill ? game.ends_at - now : Duration{});
}

void Games::advance_before_game(Game& game, bool has_new_roster, bool has_new_vacancy) {
  const Time now = context_.now();
  const bool may_replace =
      game.rules.missing == Missing::replace && game.stage == Game::Stage::checking;
  if (open_seats(game) > 0 && (game.rules.missing == Missing::fail || held_players(game) == 0))
    return abort(game, Code::ready_check_failed);
  if (may_replace && open_seats(game) > 0 && !std::exchange(game.has_replaced, true))
    game.ends_at = now + game.rules.replace_time;
  const bool is_replacing = may_replace && game.ends_at != Time::max();
  if (game.rules.drop_in) {
    if (has_new_roster || has_new_vacancy) offer(game, game.rules.max_game_time);
  } else if (has_new_vacancy || !is_replacing) {
    offer(game, is_replacing ? game.ends_at - now : Duration{});
  }
  if (!awaits_replacements(game) && !is_worth_starting(game))
    return abort(game, Code::ready_check_failed);

  if (game.stage == Game::Stage::checking) return check_readiness(game);
  if (game.stage == Game::Stage::registering && has_new_roster) send_roster(game);
}

// A lifetime of 0 withdraws it.
void Games::offer(Game& game, Duration lifetime) const {
  if (open_seats(game) == 0 || held_players(game) == 0 || game.seats.size() >= most_seats_ever)
    lifetime = {};
  if (context_.host.matchmaker == nullptr || (lifetime <= Duration{} && !game.has_offer)) return;
  offer_seats(game, *context_.host.matchmaker, lifetime);
}

void Games::release(Game& game, Seat& seat) {
  holds_.erase(seat.player);
  const bool has_played = std::exchange(seat.state, Seat::State::gone) >= Seat::State::playing;
  seat.deadline = Time::max();
  context_.outbox.post(&LobbyListener::on_player_released,
                       {context_.now(), game.id, seat.player, has_played});
}

void Games::give_back(const SavedTicket& ticket, Duration most_wait) {
  TicketReturned event{context_.now(), ticket};
  if (Matchmaker* const matchmaker = context_.host.matchmaker) {
    if (const auto id = matchmaker->requeue(ticket.request())) event.requeued = id.value();
    if (event.requeued && context_.now() - ticket.view().queued_at() >= most_wait)
      matchmaker->withdraw(*event.requeued, Code::match_timeout);
  }
  context_.outbox.post(&LobbyListener::on_ticket_returned, std::move(event));
}

void Games::give_back(const Match& match) {
  for (const Ticket& ticket : match.tickets) {
    for (const PlayerId player : ticket.players()) {
      if (!holds(player))
        context_.outbox.post(&LobbyListener::on_player_released,
                             {context_.now(), match.id, player});
    }
    give_back(SavedTicket{ticket});
  }
}

void Games::close(Game& game) {
  has_new_roster_ = has_new_vacancy_ = false;
  offer(game, {});
  if (game.instance) fleet_.retire(*game.instance);
  stop_waiting(game);
  for (Seat& seat : game.seats) {
    if (seat.is_held()) release(game, seat);
  }
  ledger.erase(MatchId{game.id});
}

bool Games::holds_any(const Match& match) const {
  return std::ranges::any_of(match.tickets, [this](const Ticket& ticket) {
    return std::ranges::any_of(ticket.players(), [this](PlayerId player) { return holds(player); });
  });
}

void Games::locate(Time now, PlayerId player, Whereabouts& whereabouts) const {
  const auto hold = holds_.find(player);
  if (hold == holds_.end()) return;
  const Game& game = *ledger.find(hold->second.match);
  const Seat& seat = game.seats[hold->second.seat];
  whereabouts.match = game.id;
  whereabouts.must_answer = seat.state == Seat::State::asked;
  whereabouts.place = Whereabouts::Place::ready_check;
  if (seat.state < Seat::State::assigned) return;
  whereabouts.place = seat.state == Seat::State::playing ? Whereabouts::Place::playing
                                                         : Whereabouts::Place::assigned;
  whereabouts.assignment = assignment_of(now, game, seat);
}

void Games::restore(MatchId id, const Game* game) {
  if (const Game* old = ledger.find(id)) {
    stop_waiting(*old);
    for (const Seat& seat : old->seats) {
      if (const auto hold = holds_.find(seat.player);
          hold != holds_.end() && hold->second.match == id)
        holds_.erase(hold);
    }
  }
  if (game == nullptr) return ledger.erase(id);
  if (game->lacks_instance()) waiting_[game->spec].insert(id);
  for (std::size_t at = 0; const Seat& seat : ledger.put(id, *game).seats) {
    if (seat.is_held()) holds_[seat.player] = {id, at};
    ++at;
  }
}

}  // namespace muster::lobby
