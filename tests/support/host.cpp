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

void Recorder::on_match_found(const Match& match) {
  Game& game = games.emplace_back();
  game.time = match.time;
  note("match", match.time, static_cast<std::uint64_t>(match.id));
  for (const Team& team : match.teams) {
    game.teams.emplace_back();
    for (const Ticket& ticket : team.tickets) {
      game.teams.back().push_back({ticket.id(), ticket.players().size(), ticket.rating()});
      note("seat", ticket.queued_at(), static_cast<std::uint64_t>(ticket.trace()));
    }
  }
}

void Recorder::on_match_failed(const MatchFailed& event) {
  failed.push_back({event.ticket.id(), event.cause, {}});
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
