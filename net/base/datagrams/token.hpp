#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "muster/instances.hpp"

namespace muster::net {

/// The causes from `Code::forged_token` on.
inline constexpr auto token_refusal_names =
    std::to_array<std::string_view>({"forged", "expired", "used", "no_seat"});

/// What a join token says, as it lies in one.
struct Token {
  PlayerId player{};
  MatchId match{};
  InstanceId instance{};
  std::uint64_t expires_ms = 0;
  std::uint64_t serial = 0;

  [[nodiscard]] std::string sign(std::string_view secret) const;
  /// Empty unless `text` was signed with `secret`.
  [[nodiscard]] static std::optional<Token> read(std::string_view text, std::string_view secret);
};

}  // namespace muster::net
