#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "muster/game_server.hpp"
#include "simulation/world.hpp"

namespace muster::simulation {

/// The game servers that the nodes spawn. Each is the product's `GameServer`, around a game that
/// ends some seconds after its first player has joined.
class Fleet {
 public:
  /// The main function of one.
  void run(const std::vector<std::string>& variables);

  // A player does these without Muster.
  void join(InstanceId instance, const std::string& token);
  void quit(InstanceId instance, PlayerId player);

  void crash_one();
  [[nodiscard]] std::size_t running() const;

  Time failing_until{};  ///< Those that start before then exit or hang.
  std::map<MatchId, std::uint32_t> winners;
  std::set<MatchId> crashed;

 private:
  struct Game {
    Process* process = nullptr;
    std::optional<MatchId> match{};
    std::vector<std::string> tokens{};
    std::vector<PlayerId> quitters{};
  };

  void play(GameServer& server, Game& game);

  std::map<InstanceId, Game> games_;
};

}  // namespace muster::simulation
