#pragma once

#include "lobby/records.hpp"
#include "machine/outbox.hpp"

namespace muster::lobby {

/// What the parts of a lobby share.
struct Context {
  Rules rules;
  LobbyHost host;
  machine::Outbox<LobbyListener> outbox{host.listener};
  machine::Clock clock{};
  LobbyProgress progress{.has_penalties = rules.penalties.enabled};

  [[nodiscard]] Time now() const { return clock.now(); }
  [[nodiscard]] const ModeRules* find_mode(std::string_view name) const {
    const auto mode = std::ranges::find(rules.modes, name, &ModeRules::name);
    return mode == rules.modes.end() ? nullptr : &*mode;
  }
};

}  // namespace muster::lobby
