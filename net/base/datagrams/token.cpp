#include "base/datagrams/token.hpp"

#include <cstring>

#include "base/crypto.hpp"

namespace muster::net {
namespace {

// No datagram starts with the label, so neither can pass for the other.
std::string mac_of_token(std::string_view claims, std::string_view secret) {
  return hmac_sha256(secret, std::string{"token"}.append(claims));
}

}  // namespace

std::string Token::sign(std::string_view secret) const {
  const std::string claims{reinterpret_cast<const char*>(this), sizeof *this};
  return to_hex(claims + mac_of_token(claims, secret));
}

std::optional<Token> Token::read(std::string_view text, std::string_view secret) {
  if (text.size() != 2 * (sizeof(Token) + mac_bytes)) return std::nullopt;
  const std::optional<std::string> bytes = from_hex(text);
  if (!bytes || !are_equal_secrets(bytes->substr(sizeof(Token)),
                                   mac_of_token(bytes->substr(0, sizeof(Token)), secret)))
    return std::nullopt;
  Token token;
  std::memcpy(&token, bytes->data(), sizeof token);
  return token;
}

}  // namespace muster::net
