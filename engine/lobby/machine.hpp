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
  Outages outages{context};
  Fleet fleet{context, outages};
  Cooldowns cooldowns{context};
  Games games{context, fleet, outages, cooldowns};

  /// Calls `visit(ledger)` for each.
  template <class Visit>
  void for_each_ledger(const Visit& visit) {
    visit(games.ledger);
    visit(fleet.ledger);
    visit(fleet.refill_pauses);
    visit(cooldowns.ledger);
    visit(cooldowns.offences);
    visit(games.consents);
    visit(outages.ledger);
  }

 private:
  void begin(Time now);
  void end();

  Journal journal_;
};

}  // namespace muster::lobby
