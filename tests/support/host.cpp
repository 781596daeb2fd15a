#include "support/host.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace muster::test {

ModeRules mode(int team_size, int team_count) {
  return {.name = "test", .team_size = team_size, .team_count = team_count};
}

Options small_options() {
  return {.threads = 1, .queue_bytes = std::size_t{64} << 10U, .submitting_threads = 1};
}

std::vector<TicketId> Recorder::Game::tickets() const {
  std::vector<TicketId> ids;
  for (const std::vector<Seat>& team : teams) {
    for (const Seat& seat : team) ids.push_back(seat.ticket);
  }
  std::ranges::sort(ids);
  return ids;
}

std::size_t Recorder::Game::team_of(TicketId ticket) const {
  const auto has_it = [&](const auto& team) {
    return std::ranges::count(team, ticket, &Seat::ticket) > 0;
  };
  return static_cast<std::size_t>(std::ranges::find_if(teams, has_it) - teams.begin());
}

RoleId Recorder::Game::role_of(TicketId solo) const {
  return std::ranges::find(teams.at(team_of(solo)), solo, &Seat::ticket)->roles.at(0);
}

std::vector<std::size_t> Recorder::Game::humans() const {
  std::vector<std::size_t> counts;
  for (const std::vector<Seat>& team : teams) {
    counts.push_back(0);
    for (const Seat& seat : team) counts.back() += seat.size;
  }
  return counts;
}

std::string Recorder::Game::shape() const {
  std::vector<std::vector<std::size_t>> sizes;
  for (const std::vector<Seat>& team : teams) {
    std::ranges::transform(team, std::back_inserter(sizes.emplace_back()), &Seat::size);
    std::ranges::sort(sizes.back(), std::greater{});
  }
  std::ranges::sort(sizes, std::greater{});

  std::string text;
  for (const char* before = ""; const std::vector<std::size_t>& team : sizes) {
    for (const std::size_t size : team) text += std::exchange(before, "+") + std::to_string(size);
    before = " v ";
  }
  return text;
}

void Recorder::on_accepted(const Accepted& event) {
  accepted.push_back(event.ticket.id());
  note("accepted", event.time, static_cast<std::uint64_t>(event.ticket.id()));
}

void Recorder::on_rejected(const Rejected& event) {
  rejected.push_back({event.ticket.id(), event.code, std::string{event.reason}});
  note("rejected", event.time, static_cast<std::uint64_t>(event.ticket.id()));
}

Recorder::Game Recorder::copy_of(const Match& match) {
  Game game;
  game.time = match.time;
  game.id = match.id;
  game.rules_version = match.rules_version;
  game.datacenter = match.datacenter;
  for (const Attribute& item : match.shared_items) game.shared_items.emplace_back(item.value);
  note("match", match.time, static_cast<std::uint64_t>(match.id));
  if (match.datacenter) note("in", match.time, static_cast<std::uint64_t>(*match.datacenter));
  for (const Team& team : match.teams) {
    game.teams.emplace_back();
    game.bots.emplace_back(team.bots.begin(), team.bots.end());
    game.ratings.push_back(team.rating);
    game.factions.push_back(team.faction);
    for (std::span<const RoleId> roles = team.roles; const Ticket& ticket : team.tickets) {
      const auto own = roles.first(std::min(roles.size(), ticket.players().size()));
      roles = roles.subspan(own.size());
      game.teams.back().push_back(
          {ticket.id(), ticket.players().size(), ticket.rating(), {own.begin(), own.end()}});
      note("seat", ticket.queued_at(), static_cast<std::uint64_t>(ticket.trace()));
      for (const RoleId role : own) note("role", match.time, static_cast<std::uint64_t>(role));
    }
  }
  return game;
}

void Recorder::on_match_found(const Match& match) {
  games.push_back(copy_of(match));
}

void Recorder::on_backfill_found(const BackfillFound& event) {
  Game& game = backfills.emplace_back(copy_of(event.match));
  game.revision = event.revision;
  game.open_seats = event.open_seats;
}

void Recorder::on_offer_ended(const OfferEnded& event) {
  ended_offers.push_back(event);
  note("offer ended", event.time, static_cast<std::uint64_t>(event.match));
}

void Recorder::on_plugin_failed(const PluginFailed& event) {
  plugin_faults.emplace_back(event.reason);
}

void Recorder::on_match_failed(const MatchFailed& event) {
  failed.push_back(
      {event.ticket.id(), event.cause,
       explains_timeouts && event.explain ? event.explain().summary : std::string{event.reason}});
  note("failed", event.time, static_cast<std::uint64_t>(event.ticket.id()));
}

void Recorder::on_cancel_answered(const CancelAnswered& event) {
  answers.push_back(event);
  note("answered", event.time, static_cast<std::uint64_t>(event.request));
}

void Recorder::on_queue_changed(const QueueChanged& event) {
  changes.push_back(event);
  note("players", event.time, event.counts.players);
}

void Recorder::note(const char* what, Time time, std::uint64_t number) {
  transcript += std::to_string(time.time_since_epoch().count()) + ' ' + what + ' ' +
                std::to_string(number) + '\n';
}

Host::Host(const Rules& rules, const Options& options) : matchmaker{rules, options} {}

Host::Host(const ModeRules& only, const Options& options) : Host{Rules{.modes = {only}}, options} {}

TicketId Host::party(const std::vector<double>& ratings, TicketRequest request) {
  std::vector<Player> players;
  players.reserve(ratings.size());
  for (const double rating : ratings) players.push_back({PlayerId{next_player++}, rating});
  request.players = players;
  return matchmaker.enqueue(request).value();
}

TicketId Host::join(std::vector<Player> players, TicketRequest request) {
  for (Player& player : players) player.id = PlayerId{next_player++};
  request.players = players;
  return matchmaker.enqueue(request).value();
}

std::optional<Code> Host::objection_to(std::vector<Player> players, TicketRequest request) {
  for (Player& player : players) player.id = PlayerId{next_player++};
  request.players = players;
  const Result<TicketId> ticket = matchmaker.enqueue(request);
  if (!ticket) return ticket.error().code;
  admit({});
  if (rejected.empty() || rejected.back().ticket != ticket.value()) return std::nullopt;
  return rejected.back().code;
}

std::vector<TicketId> Host::parties(const std::vector<std::size_t>& sizes, double rating,
                                    const TicketRequest& request) {
  std::vector<TicketId> tickets;
  tickets.reserve(sizes.size());
  for (const std::size_t size : sizes) tickets.push_back(party(std::vector(size, rating), request));
  return tickets;
}

std::vector<std::string> Host::shapes() const {
  std::vector<std::string> all;
  std::ranges::transform(games, std::back_inserter(all), &Game::shape);
  return all;
}

}  // namespace muster::test
