#include "simulation/fleet.hpp"

#include <algorithm>
#include <utility>

namespace muster::simulation {
namespace {

GameServerOptions options_from(const std::vector<std::string>& variables) {
  std::map<std::string, std::string> all;
  for (const std::string& variable : variables)
    all[variable.substr(0, variable.find('='))] = variable.substr(variable.find('=') + 1);
  return {.controller = all["MUSTER_CONTROLLER"],
          .spec = {all["MUSTER_BUILD"], all["MUSTER_DATACENTER"], all["MUSTER_MODE"]},
          .instance = InstanceId{std::stoull(all["MUSTER_INSTANCE"])},
          .secret = all["MUSTER_SECRET"],
          .epoch = std::stoull(all["MUSTER_EPOCH"])};
}

}  // namespace

void Fleet::run(const std::vector<std::string>& variables) {
  if (world().now() < failing_until) return world().sleep(world().one_in(4) ? 20s : 0s);
  world().sleep(world().between(10ms, 1500ms));
  GameServer server{options_from(variables)};
  const auto [game, is_new] = games_.try_emplace(server.id(), Game{&world().process()});
  world().require(is_new, "two game servers have one id");
  server.ready();
  play(server, game->second);
}

void Fleet::play(GameServer& server, Game& game) {
  constexpr std::chrono::seconds longest_silence{45};
  std::optional<Time> ends_at;
  while (!server.is_finished() && server.silence() < longest_silence) {
    server.poll(1s);
    if (server.match()) game.match = server.match()->match;
    for (const std::string& token : std::exchange(game.tokens, {})) {
      const auto seat = server.admit(token);
      world().require(seat || seat.error().code == Code::no_seat, "a fresh token is refused");
      if (seat && !ends_at) ends_at = world().now() + world().between(5s, 20s);
    }
    for (const PlayerId player : std::exchange(game.quitters, {})) server.player_left(player);
    if (!ends_at || world().now() < *ends_at || winners.contains(*game.match)) continue;
    winners[*game.match] = static_cast<std::uint32_t>(world().below(server.match()->teams));
    server.end_game({GameResult::Kind::win, winners[*game.match]});
  }
}

void Fleet::join(InstanceId instance, const std::string& token) {
  Game& game = games_.at(instance);
  game.tokens.push_back(token);
  world().wake(*game.process->fibers.front());
}

void Fleet::quit(InstanceId instance, PlayerId player) {
  games_.at(instance).quitters.push_back(player);
}

void Fleet::crash_one() {
  for (auto& [instance, game] : games_) {
    if (!game.process->is_alive || !game.match || !world().one_in(2)) continue;
    crashed.insert(*game.match);
    return World::end_process(*game.process);
  }
}

std::size_t Fleet::running() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      games_, [](const auto& game) { return game.second.process->is_alive && game.second.match; }));
}

}  // namespace muster::simulation
