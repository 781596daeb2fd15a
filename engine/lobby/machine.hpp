#pragma once

#include <type_traits>

#include "lobby/games.hpp"

namespace muster::lobby {

/// What stands behind a `Lobby`.
class Machine {
 public:
  Machine(Rules rules, const LobbyHost& host) : context{std::move(rules), host} {}

  [[nodiscard]] static Machine& of(Lobby& lobby) { return *lobby.machine_; }

  /// Runs one command at `now`, after whatever was due, and then reports what they changed.
  template <class Command>
  auto run(Time now, const Command& command) {
    begin(now);
    if constexpr (std::is_void_v<decltype(command())>) {
      command();
      end();
    } else {
      auto result = command();
      end();
      return result;
    }
  }

  void set_journal(Journal journal) { journal_ = std::move(journal); }
  void snapshot(const Journal& journal);
  /// The lobby must have the rules that the original had.
  void restore(const Change& change);

  Context context;
  Fleet fleet{context};
  Cooldowns cooldowns{context};
  Games games{context, fleet, cooldowns};

 private:
  void begin(Time now);
  void end();
  template <class Visit>
  void for_each_ledger(const Visit& visit);

  Journal journal_;
};

}  // namespace muster::lobby
