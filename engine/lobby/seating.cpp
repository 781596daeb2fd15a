#include "lobby/seating.hpp"

#include <deque>
#include <set>

#include "matching/rules/layout.hpp"
#include "muster/attributes.hpp"

namespace muster::lobby {
namespace {

Player player_in(const Game& game, const Seat& seat) {
  return game.tickets[seat.ticket].view().player(seat.position);
}

RatedPlayer rated_as_seated(const Game& game, const Seat& seat, const Matchmaker* names) {
  const std::string_view role = seat.role && names != nullptr ? names->name_of(*seat.role) : "";
  const auto [rating, is_for_role] =
      attributes::rating_in(game.tickets[seat.ticket].view(), seat.position, game.spec.mode, role);
  return {.id = seat.player,
          .rating = std::clamp(rating, -limits::rating, limits::rating),
          .role = std::string{is_for_role ? role : ""}};
}

std::size_t players_of(const Team& team) {
  std::size_t players = 0;
  for (const Ticket& ticket : team.tickets) players += ticket.players().size();
  return players;
}

/// Those of one ticket who still have their seats, as a request that views the lists beside it.
struct Remnant {
  Remnant(const Game& game, std::size_t ticket) : request{game.tickets[ticket].request()} {
    for (const Attribute& attribute : request.attributes) {
      if (!attribute.player) attributes.push_back(attribute);
    }
    for (const Seat& seat : game.seats) {
      if (seat.ticket != ticket || !seat.is_held()) continue;
      team = seat.team;
      for (const Attribute& attribute : request.attributes) {
        if (attribute.player == seat.position)
          attributes.push_back({attribute.name, attribute.value, players.size()});
      }
      players.push_back(player_in(game, seat));
      if (seat.role) players.back().roles = {&*seat.role, 1};
    }
    request.players = players;
    request.attributes = attributes;
  }

  TicketRequest request;
  std::size_t team = 0;
  std::vector<Player> players;
  std::vector<Attribute> attributes;
};

// Such a game takes whoever comes, so it needs no second team and goes on without anybody.
void open_empty_seats(Game& game, const ModeRules& rules) {
  game.rules.backfill = true;
  game.rules.missing = Missing::drop;
  game.least_teams = 0;
  const matching::Layout layout{rules};
  for (std::size_t team = 0; team < std::min(game.teams.size(), layout.teams().size()); ++team) {
    const std::size_t size = layout.teams()[team].size;
    game.teams[team].open_seats = size - std::min(size, game.teams[team].bots.size());
  }
}

// Whether the absence of `other` is a reason for `leaver` to be absent too. For one who has
// disconnected, those who went before them were counted at that moment.
bool is_missed_by(const Seat& leaver, const Seat& other, bool other_has_come) {
  using enum Seat::State;
  if (&other == &leaver || (!other.is_rated && !other_has_come)) return false;
  if (leaver.state == disconnected) return !other_has_come && !other.is_excused;
  if (leaver.state == playing) return other.state >= disconnected;
  return other.state == gone && !other.is_excused;
}

bool counts_as_leaver(const Game& game, const Seat& seat) {
  if (seat.state < Seat::State::disconnected || seat.is_eliminated) return false;
  const bool is_excused = seat.is_held() ? may_leave(game, seat) : seat.is_excused;
  return !is_excused || seat.was_not_asked;
}

}  // namespace

Game game_for(const Match& match, const ModeRules& rules, std::string_view datacenter) {
  Game game{.id = match.id,
            .spec = {rules.lobby.build, std::string{datacenter}, rules.name},
            .ranked = match.ranked,
            .datacenter = match.datacenter,
            .rules = rules.lobby,
            .ratings = rating_rules_of(rules)};
  std::size_t players = 0;
  for (const Team& team : match.teams) {
    game.teams.push_back({team.faction, {team.bots.begin(), team.bots.end()}});
    players += players_of(team);
    if (team.tickets.empty()) continue;
    game.least_teams = std::min<std::size_t>(game.least_teams + 1, 2);
    const std::string_view build = team.tickets.front().attribute("build", 0);
    if (!build.empty() && std::ranges::count(rules.same, "build") > 0) game.spec.build = build;
  }
  if (rules.factions.empty()) {
    for (std::size_t team = 0; team < game.teams.size(); ++team) game.teams[team].faction = team;
  }
  if (rules.lobby.drop_in) open_empty_seats(game, rules);
  const std::size_t usually = game.rules.missing == Missing::drop ? 1 : players;
  game.least_players = std::min(players, rules.lobby.least_players
                                             ? static_cast<std::size_t>(*rules.lobby.least_players)
                                             : usually);
  return game;
}

std::span<Seat> add_seats(Game& game, const Match& match) {
  const std::size_t before = game.seats.size();
  for (std::size_t team = 0; team < match.teams.size(); ++team) {
    std::span<const RoleId> roles = match.teams[team].roles;
    for (const Ticket& ticket : match.teams[team].tickets) {
      for (std::size_t position = 0; const PlayerId player : ticket.players()) {
        Seat& seat = game.seats.emplace_back(Seat{player, game.tickets.size(), position++, team});
        if (roles.empty()) continue;
        seat.role = roles.front();
        roles = roles.subspan(1);
      }
      std::size_t& open = game.teams[team].open_seats;
      open -= ticket.no_fill() ? open : std::min(open, ticket.players().size());
      game.tickets.emplace_back(ticket);
    }
  }
  return std::span{game.seats}.subspan(before);
}

bool has_room_for(const Game& game, const Match& newcomers) {
  return std::ranges::equal(game.teams, newcomers.teams, [](const Side& side, const Team& team) {
    return players_of(team) <= side.open_seats;
  });
}

std::size_t held_players(const Game& game) {
  return static_cast<std::size_t>(std::ranges::count_if(game.seats, &Seat::is_held));
}

std::size_t open_seats(const Game& game) {
  std::size_t open = 0;
  for (const Side& team : game.teams) open += team.open_seats;
  return open;
}

bool is_worth_starting(const Game& game) {
  std::set<std::size_t> manned;
  for (const Seat& seat : game.seats) {
    if (seat.is_held()) manned.insert(seat.team);
  }
  return held_players(game) >= game.least_players && manned.size() >= game.least_teams;
}

bool may_leave(const Game& game, const Seat& seat) {
  if (seat.is_eliminated || seat.was_not_asked || seat.is_excused) return true;
  if (game.stage != Game::Stage::running) return game.lacks_instance() || game.has_lost_instance;

  const auto faction_of = [&](const Seat& one) { return game.teams[one.team].faction; };
  std::set<std::size_t> factions;
  for (const Side& team : game.teams) factions.insert(team.faction);
  const bool fills_seats = game.rules.bot_takeover || game.rules.backfill;
  bool had_opponent = false;
  bool has_opponent = false;
  for (const Seat& other : game.seats) {
    const bool is_opponent = faction_of(other) != faction_of(seat);
    const bool is_missing =
        is_missed_by(seat, other, game.presumes_joins || game.reports.contains(other.player));
    // Among many teams, a gap in one is no reason for the others to go.
    if (is_missing && !other.is_eliminated && !fills_seats &&
        (!is_opponent || factions.size() == 2))
      return true;
    had_opponent = had_opponent || (is_opponent && is_missing);
    has_opponent = has_opponent || (is_opponent && !is_missing && other.is_held());
  }
  return had_opponent && !has_opponent;
}

std::vector<RosterSeat> roster_of(const Game& game, const Matchmaker* names) {
  std::vector<RosterSeat> roster;
  for (const Seat& seat : game.seats) {
    if (!seat.is_held() && !seat.is_played_by_bot) continue;
    const Player player = player_in(game, seat);
    const Ticket ticket = game.tickets[seat.ticket].view();
    roster.push_back({seat.is_held() ? std::optional{seat.player} : std::nullopt, seat.team,
                      rated_as_seated(game, seat, names).rating, seat.role, seat.is_played_by_bot,
                      ticket.trace(), std::string{player.payload}, std::string{ticket.payload()},
                      std::string{ticket.attribute(attributes::traceparent)}});
  }
  for (std::size_t team = 0; team < game.teams.size(); ++team) {
    for (const Bot& bot : game.teams[team].bots)
      roster.push_back({std::nullopt, team, bot.rating, bot.role, true});
  }
  return roster;
}

GameRecord record_of(const Game& game, GameResult result, const Matchmaker* names) {
  GameRecord record{
      .match = game.id, .mode = game.spec.mode, .ranked = game.ranked, .result = std::move(result)};
  for (const Side& side : game.teams) {
    RatedTeam& team = record.teams.emplace_back(RatedTeam{.faction = side.faction});
    for (const Bot& bot : side.bots)
      team.unrated.push_back(std::clamp(bot.rating, -limits::rating, limits::rating));
  }
  for (const Seat& seat : game.seats) {
    if (!seat.is_rated) continue;
    record.teams[seat.team].players.emplace_back(rated_as_seated(game, seat, names)).has_left =
        counts_as_leaver(game, seat);
  }
  return record;
}

void offer_seats(Game& game, Matchmaker& matchmaker, Duration lifetime) {
  std::deque<Remnant> remnants;
  std::vector<std::vector<TicketRequest>> parties(game.teams.size());
  std::vector<OfferedTeam> teams;
  std::vector<PlayerId> barred;
  if (lifetime > Duration{}) {
    for (std::size_t ticket = 0; ticket < game.tickets.size(); ++ticket) {
      const Remnant& remnant = remnants.emplace_back(game, ticket);
      if (!remnant.players.empty()) parties[remnant.team].push_back(remnant.request);
    }
    // Nobody comes back into a game that they have left, perhaps on the other side. An offer has no
    // list for that, so its first party blocks them.
    const auto host = std::ranges::find_if(parties, [](const auto& team) { return !team.empty(); });
    barred.assign(host->front().blocked.begin(), host->front().blocked.end());
    for (const Seat& seat : game.seats) {
      const bool has_room = barred.size() + host->front().recent.size() < limits::avoided_players;
      if (game.stage == Game::Stage::running && !seat.is_held() && has_room)
        barred.push_back(seat.player);
    }
    // One who was dropped before the game may have been let in again.
    std::erase_if(barred, [&](PlayerId player) {
      return std::ranges::count(host->front().players, player, &Player::id) > 0;
    });
    host->front().blocked = barred;
    for (const Side& side : game.teams) teams.push_back({parties[teams.size()], side.open_seats});
  }
  const auto revision =
      matchmaker.offer({game.id, game.offer_revision, teams, game.datacenter, lifetime});
  if (revision) game.offer_revision = revision.value();
  game.has_offer = revision && !teams.empty();
}

}  // namespace muster::lobby
