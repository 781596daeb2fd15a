#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "muster/ticket.hpp"
#include "muster/types.hpp"

namespace muster {

using Attributes = std::map<std::string, std::string, std::less<>>;

/// A player as the host describes them. What is left out comes from their profile.
struct Entrant {
  PlayerId id{};
  std::optional<double> rating{};
  std::optional<int> streak{};
  std::optional<std::vector<PlayerId>> recent{};
  std::vector<PlayerId> blocked{};
  std::vector<RoleId> roles{};
  std::vector<Ping> pings{};
  Attributes attributes{};
  std::string payload{};
};

/// What a solo player or a party wants to play. The fields are those of `TicketRequest`.
struct Wish {
  ModeId mode{};
  bool ranked = true;
  bool ignore_window = false;
  bool no_fill = false;
  Attributes attributes{};
  std::string payload{};
};

}  // namespace muster
