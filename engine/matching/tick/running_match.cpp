#include "matching/tick/running_match.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "matching/intake/variant_builder.hpp"
#include "matching/ticket/encoded_ticket.hpp"

namespace muster::matching {
namespace {

Refusal invalid(std::string_view message) {
  return {Code::invalid_offer, message};
}

std::span<const RoleId> role_played(const Player& player) {
  return player.roles.first(std::min<std::size_t>(player.roles.size(), 1));
}

std::optional<Refusal> check_team(const OfferedTeam& team, std::size_t size, const Mode& mode,
                                  ModeId id) {
  std::vector<std::uint64_t> vacancies(mode.roles().all_vacant().begin(),
                                       mode.roles().all_vacant().end());
  std::size_t seats = std::min(team.open_seats, size + 1);
  for (const TicketRequest& party : team.parties) {
    if (const auto refusal = check_request(party)) return refusal;
    if (party.mode != id) return invalid("the parties of an offer must have one mode");
    seats += party.no_fill ? std::max(size, party.players.size()) : party.players.size();
    if (seats > size) break;
    if (party.no_fill && !mode.rules().allow_no_fill)
      return invalid("no_fill needs allow_no_fill in the mode's rules");
    EncodedTicket ticket{party, CommandKind::requeue};
    if (mode.objection_to_values(ticket.record()))
      return invalid("a player lacks a value that the mode's rules need");
    for (const Player& player : party.players) {
      if (!mode.roles().take(vacancies, std::array{mode.roles().accepted(role_played(player))})) {
        return invalid("a team has no seats for the roles that its players play");
      }
    }
  }
  if (seats > size) return invalid("a team's players and open seats are more than its size");
  return std::nullopt;
}

RecordCopy with_ratings_in_play(const SavedTicket& ticket, const Mode& mode) {
  TicketRequest request = ticket.request();
  std::vector<Player> players(request.players.begin(), request.players.end());
  for (std::size_t at = 0; at < players.size(); ++at) {
    std::optional<std::size_t> role;
    if (const RoleSet played = mode.roles().first_choice(players[at].roles))
      role = std::countr_zero(played);
    players[at].rating = rating_in_play(TicketRecord::of(ticket.view()), at, mode.rules(), role);
  }
  request.players = players;
  return RecordCopy{EncodedTicket{request, CommandKind::enqueue}.record()};
}

}  // namespace

std::optional<Refusal> RunningMatch::check(const Offer& offer, const ActiveRules& active_rules) {
  if (offer.lifetime <= Duration{} || offer.lifetime > limits::duration) {
    return invalid("an offer's lifetime must be over 0, and at most 1000000000 seconds");
  }
  const auto manned = std::ranges::find_if(
      offer.teams, [](const OfferedTeam& team) { return !team.parties.empty(); });
  if (manned == offer.teams.end()) return invalid("an offer needs at least one party that plays");
  const ModeId id = manned->parties.front().mode;
  if (!active_rules.availability().is_in_rules(id))
    return Refusal{Code::unknown_mode, "the rules in force have no such mode"};
  if (active_rules.availability().of(id).status == Availability::Status::closed)
    return Refusal{Code::mode_closed, "the mode is closed"};

  const Mode& mode = active_rules.modes()[static_cast<std::size_t>(id)];
  if (offer.teams.size() != mode.team_count())
    return invalid("an offer must list every team of its mode");
  if (mode.ping() && (!offer.datacenter || static_cast<std::size_t>(*offer.datacenter) >=
                                               active_rules.catalog().datacenters.size())) {
    return invalid("in a mode with base_ping, an offer must name its data centre");
  }
  if (mode.ping() &&
      (set_of(*offer.datacenter) & active_rules.availability().unclosed_datacenters()) == 0) {
    return Refusal{Code::datacenter_closed,
                   "the match's data centre is closed, or not in the rules in force"};
  }
  for (std::size_t team = 0; team < mode.team_count(); ++team) {
    if (const auto refusal =
            check_team(offer.teams[team], mode.layout().teams()[team].size, mode, id))
      return refusal;
  }
  return std::nullopt;
}

RunningMatch::RunningMatch(const Offer& offer) : datacenter_{offer.datacenter} {
  for (const OfferedTeam& team : offer.teams) {
    for (const TicketRequest& party : team.parties) add(party, open_seats_.size());
    open_seats_.push_back(team.open_seats);
  }
}

void RunningMatch::add(const Ticket& ticket, std::size_t team, std::span<const RoleId> roles) {
  add(SavedTicket{ticket}.request(), team, roles);
  open_seats_[team] = ticket.no_fill() ? 0 : open_seats_[team] - ticket.players().size();
}

void RunningMatch::add(TicketRequest request, std::size_t team, std::span<const RoleId> roles) {
  std::vector<Player> players(request.players.begin(), request.players.end());
  for (std::size_t at = 0; at < players.size(); ++at) {
    players[at].roles = roles.empty() ? role_played(players[at]) : roles.subspan(at, 1);
  }
  request.players = players;
  request.ignore_window = false;
  EncodedTicket encoded{request, CommandKind::enqueue};
  parties_.push_back({SavedTicket{encoded.record().view()}, team, RecordCopy{encoded.record()}});
}

void RunningMatch::prepare(const Mode& mode, Time since) {
  Points strength = 0;
  Points players = 0;
  for (Party& party : parties_) {
    if ((*party.record).has_variants) party.record = with_ratings_in_play(party.ticket, mode);
    strength += Points{mode.rating_of(*party.record)} * (*party.record).party_size;
    players += (*party.record).party_size;
  }
  CompiledValues values;
  for (Party& party : parties_) {
    (*party.record).rating = mode.rating_of(*party.record);
    mode.compile(*party.record, values);
    party.record = RecordCopy{*party.record, values};
    (*party.record).rating = static_cast<Rating>(strength / std::max<Points>(players, 1));
    (*party.record).queued_at = since;
  }
}

std::size_t RunningMatch::all_open_seats() const {
  return std::reduce(open_seats_.begin(), open_seats_.end());
}

void RunningMatch::as_offer(const std::function<void(Offer)>& visit) const {
  std::vector<std::vector<TicketRequest>> requests(open_seats_.size());
  for (const Party& party : parties_) requests[party.team].push_back(party.ticket.request());
  std::vector<OfferedTeam> teams;
  teams.reserve(requests.size());
  for (const auto& team : requests) teams.push_back({team, open_seats_[teams.size()]});
  visit({.teams = teams, .datacenter = datacenter_});
}

}  // namespace muster::matching
