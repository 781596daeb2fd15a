#include "server/service/to_wire.hpp"

#include "base/numbers.hpp"
#include "muster/attributes.hpp"
#include "server/service/outcomes.hpp"

namespace muster::net {
namespace {

// These write over what was there. A tick's matches are alike, so the lists keep their memory.

void describe(const Ticket& ticket, Time now, wire::TicketInfo& info) {
  info.id = ticket.id();
  info.waited_ms = milliseconds_of(now - ticket.queued_at());
  info.trace = ticket.trace();
  info.party = ticket.party();
  set_text(info.payload, ticket.payload());
  set_text(info.traceparent, ticket.attribute(attributes::traceparent));
  info.players.resize(ticket.players().size());
  for (std::size_t position = 0; wire::PlayerInfo & described : info.players) {
    const Player player = ticket.player(position++);
    described.id = player.id;
    described.rating = player.rating;
    set_text(described.payload, player.payload);
  }
}

void describe(const Team& team, Time now, const Matchmaker& names, wire::Team& described) {
  described.rating = team.rating;
  described.faction = static_cast<std::uint32_t>(team.faction);
  described.tickets.resize(team.tickets.size());
  auto role = team.roles.begin();
  for (std::size_t at = 0; at < team.tickets.size(); ++at) {
    describe(team.tickets[at], now, described.tickets[at]);
    const std::string_view mode = names.name_of(team.tickets[at].mode());
    for (std::size_t position = 0; wire::PlayerInfo & player : described.tickets[at].players) {
      set_text(player.role, role == team.roles.end() ? "" : names.name_of(*role++));
      player.rating = attributes::rating_in(team.tickets[at], position++, mode, player.role).rating;
    }
  }
  described.bots.clear();
  for (const Bot& bot : team.bots) described.bots.push_back({bot.rating, name_of(bot.role, names)});
}

}  // namespace

std::string name_of(std::optional<RoleId> role, const Matchmaker& names) {
  return std::string{role ? names.name_of(*role) : ""};
}

wire::TicketInfo to_wire(const Ticket& ticket, Time now, const Matchmaker& names) {
  wire::TicketInfo info;
  describe(ticket, now, info);
  info.mode = names.name_of(ticket.mode());
  return info;
}

void describe(const Match& match, const Matchmaker& names, wire::Match& described) {
  const ModeRules& rules = names.rules(match.mode);
  described.id = match.id;
  described.mode = rules.name;
  described.is_casual = !match.ranked;
  described.rules_version = match.rules_version;
  set_text(described.datacenter, match.datacenter ? names.name_of(*match.datacenter) : "");
  described.teams.resize(match.teams.size());
  for (std::size_t at = 0; at < match.teams.size(); ++at)
    describe(match.teams[at], match.time, names, described.teams[at]);
  described.attributes.clear();
  for (const std::string& name : rules.same) {
    const std::string_view value = match.tickets.front().attribute(name, 0);
    if (!value.empty()) described.attributes.push_back({name, std::string{value}});
  }
  for (const Attribute& item : match.shared_items)
    described.attributes.push_back({std::string{item.name}, std::string{item.value}});
}

wire::Party to_wire(const Party& party, const Matchmaker& names) {
  const bool is_queued = party.stage == Party::Stage::queued;
  wire::Party described{.id = party.id,
                        .leader = party.leader,
                        .stage = party.stage,
                        .mode = std::string{names.name_of(party.wish.mode)},
                        .is_casual = !party.wish.ranked,
                        .ticket = is_queued ? party.ticket.value_or(TicketId{}) : TicketId{},
                        .can_rematch = party.can_rematch};
  for (const Party::Member& member : party.members)
    described.members.push_back(
        {member.player.id, member.player.id == party.leader, member.is_ready, member.is_in_match});
  return described;
}

wire::HeldMatch to_wire(const HeldMatch& match, const Matchmaker& names) {
  wire::HeldMatch described{match.id, match.mode, match.instance.value_or(InstanceId{})};
  for (const HeldMatch::Seat& seat : match.seats)
    described.seats.push_back({seat.player, static_cast<std::uint32_t>(seat.team),
                               name_of(seat.role, names), seat.presence, seat.is_played_by_bot});
  return described;
}

wire::Assignment to_wire(const Assignment& assignment) {
  return {assignment.match,         assignment.player,     assignment.endpoint.address,
          assignment.endpoint.port, assignment.token,      assignment.instance,
          assignment.trace,         assignment.traceparent};
}

wire::ServerRequested to_wire(const InstanceRequested& request, const Matchmaker& names) {
  const auto& [build, datacenter, mode] = request.spec;
  wire::ServerRequested described{request.match,   mode,
                                  build,           datacenter,
                                  !request.ranked, static_cast<std::uint32_t>(request.teams)};
  described.request = request.instance;
  for (const RosterSeat& seat : request.roster)
    described.roster.push_back({seat.player, static_cast<std::uint32_t>(seat.team), seat.rating,
                                name_of(seat.role, names), seat.payload, seat.ticket_payload,
                                seat.traceparent});
  return described;
}

wire::Result to_wire(const GameResult& result) {
  wire::Result described{result.kind, static_cast<std::uint32_t>(result.winner)};
  for (const std::size_t place : result.places)
    described.places.push_back(static_cast<std::uint32_t>(place));
  for (const Figure& figure : result.figures)
    described.figures.push_back({figure.player, figure.name, figure.value});
  return described;
}

wire::Explanation to_wire(const Explanation& explanation) {
  wire::Explanation described{.summary = explanation.summary,
                              .pool = explanation.pool,
                              .waited_ms = milliseconds_of(explanation.wait),
                              .window = explanation.window,
                              .candidates = explanation.candidates,
                              .unexamined = explanation.unexamined};
  if (explanation.ping_limit)
    described.ping_limit_us = static_cast<std::uint32_t>(explanation.ping_limit->count());
  if (explanation.matches_in) described.matches_in_ms = milliseconds_of(*explanation.matches_in);
  for (const auto& [rule, tickets] : explanation.removed)
    described.removed.push_back({rule, tickets});
  return described;
}

wire::Profile to_wire(const Profile& profile) {
  wire::Profile described{.recent_opponents = profile.recent_opponents};
  for (const auto& [mode, standing] : profile.modes)
    described.standings.push_back({mode, standing.rating, standing.games, standing.streak,
                                   standing.deviation, standing.volatility});
  return described;
}

const wire::Match* match_in(const wire::Event& event) {
  const auto* const backfill = std::get_if<wire::Backfill>(&event.body);
  return backfill != nullptr ? &backfill->match : std::get_if<wire::Match>(&event.body);
}

std::vector<wire::ModeCount> mode_counts(const Matchmaker& matchmaker) {
  std::vector<wire::ModeCount> counts;
  for (const ModeRules& mode : matchmaker.rules().modes) {
    const QueueCounts waiting = matchmaker.counts(*matchmaker.find_mode(mode.name));
    counts.push_back({mode.name, waiting.tickets, waiting.players});
  }
  return counts;
}

}  // namespace muster::net
