#include "c/ticket_reader.hpp"

#include <cmath>

#include "c/boundary.hpp"
#include "muster/attributes.hpp"

namespace muster::c {

Result<TicketRequest> TicketReader::read(const muster_ticket& ticket) {
  constexpr std::uint64_t known_flags = MUSTER_CASUAL | MUSTER_IGNORE_WINDOW | MUSTER_NO_FILL;
  if ((ticket.flags & ~known_flags) != 0)
    throw std::invalid_argument{"a flag needs a later libmuster"};
  const std::string_view modes = text_of(ticket.mode);
  const std::optional<ModeId> mode = names_.find_mode(modes.substr(0, modes.find('|')));
  if (!mode) return Refusal{Code::unknown_mode, "the rules have no such mode"};
  if (modes.find('|') != std::string_view::npos) attributes_.push_back({attributes::modes, modes});

  add_attributes(ticket.attributes, ticket.attribute_count, std::nullopt);
  for (const muster_player& player : read_list(ticket.players, ticket.player_count)) {
    if (const Verdict refusal = add_player(player)) return *refusal;
  }
  for (const std::uint64_t id : items_of(ticket.recent, ticket.recent_count))
    recent_.push_back(PlayerId{id});
  for (const std::uint64_t id : items_of(ticket.blocked, ticket.blocked_count))
    blocked_.push_back(PlayerId{id});
  return TicketRequest{.mode = *mode,
                       .players = players_,
                       .attributes = attributes_,
                       .ranked = (ticket.flags & MUSTER_CASUAL) == 0,
                       .ignore_window = (ticket.flags & MUSTER_IGNORE_WINDOW) != 0,
                       .recent = recent_,
                       .blocked = blocked_,
                       .no_fill = (ticket.flags & MUSTER_NO_FILL) != 0};
}

Verdict TicketReader::add_player(const muster_player& player) {
  std::vector<RoleId>& roles = roles_.emplace_back();
  for (const char* name : items_of(player.roles, player.role_count)) {
    if (const std::optional<RoleId> role = names_.find_role(text_of(name))) roles.push_back(*role);
  }
  if (roles.empty() && player.role_count > 0)
    return Refusal{Code::invalid_roles, "the rules have none of a player's roles"};

  std::vector<Ping>& pings = pings_.emplace_back();
  for (const muster_ping& ping : read_list(player.pings, player.ping_count)) {
    if (std::isnan(ping.milliseconds) || ping.milliseconds < 0 || ping.milliseconds > 1e6)
      return Refusal{Code::invalid_ping, "a ping must be from 0 to 1000000 ms"};
    if (const auto datacenter = names_.find_datacenter(text_of(ping.datacenter)))
      pings.push_back({*datacenter, Latency{std::lround(ping.milliseconds * 1000)}});
  }

  add_attributes(player.attributes, player.attribute_count, players_.size());
  const std::span<const char> payload =
      items_of(static_cast<const char*>(player.payload), player.payload_size);
  players_.push_back({PlayerId{player.id},
                      player.rating,
                      {payload.data(), payload.size()},
                      roles,
                      pings,
                      static_cast<int>(std::clamp<std::int64_t>(player.streak, -32'767, 32'767))});
  return std::nullopt;
}

void TicketReader::add_attributes(const muster_attribute* first, std::size_t count,
                                  std::optional<std::size_t> player) {
  for (const muster_attribute& attribute : read_list(first, count))
    attributes_.push_back({text_of(attribute.name), text_of(attribute.value), player});
}

}  // namespace muster::c
