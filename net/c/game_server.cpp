// The C library's game server.

#include "muster/game_server.hpp"

#include "c/boundary.hpp"

namespace c = muster::c;

struct muster_game_server {
  explicit muster_game_server(const muster::GameServerOptions& options) : agent{options} {}

  muster::GameServer agent;
  muster::wire::RosterSeat admitted;
};

namespace {

muster::GameServerOptions options_from(const muster_game_server_options& given) {
  muster::GameServerOptions options = muster::GameServerOptions::from_environment();
  const auto take = [](const char* text, std::string& option) {
    if (text != nullptr) option = text;
  };
  take(given.controller, options.controller);
  take(given.key, options.key);
  take(given.build, options.spec.build);
  take(given.datacenter, options.spec.datacenter);
  take(given.mode, options.spec.mode);
  take(given.address, options.endpoint.address);
  if (given.port > UINT16_MAX) throw std::invalid_argument{"a port is at most 65535"};
  if (given.port != 0) options.endpoint.port = static_cast<std::uint16_t>(given.port);
  return options;
}

muster_seat seat_from(const muster::wire::RosterSeat& seat) {
  return {0,
          static_cast<std::uint64_t>(seat.player.value_or(muster::PlayerId{})),
          0,
          seat.rating,
          seat.role.c_str(),
          seat.text_id.c_str(),
          seat.payload.c_str(),
          seat.payload.size(),
          seat.team,
          seat.player ? 0 : 1};
}

template <class Call>
muster_code with_agent(muster_game_server* server, const Call& call) {
  return c::without_exceptions([&] {
    call(c::required(server).agent);
    return MUSTER_OK;
  });
}

}  // namespace

muster_code muster_game_server_create(const muster_game_server_options* options,
                                      muster_game_server** server) {
  return c::without_exceptions([&] {
    c::required(server) = nullptr;
    *server = new muster_game_server{
        options_from(options != nullptr ? c::read(options) : muster_game_server_options{})};
    return MUSTER_OK;
  });
}

void muster_game_server_destroy(muster_game_server* server) {
  delete server;
}

muster_code muster_game_server_ready(muster_game_server* server) {
  return with_agent(server, [](muster::GameServer& agent) { agent.ready(); });
}

muster_code muster_game_server_poll(muster_game_server* server, uint32_t wait_ms) {
  return with_agent(
      server, [=](muster::GameServer& agent) { agent.poll(std::chrono::milliseconds{wait_ms}); });
}

muster_code muster_game_server_match(muster_game_server* server, muster_game* game) {
  return c::without_exceptions([&]() -> muster_code {
    const auto& match = c::required(server).agent.match();
    if (!match) return MUSTER_NONE;
    const muster::wire::RegisterPlayers& roster = server->agent.roster();
    return c::write(
        muster_game{0, static_cast<std::uint64_t>(match->match), match->mode.c_str(),
                    roster.seats.size(), roster.number, match->teams, match->is_casual ? 1 : 0},
        game);
  });
}

muster_code muster_game_server_seat(muster_game_server* server, size_t index, muster_seat* seat) {
  return c::without_exceptions([&]() -> muster_code {
    const auto& seats = c::required(server).agent.roster().seats;
    return index < seats.size() ? c::write(seat_from(seats[index]), seat) : MUSTER_NONE;
  });
}

muster_code muster_game_server_admit(muster_game_server* server, const char* token,
                                     muster_seat* seat) {
  return c::without_exceptions([&] {
    c::size_of(seat);  // First, as a token admits only once.
    auto admitted = c::required(server).agent.admit(c::text_of(token));
    if (!admitted) return c::fail(admitted.error());
    server->admitted = std::move(admitted).value();
    return c::write(seat_from(server->admitted), seat);
  });
}

muster_code muster_game_server_player_left(muster_game_server* server, uint64_t player) {
  return with_agent(
      server, [=](muster::GameServer& agent) { agent.player_left(muster::PlayerId{player}); });
}

muster_code muster_game_server_player_eliminated(muster_game_server* server, uint64_t player) {
  return with_agent(server, [=](muster::GameServer& agent) {
    agent.player_eliminated(muster::PlayerId{player});
  });
}

muster_code muster_game_server_end_game(muster_game_server* server, const muster_result* result) {
  return with_agent(server, [=](muster::GameServer& agent) {
    const muster_result given = c::read(result);
    if (given.kind > MUSTER_PLACEMENTS || given.reason > MUSTER_ABANDONED ||
        given.winner > UINT32_MAX)
      throw std::invalid_argument{"there is no such kind, reason or winner"};
    const std::span<const std::uint32_t> places = c::items_of(given.places, given.place_count);
    muster::wire::Result known{static_cast<muster::GameResult::Kind>(given.kind),
                               static_cast<std::uint32_t>(given.winner),
                               {places.begin(), places.end()}};
    for (const muster_figure& figure : c::read_list(given.figures, given.figure_count))
      known.figures.push_back(
          {muster::PlayerId{figure.player}, std::string{c::text_of(figure.name)}, figure.value});
    agent.end_game(known, static_cast<muster::EndReason>(given.reason));
  });
}

int32_t muster_game_server_is_finished(const muster_game_server* server) {
  return server == nullptr || server->agent.is_finished() ? 1 : 0;
}
