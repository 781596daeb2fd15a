#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "base/datagrams/token.hpp"
#include "muster/wire/commands.hpp"

namespace muster::net {

/// Decides whom a join token admits.
class TokenCheck {
 public:
  /// What a token must fit.
  struct Game {
    std::string_view secret{};
    InstanceId instance{};
    MatchId match{};
    std::span<const wire::RosterSeat> seats{};
  };

  [[nodiscard]] Result<wire::RosterSeat> admit(std::string_view text, const Game& game,
                                               std::uint64_t now_ms);

 private:
  /// By serial, when they expire. Only the server can sign one, so it bounds their number.
  std::map<std::uint64_t, std::uint64_t> used_;
  std::uint64_t latest_ms_ = 0;
};

}  // namespace muster::net
