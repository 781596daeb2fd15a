#include "simulation/games.hpp"

#include <algorithm>
#include <deque>

namespace muster::cli {

Games::Games(const Traffic& traffic)
    : traffic_{traffic}, has_leavers_{std::ranges::any_of(traffic.extras, [](const Extras& extras) {
        return extras.leave.has_value();
      })} {}

void Games::started(const Match& match) {
  if (!has_leavers_) return;
  const std::size_t leavers_before = leavers_.size();
  Game game{.mode = match.mode,
            .datacenter = match.datacenter,
            .open_seats = std::vector<std::size_t>(match.teams.size())};
  seat(match, game);
  if (leavers_.size() > leavers_before) games_.emplace(match.id, std::move(game));
}

void Games::backfilled(const BackfillFound& event) {
  Game& game = games_.at(event.match.id);
  game.revision = event.revision;
  seat(event.match, game);
}

const Arrival& Games::version_of(std::size_t arrival) const {
  const auto version = versions_.find(arrival);
  return version == versions_.end() ? traffic_.arrivals[arrival] : *version->second;
}

void Games::seat(const Match& match, Game& game) {
  for (std::size_t team = 0; team < match.teams.size(); ++team) {
    std::span<const RoleId> roles = match.teams[team].roles;
    for (const Ticket& ticket : match.teams[team].tickets) {
      Party party{.arrival = static_cast<std::size_t>(ticket.trace()), .team = team};
      for (const Person& person : traffic_.players_of(version_of(party.arrival))) {
        const std::size_t position = party.players.size();
        party.players.push_back(
            {position, roles.empty() ? std::nullopt : std::optional{roles[position]}});
        if (const auto stay = traffic_.extras[person.extras].leave)
          leavers_.emplace(match.time + *stay, match.id, game.parties.size(), position);
      }
      roles = roles.subspan(std::min(roles.size(), party.players.size()));
      std::size_t& open = game.open_seats[team];
      open -= ticket.no_fill() ? open : std::min(open, party.players.size());
      game.parties.push_back(std::move(party));
    }
  }
}

std::optional<Time> Games::next_leaver() const {
  if (leavers_.empty()) return std::nullopt;
  return std::get<Time>(*leavers_.begin());
}

void Games::offer_seats(Time now, Matchmaker& matchmaker) {
  std::set<MatchId> changed;
  while (next_leaver().value_or(Time::max()) <= now) {
    const auto [time, id, number, position] = leavers_.extract(leavers_.begin()).value();
    Game& game = games_.at(id);
    Party& party = game.parties[number];
    party.players.erase(std::ranges::find(party.players, position, &Submission::Seated::position));
    if (!version_of(party.arrival).no_fill) ++game.open_seats[party.team];
    changed.insert(id);
  }
  for (const MatchId id : changed) offer(id, games_.at(id), matchmaker);
}

void Games::offer(MatchId id, Game& game, Matchmaker& matchmaker) const {
  std::deque<Submission> submissions;
  std::vector<std::vector<TicketRequest>> parties(game.open_seats.size());
  for (const Party& party : game.parties) {
    if (party.players.empty()) continue;
    parties[party.team].push_back(submissions.emplace_back().of(traffic_, version_of(party.arrival),
                                                                party.arrival, party.players));
    parties[party.team].back().mode = game.mode;
  }
  // A match that everybody has left only withdraws its offer.
  std::vector<OfferedTeam> teams;
  for (std::size_t team = 0; team < parties.size() && !submissions.empty(); ++team)
    teams.push_back({parties[team], game.open_seats[team]});
  // A refusal means that the mode has closed or changed, and then the seats stay empty.
  const auto revision = matchmaker.offer(
      {.match = id, .revision = game.revision, .teams = teams, .datacenter = game.datacenter});
  if (revision) game.revision = revision.value();
}

}  // namespace muster::cli
