#pragma once

#include <string_view>
#include <vector>

#include "muster/backfill.hpp"
#include "muster/store/archive.hpp"

namespace muster::store {

void fields(auto& archive, Ping& ping) {
  archive(ping.datacenter, ping.time);
}

void fields(auto& archive, Attribute& attribute) {
  archive(attribute.name, attribute.value, attribute.player);
}

// A request only views its lists. So it is read into the struct below, which has the same fields.

inline void fields(Writer& write, Player& player) {
  write(player.id, player.rating, player.payload, player.roles, player.pings, player.streak);
}

inline void fields(Writer& write, TicketRequest& ticket) {
  write(ticket.mode, ticket.ranked, ticket.ignore_window, ticket.no_fill, ticket.queued_at,
        ticket.party, ticket.trace, ticket.payload, ticket.attributes, ticket.recent,
        ticket.blocked, ticket.players);
}

/// Holds the lists that `request` views. Its texts view the record. Only move it: a copy's
/// request would view the original's lists.
struct ReadTicket {
  struct Lists {
    std::vector<RoleId> roles;
    std::vector<Ping> pings;
  };

  TicketRequest request;
  std::vector<Attribute> attributes;
  std::vector<PlayerId> recent;
  std::vector<PlayerId> blocked;
  std::vector<Player> players;
  std::vector<Lists> lists;
};

inline void fields(Reader& read, ReadTicket& held) {
  TicketRequest& ticket = held.request;
  read(ticket.mode, ticket.ranked, ticket.ignore_window, ticket.no_fill, ticket.queued_at,
       ticket.party, ticket.trace, ticket.payload, held.attributes, held.recent, held.blocked);
  held.players.resize(read.read_count());
  held.lists.resize(held.players.size());
  for (std::size_t at = 0; at < held.players.size(); ++at) {
    Player& player = held.players[at];
    read(player.id, player.rating, player.payload, held.lists[at].roles, held.lists[at].pings,
         player.streak);
    player.roles = held.lists[at].roles;
    player.pings = held.lists[at].pings;
  }
  ticket.attributes = held.attributes;
  ticket.recent = held.recent;
  ticket.blocked = held.blocked;
  ticket.players = held.players;
}

inline void transfer(Writer& write, const std::vector<SavedTicket>& tickets) {
  write(tickets.size());
  for (const SavedTicket& ticket : tickets) write(ticket.view().id(), ticket.request());
}

inline void transfer(Reader& read, std::vector<SavedTicket>& tickets) {
  for (std::size_t count = read.read_count(); count > 0; --count) {
    const auto id = read.read<TicketId>();
    tickets.emplace_back(read.read<ReadTicket>().request, id);
  }
}

inline void fields(Writer& write, OfferedTeam& team) {
  write(team.parties, team.open_seats);
}

struct ReadTeam {
  std::vector<ReadTicket> held;
  std::vector<TicketRequest> parties;
  std::size_t open_seats = 0;
};

inline void fields(Reader& read, ReadTeam& team) {
  read(team.held, team.open_seats);
  for (const ReadTicket& ticket : team.held) team.parties.push_back(ticket.request);
}

}  // namespace muster::store
