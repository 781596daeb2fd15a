#include "simulation/backend.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/numbers.hpp"

namespace muster::simulation {
namespace {

using net::number_of;

constexpr std::uint64_t players_of_a_backend = 10;
/// Under the scenario's rules: twice the longest wait, and then one match that falls through as
/// slowly as any can.
constexpr std::chrono::seconds longest_life_of_a_ticket{90};
constexpr std::chrono::seconds least_between_ready_checks{30};

void require(bool is_so, std::string_view fault, auto id) {
  if (!is_so) world().fail(fmt::format("{}: {}", fault, number_of(id)));
}

}  // namespace

Backend::Backend(std::uint64_t first_player, Fleet& fleet, Tally& tally)
    : fleet_{fleet}, tally_{tally} {
  for (std::uint64_t number = 0; number < players_of_a_backend; ++number)
    players_[PlayerId{first_player + number}].acts_at = world().now() + world().between(1s, 10s);
}

template <class Request>
typename Request::Reply Backend::call(const Request& request) {
  const Time sent_at = world().now();
  auto reply = client_->call(request);
  if (!reply) world().fail("a request has failed: " + reply.error().message);
  served_at = sent_at;
  return std::move(reply).value();
}

void Backend::run(const std::string& addresses) {
  client_.emplace(
      Client::connect({.address = addresses, .timeout = 120s, .resume_time = 120s}).value());
  call(wire::Subscribe{.name = world().process().name});
  while (!is_done()) {
    hear_events();
    for (auto& [id, player] : players_) {
      require(!player.ticket || calm_for - player.queued_at < longest_life_of_a_ticket,
              "a ticket does not end, of player", id);
      if (player.acts_at <= world().now()) act(id, player);
    }
    if (world().now() - served_at > 1s) call(wire::Echo{});
  }
  check_the_end();
}

void Backend::act(PlayerId id, Player& player) {
  player.acts_at = world().now() + world().between(1s, 6s);
  if (std::exchange(player.must_answer, false) && player.match) {
    const bool declines = world().one_in(25);
    const bool is_silent = world().one_in(50);
    player.is_guilty = player.is_guilty || declines || is_silent;
    using enum wire::Answer::Action;
    if (!is_silent) call(wire::Answer{new_key(), declines ? decline : accept, id, *player.match});
  } else if (player.ticket && world().one_in(20)) {
    call(wire::Cancels{{{.key = new_key(), .ticket = *player.ticket}}});
  } else if (!player.ticket && !player.match && !is_closed_) {
    enqueue(id);
  }
}

void Backend::enqueue(PlayerId id) {
  const std::string mode = std::array{"duel", "teams", "coop"}.at(world().below(3));
  std::vector<PlayerId> party{id};
  const PlayerId next{number_of(id) + 1};
  const Player* const mate = find(next);
  if (mode != "duel" && mate != nullptr && !mate->ticket && !mate->match && world().one_in(2))
    party.push_back(next);
  wire::Ticket ticket{.key = new_key(), .wish = {mode}};
  for (const PlayerId member : party) ticket.players.push_back({member});

  const wire::Outcome outcome = call(wire::Enqueue{{ticket}}).outcomes.at(0);
  world().tell(fmt::format("player {} enqueues: ticket {}, code {}", number_of(id), outcome.id,
                           number_of(outcome.code)));
  require(outcome.is_success() || outcome.code == Code::cooldown, "an idle player is refused with",
          outcome.code);
  if (!outcome.is_success()) return;
  tally_.add("tickets");
  open_ticket(TicketId{outcome.id}, party);
  for (const PlayerId member : party) {
    find(member)->queued_at = calm_for;
    find(member)->let_down_at = Time::min();
    find(member)->is_guilty = false;
  }
}

// A player is released just before their ticket is returned, so nobody acts until all is heard.
void Backend::hear_events() {
  for (Duration wait = 200ms;; wait = 40ms) {
    const Reply<wire::Events> events = client_->next_events(wait);
    if (!events) world().fail("the events have ended: " + events.error().message);
    // A client that has had no event yet cannot say where it was. The numbers will tell.
    world().require(!events.value().follows_gap || last_event_ == 0, "events are missing");
    if (events.value().events.empty()) return;
    for (const wire::Event& event : events.value().events) {
      if (event.sequence <= last_event_) continue;
      world().require(event.sequence == ++last_event_, "an event is skipped");
      world().tell(fmt::format("event {} of kind {}", event.sequence, event.body.index()));
      std::visit([this](const auto& body) { this->hear(body); }, event.body);
    }
    client_->ack(events.value().events.back().sequence);
  }
}

Backend::Player* Backend::find(PlayerId id) {
  const auto player = players_.find(id);
  return player == players_.end() ? nullptr : &player->second;
}

bool Backend::is_done() const {
  return is_closed_ && open_matches_.empty() &&
         std::ranges::none_of(players_, [](const auto& player) {
           return player.second.ticket || player.second.match;
         });
}

void Backend::check_the_end() {
  for (const auto& [id, player] : players_) {
    const wire::Location where = call(wire::Locate{id});
    require(where.ticket == TicketId{} && where.match == MatchId{}, "the server still holds player",
            id);
    std::uint64_t games = 0;
    for (const wire::Standing& standing : call(wire::GetProfile{id}).standings)
      games += standing.games;
    require(games == player.rated_games, "games are missing from the profile of player", id);
  }
}

void Backend::open_ticket(TicketId ticket, const std::vector<PlayerId>& players) {
  require(all_tickets_.insert(ticket).second, "two tickets have the id", ticket);
  for (const PlayerId id : players) {
    Player& player = *find(id);
    require(!player.ticket && !player.match, "a player is in two places", id);
    player.ticket = ticket;
  }
}

void Backend::end_ticket(const wire::TicketInfo& ticket, std::optional<MatchId> match) {
  for (const wire::PlayerInfo& member : ticket.players) {
    Player* const player = find(member.id);
    if (player == nullptr) continue;
    require(player->ticket == ticket.id && !player->match, "a ticket ends that was not waiting",
            ticket.id);
    player->ticket.reset();
    player->match = match;
  }
}

void Backend::hear(const wire::Match& match) {
  require(std::exchange(last_match_, match.id) < match.id, "two matches have the id", match.id);
  open_matches_.insert(match.id);
  for (const wire::Team& team : match.teams) {
    for (const wire::TicketInfo& ticket : team.tickets) end_ticket(ticket, match.id);
  }
}

void Backend::hear(const wire::Backfill& backfill) {
  tally_.add("backfills");
  for (const wire::Team& team : backfill.match.teams) {
    for (const wire::TicketInfo& ticket : team.tickets) end_ticket(ticket, backfill.match.id);
  }
}

void Backend::hear(const wire::TicketEnded& ended) {
  if (ended.code == Code::match_timeout) tally_.add("timeouts");
  require(ended.code == Code::match_timeout || ended.code == Code::cancelled, "a ticket ends with",
          ended.code);
  end_ticket(ended.ticket, std::nullopt);
}

void Backend::hear(const wire::TicketReturned& returned) {
  if (find(returned.players.front()) != nullptr) open_ticket(returned.requeued, returned.players);
}

void Backend::hear(const wire::ReadyCheck& check) {
  for (const PlayerId id : check.players) {
    Player* const player = find(id);
    if (player == nullptr) continue;
    require(player->match == check.match, "a player is asked about another's match", id);
    require(player->let_down_at < world().now() - least_between_ready_checks,
            "a player is asked again, though only a game server was missing", id);
    player->must_answer = true;
    player->acts_at = world().now() + world().between(0s, 3s);
  }
}

void Backend::hear(const wire::Assignment& assignment) {
  Player* const player = find(assignment.player);
  if (player == nullptr) return;
  require(player->match == assignment.match, "a player is assigned to another's match",
          assignment.player);
  world().after(world().between(0s, 2s),
                [this, assignment] { fleet_.join(assignment.instance, assignment.token); });
  if (!world().one_in(20)) return;
  player->is_guilty = true;
  world().after(world().between(3s, 8s),
                [this, assignment] { fleet_.quit(assignment.instance, assignment.player); });
}

void Backend::hear(const wire::Released& released) {
  Player* const player = find(released.player);
  if (player == nullptr) return;
  require(player->match == released.match, "a player is released from another's match",
          released.player);
  player->match.reset();
  player->must_answer = false;
}

void Backend::hear(const wire::MatchAborted& aborted) {
  require(open_matches_.erase(aborted.match) == 1, "a match ends twice", aborted.match);
  require(!fleet_.winners.contains(aborted.match) || fleet_.crashed.contains(aborted.match),
          "a game that was played is aborted", aborted.match);
  for (auto& [id, player] : players_) {
    if (player.match == aborted.match && aborted.code == Code::no_instance)
      player.let_down_at = world().now();
  }
}

void Backend::hear(const wire::Penalised& penalised) {
  const Player* const player = find(penalised.player);
  if (player == nullptr) return;
  tally_.add("penalties");
  require(player->is_guilty, "an innocent player is penalised", penalised.player);
}

void Backend::hear(const wire::GameEnded& ended) {
  require(open_matches_.erase(ended.match) == 1, "a match ends twice", ended.match);
  if (ended.reason == EndReason::instance_lost && fleet_.crashed.contains(ended.match)) return;
  tally_.add("games");
  require(
      ended.reason == EndReason::completed && ended.result.winner == fleet_.winners.at(ended.match),
      "a healthy game is lost", ended.match);
}

void Backend::hear(const wire::RatingsChanged& changed) {
  for (const wire::RatingUpdate& update : changed.updates) {
    if (Player* const player = find(update.player)) ++player->rated_games;
  }
}

}  // namespace muster::simulation
