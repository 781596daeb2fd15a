#include "live_judge.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <utility>

#include "harness.hpp"

namespace muster::bench {
namespace {

/// The engine keeps its limits to a thousandth.
constexpr double rounding = 0.001;

bool is_within(double distance, double base, double growth, std::optional<double> most,
               double wait_seconds) {
  return distance <= std::min(base + growth * wait_seconds, most.value_or(distance)) + rounding;
}

double level_of(const LiveTicket& ticket) {
  double sum = 0;
  for (const LiveTicket::Member& member : ticket.members) sum += member.level;
  return sum / static_cast<double>(ticket.members.size());
}

}  // namespace

void LiveJudge::on_match_found(const Match& match) {
  games_.push_back({match.tickets.size(), match.datacenter});
  for (std::size_t number = 0; const Team& team : match.teams) {
    for (std::size_t role = roles_.size(); const Ticket& ticket : team.tickets) {
      const LiveTicket& sent = traffic_[static_cast<std::size_t>(ticket.trace())];
      seats_.push_back({&sent, number, role, in_seconds(match.time - sent.arrival)});
      role += sent.members.size();
    }
    roles_.insert(roles_.end(), team.roles.begin(), team.roles.end());
    ++number;
  }
}

std::string_view LiveJudge::fault() {
  std::string_view fault = was_any_rejected_ ? "a ticket was rejected" : "";
  for (std::span<const Seat> rest = seats_; const Game& game : games_) {
    if (fault.empty()) fault = fault_in(game, rest.first(game.seats));
    rest = rest.subspan(game.seats);
  }
  seated_tickets_ += seats_.size();
  games_.clear();
  seats_.clear();
  roles_.clear();
  return fault;
}

std::string_view LiveJudge::fault_in(const Game& game, std::span<const Seat> seats) {
  std::string shared_maps = "abcde";
  for (const Seat& seat : seats) {
    const LiveTicket& ticket = *seat.ticket;
    auto is_seated = is_seated_[static_cast<std::size_t>(&ticket - traffic_.data())];
    if (is_seated) return "a ticket was seated twice";
    is_seated = true;
    if (ticket.cancel && in_seconds(*ticket.cancel - ticket.arrival) < seat.wait_seconds)
      return "a cancelled ticket was seated";
    for (const LiveTicket::Member& member : ticket.members) {
      if (!rules_.base_ping) break;
      const Ping ping = member.pings.at(static_cast<std::size_t>(game.datacenter.value()));
      if (!is_within(1000 * in_seconds(ping.time), *rules_.base_ping, rules_.ping_growth_per_second,
                     rules_.max_ping, seat.wait_seconds))
        return "a ping is too high";
    }
    if (!ticket.maps.empty())
      std::erase_if(shared_maps,
                    [&](char map) { return ticket.maps.find(map) == std::string::npos; });
    for (const Seat& other : seats) {
      if (const std::string_view fault = fault_between(seat, other); !fault.empty()) return fault;
    }
  }
  if (!rules_.dimensions.empty() && shared_maps.empty()) return "no map suits everybody";
  return fault_in_teams(seats);
}

std::string_view LiveJudge::fault_in_teams(std::span<const Seat> seats) const {
  std::vector<int> players(static_cast<std::size_t>(rules_.team_count));
  std::map<std::pair<std::size_t, RoleId>, int> in_role;
  for (const Seat& seat : seats) {
    players.at(seat.team) += static_cast<int>(seat.ticket->members.size());
    for (std::size_t at = seat.first_role;
         const LiveTicket::Member& member : seat.ticket->members) {
      if (rules_.roles.empty()) break;
      const RoleId role = roles_.at(at++);
      if (std::ranges::count(member.roles(), role) == 0) return "a role was not asked for";
      if (++in_role[{seat.team, role}] > rules_.roles.at(static_cast<std::size_t>(role)).seats)
        return "a team has too many of one role";
    }
  }
  const double longest_wait = std::ranges::max(seats, {}, &Seat::wait_seconds).wait_seconds;
  const bool has_bots = rules_.bot_fill_after && longest_wait >= in_seconds(*rules_.bot_fill_after);
  const auto [least, most] = std::ranges::minmax(players);
  return least < (has_bots ? 1 : rules_.team_size) || most > rules_.team_size
             ? "a team has the wrong size"
             : "";
}

std::string_view LiveJudge::fault_between(const Seat& ours, const Seat& theirs) const {
  const LiveTicket::Member& leader = theirs.ticket->members.front();
  if (!is_within(std::abs(ours.ticket->members.front().rating - leader.rating), rules_.base_window,
                 rules_.window_growth_per_second, rules_.max_window, ours.wait_seconds))
    return "a ticket is outside a window";
  if (!rules_.same.empty() && ours.ticket->region != theirs.ticket->region)
    return "two regions meet";
  if (!rules_.dimensions.empty() && std::abs(level_of(*ours.ticket) - level_of(*theirs.ticket)) >
                                        rules_.dimensions.back().within + rounding)
    return "two levels are too far apart";
  // Lists name only the first player of a ticket.
  if (ours.team != theirs.team && ours.wait_seconds < in_seconds(rules_.recent_opponent_time) &&
      std::ranges::count(ours.ticket->recent, leader.id) > 0)
    return "recent opponents meet";
  return {};
}

}  // namespace muster::bench
