#include "support/game_servers.hpp"

#include <algorithm>

#include <gtest/gtest.h>

namespace muster::test {

using namespace std::chrono_literals;

bool GameServers::spawn(InstanceId instance, const InstanceSpec& spec) {
  if (!can_spawn) return false;
  if (by_fault(8)) return false;
  EXPECT_TRUE(unreclaimed_.insert(instance).second) << "an id is used twice";
  Server& server = servers_[instance] = {spec, now_ + (by_fault(8) ? 12s : 1s)};
  if (by_fault(20)) server.spec.build = "stale";
  return true;
}

// Stopping a process takes a while, and it may go on talking.
void GameServers::reclaim(InstanceId instance) {
  EXPECT_EQ(unreclaimed_.erase(instance), 1) << "an instance is reclaimed twice";
  if (!by_fault(3)) servers_.erase(instance);
}

void GameServers::step(Time now, Lobby& lobby) {
  now_ = now;
  if (by_fault(100)) servers_[InstanceId{++last_self_started_}] = {{builds.begin()->second}, now};
  std::erase_if(servers_, [this](const auto& /*server*/) { return by_fault(150); });
  while (!commands_.empty() && commands_.begin()->first <= now)
    obey(commands_.extract(commands_.begin()).mapped());
  for (auto& [id, server] : servers_) speak(id, server);
  while (!reports_.empty() && reports_.begin()->first <= now)
    lobby.receive(now, reports_.extract(reports_.begin()).mapped());
}

void GameServers::obey(const InstanceCommand& command) {
  const auto found = servers_.find(command.instance);
  if (found == servers_.end()) return;
  Server& server = found->second;
  post(reports_,
       {.kind = InstanceReport::Kind::ack, .instance = command.instance, .number = command.number});
  if (command.kind == InstanceCommand::Kind::shut_down) {
    servers_.erase(found);
    return;
  }
  if (command.kind == InstanceCommand::Kind::set_match) {
    EXPECT_EQ(server.match.value_or(command.match), command.match) << "an instance has two matches";
    EXPECT_EQ(server.spec.build, builds.at(command.mode));
    server.match = command.match;
    server.teams = command.teams;
    server.ends_at = std::min(server.ends_at, now_ + std::chrono::seconds{8 + random_() % 20});
  }
  EXPECT_EQ(server.match, command.match) << "players came before their match";
  if (command.number <= server.last_command) return;
  server.last_command = command.number;
  server.roster.clear();
  for (const RosterSeat& seat : command.roster) {
    if (!seat.player) continue;
    EXPECT_TRUE(server.roster.insert(*seat.player).second) << "a player has two seats";
    ever_registered_[command.instance].insert(*seat.player);
  }
}

void GameServers::speak(InstanceId id, Server& server) {
  if (now_ < server.ready_at)
    return post(reports_, {InstanceReport::Kind::registered, id, server.spec});
  post(reports_, {server.match ? InstanceReport::Kind::heartbeat : InstanceReport::Kind::ready, id,
                  server.spec});
  for (const auto& [player, report] : server.presence) post(reports_, report);
  if (now_ < server.ends_at) return;
  if (!server.result) {
    server.result = {.kind = static_cast<GameResult::Kind>(random_() % 4),
                     .winner = random_() % server.teams};
    while (server.result->places.size() < server.teams)
      server.result->places.push_back(random_() % 3);
  }
  post(reports_,
       {.kind = InstanceReport::Kind::game_ended, .instance = id, .result = *server.result});
}

void GameServers::connect(InstanceId instance, PlayerId player, bool is_there) {
  const auto server = servers_.find(instance);
  if (server == servers_.end() || !server->second.roster.contains(player)) return;
  server->second.presence[player] = {
      .kind = is_there ? InstanceReport::Kind::player_joined : InstanceReport::Kind::player_left,
      .instance = instance,
      .number = ++server->second.last_event,
      .player = player};
}

void GameServers::eliminate(InstanceId instance, PlayerId player) {
  post(reports_,
       {.kind = InstanceReport::Kind::player_eliminated, .instance = instance, .player = player});
}

bool GameServers::has_registered(InstanceId instance, PlayerId player) const {
  return ever_registered_.contains(instance) && ever_registered_.at(instance).contains(player);
}

std::size_t GameServers::with_a_match() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      servers_, [](const auto& each) { return each.second.match.has_value(); }));
}

}  // namespace muster::test
