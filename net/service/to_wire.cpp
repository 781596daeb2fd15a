#include "service/to_wire.hpp"

#include "service/outcomes.hpp"

namespace muster::net {
namespace {

wire::TicketInfo info_of(const Ticket& ticket, Time now) {
  wire::TicketInfo info{.id = ticket.id(),
                        .waited_ms = milliseconds_of(now - ticket.queued_at()),
                        .trace = ticket.trace(),
                        .party = ticket.party(),
                        .payload = std::string{ticket.payload()}};
  info.players.reserve(ticket.players().size());
  for (std::size_t position = 0; position < ticket.players().size(); ++position) {
    const Player player = ticket.player(position);
    info.players.push_back(
        {.id = player.id, .rating = player.rating, .payload = std::string{player.payload}});
  }
  return info;
}

wire::Team team_of(const Team& team, Time now, const Matchmaker& names) {
  wire::Team described{.rating = team.rating, .faction = static_cast<std::uint32_t>(team.faction)};
  described.tickets.reserve(team.tickets.size());
  auto role = team.roles.begin();
  for (const Ticket& ticket : team.tickets) {
    for (wire::PlayerInfo& player : described.tickets.emplace_back(info_of(ticket, now)).players) {
      if (role != team.roles.end()) player.role = names.name_of(*role++);
    }
  }
  for (const Bot& bot : team.bots) described.bots.push_back({bot.rating, name_of(bot.role, names)});
  return described;
}

}  // namespace

std::string name_of(std::optional<RoleId> role, const Matchmaker& names) {
  return std::string{role ? names.name_of(*role) : ""};
}

wire::TicketInfo to_wire(const Ticket& ticket, Time now, const Matchmaker& names) {
  wire::TicketInfo info = info_of(ticket, now);
  info.mode = names.name_of(ticket.mode());
  return info;
}

wire::Match to_wire(const Match& match, const Matchmaker& names) {
  const ModeRules& rules = names.rules(match.mode);
  wire::Match described{.id = match.id,
                        .mode = rules.name,
                        .is_casual = !match.ranked,
                        .rules_version = match.rules_version};
  if (match.datacenter) described.datacenter = names.name_of(*match.datacenter);
  described.teams.reserve(match.teams.size());
  for (const Team& team : match.teams) described.teams.push_back(team_of(team, match.time, names));
  for (const std::string& name : rules.same) {
    const std::string_view value = match.tickets.front().attribute(name);
    if (!value.empty()) described.attributes.push_back({name, std::string{value}});
  }
  for (const Attribute& item : match.shared_items)
    described.attributes.push_back({std::string{item.name}, std::string{item.value}});
  return described;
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
  return {assignment.match,         assignment.player, assignment.endpoint.address,
          assignment.endpoint.port, assignment.token,  assignment.instance,
          assignment.trace};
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
    described.standings.push_back({mode, standing.rating, standing.games, standing.streak});
  return described;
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
