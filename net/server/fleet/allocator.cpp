#include "server/fleet/allocator.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "base/crypto.hpp"
#include "base/numbers.hpp"
#include "base/platform/random.hpp"
#include "server/schema/json_writer.hpp"

namespace muster::net {

std::string Allocator::sign(const TokenClaims& claims) {
  std::string player;
  schema::append_json_text(state_->player_ids(claims.player), player);
  const std::uint64_t expires_ms =
      state_->wall_us / 1000 + milliseconds_of(claims.expires - state_->now);
  const std::string payload = fmt::format(R"({{"sub":{},"match":"{}","exp":{},"jti":"{:016x}"}})",
                                          player, number_of(claims.match),
                                          (expires_ms + 999) / 1000, random_value<std::uint64_t>());
  const std::string signed_part = absl::WebSafeBase64Escape(R"({"alg":"HS256","typ":"JWT"})") +
                                  '.' + absl::WebSafeBase64Escape(payload);
  return signed_part + '.' +
         absl::WebSafeBase64Escape(
             hmac_sha256(state_->settings.keys.of_game_servers().front(), signed_part));
}

}  // namespace muster::net
