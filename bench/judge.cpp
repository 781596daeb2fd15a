#include "judge.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "harness.hpp"

namespace muster::bench {

Judge::Judge(const Workload& workload, const Population& population)
    : rules_{workload.rules().modes.front()},
      population_{population},
      notes_(3 * population.tickets()),
      seats_(rules_.roles.empty() ? 0 : population.tickets()),
      seated_(population.tickets()) {
  seats_.clear();  // Unlike `reserve`, this has touched its pages before the clock runs.
}

void Judge::on_match_found(const Match& match) {
  if (notes_.size() - noted_ <= match.tickets.size() + match.teams.size()) {
    fault_ = "more tickets were seated than exist";
    return;
  }
  std::uint32_t* note = &notes_[noted_];
  for (const Team& team : match.teams) {
    for (const Ticket& ticket : team.tickets) *note++ = static_cast<std::uint32_t>(ticket.trace());
    *note++ = end_of_team;
  }
  *note++ = end_of_match;
  noted_ = static_cast<std::size_t>(note - notes_.data());
  if (!rules_.roles.empty()) note_seats(match);
}

void Judge::note_seats(const Match& match) {
  for (std::uint8_t number = 0; const Team& team : match.teams) {
    for (auto role = team.roles.begin(); const Ticket& ticket : team.tickets) {
      Seat& seat = seats_.emplace_back(
          Seat{static_cast<std::uint32_t>(ticket.trace()), number, match.datacenter.value()});
      seat.wait = match.time - ticket.queued_at();
      role = std::ranges::copy_n(role, std::ssize(ticket.players()), seat.roles.begin()).in;
    }
    ++number;
  }
}

Judge::Verdict Judge::verdict(Duration wait) {
  const double window = rules_.base_window + rules_.window_growth_per_second * in_seconds(wait);
  Verdict verdict{.fault = std::exchange(fault_, std::nullopt)};
  const std::span<const std::uint32_t> notes = std::span{notes_}.first(std::exchange(noted_, 0));

  std::size_t matches = 0;
  std::span<const Seat> seats = seats_;
  for (auto begin = notes.begin(); begin != notes.end(); ++matches) {
    const auto end = std::find(begin, notes.end(), end_of_match);
    const double spread = judge_match({begin, end}, verdict);
    if (spread > window) verdict.fault = "a match is wider than the window";
    verdict.mean_spread += spread;
    judge_pairs({begin, end}, wait, verdict);
    if (!seats.empty()) {
      const auto tickets = static_cast<std::size_t>(end - begin - rules_.team_count);
      judge_seats(seats.first(tickets), verdict);
      seats = seats.subspan(tickets);
    }
    begin = end + 1;
  }
  verdict.mean_spread /= static_cast<double>(std::max<std::size_t>(matches, 1));

  seats_.clear();
  for (const std::uint32_t note : notes) {
    if (note < end_of_team) seated_[note] = false;
  }
  return verdict;
}

void Judge::judge_seats(std::span<const Seat> seats, Verdict& verdict) const {
  std::array<std::array<int, 3>, 2> cast{};
  for (const Seat& seat : seats) {
    const double grown = *rules_.base_ping + rules_.ping_growth_per_second * in_seconds(seat.wait);
    const std::chrono::duration<double, std::milli> limit{std::min(grown, *rules_.max_ping) +
                                                          0.001};
    for (std::size_t at = 0; const Population::Wishes& player : population_.wishes(seat.ticket)) {
      const RoleId role = seat.roles.at(at++);
      if (std::ranges::count(player.roles(), role) == 0) verdict.fault = "a role was not asked for";
      if (++cast.at(seat.team).at(static_cast<std::size_t>(role)) >
          rules_.roles[static_cast<std::size_t>(role)].seats) {
        verdict.fault = "a team has too many of one role";
      }
      if (player.pings.at(static_cast<std::size_t>(seat.datacenter)).time > limit)
        verdict.fault = "a ping is too high";
    }
    for (const Seat& other : seats) {
      const double distance = std::abs(population_.party(seat.ticket).front().rating -
                                       population_.party(other.ticket).front().rating);
      if (distance >
          rules_.base_window + rules_.window_growth_per_second * in_seconds(seat.wait) + 0.001)
        verdict.fault = "a ticket is outside a window";
    }
  }
}

// Recent opponents count only if no ticket can have waited long enough to forget them.
void Judge::judge_pairs(std::span<const std::uint32_t> notes, Duration wait,
                        Verdict& verdict) const {
  const auto names = [this](std::span<const PlayerId> list, std::uint32_t other) {
    return other != end_of_team &&
           std::ranges::any_of(population_.party(other), [list](const Population::Member& member) {
             return std::ranges::count(list, member.id) > 0;
           });
  };
  for (std::size_t team = 0; const std::uint32_t ticket : notes) {
    if (ticket == end_of_team) {
      ++team;
      continue;
    }
    if (population_.home(ticket) != population_.home(notes.front()))
      verdict.fault = "a match has two regions or input devices";
    const auto [players, are_blocked] = population_.avoided(ticket);
    if (players.empty() || (!are_blocked && wait >= rules_.recent_opponent_time)) continue;
    for (std::size_t their_team = 0; const std::uint32_t other : notes) {
      if ((are_blocked || their_team != team) && names(players, other))
        verdict.fault = are_blocked ? "a blocked player is in the match" : "recent opponents meet";
      their_team += other == end_of_team ? 1 : 0;
    }
  }
}

// Returns the match's rating spread.
double Judge::judge_match(std::span<const std::uint32_t> notes, Verdict& verdict) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  std::size_t players = 0;
  for (const std::uint32_t note : notes) {
    if (note == end_of_team) {
      if (std::cmp_not_equal(players, rules_.team_size))
        verdict.fault = "a team has the wrong size";
      verdict.seated_players += std::exchange(players, 0);
      continue;
    }
    if (seated_[note]) verdict.fault = "a ticket was seated twice";
    seated_[note] = true;
    const std::span<const Population::Member> party = population_.party(note);
    players += party.size();
    lowest = std::min(lowest, party.front().rating);
    highest = std::max(highest, party.front().rating);
  }
  if (std::ranges::count(notes, end_of_team) != rules_.team_count) {
    verdict.fault = "a match has the wrong number of teams";
  }
  return highest - lowest;
}

}  // namespace muster::bench
