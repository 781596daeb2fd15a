#include "base/crypto.hpp"

#include <charconv>
#include <cstdint>
#include <stdexcept>

#include <openssl/crypto.h>
#include <openssl/hmac.h>

namespace muster::net {

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string mac(mac_bytes, '\0');
  // To OpenSSL, a null key is not an empty one.
  if (HMAC(EVP_sha256(), key.empty() ? "" : key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(),
           reinterpret_cast<unsigned char*>(mac.data()), nullptr) == nullptr)
    throw std::runtime_error{"OpenSSL cannot compute HMAC-SHA256"};
  return mac;
}

bool are_equal_secrets(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) {
    text += digits[static_cast<std::uint8_t>(byte) / 16];
    text += digits[static_cast<std::uint8_t>(byte) % 16];
  }
  return text;
}

std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (const char* at = digits.begin(); at != digits.end(); at += 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace muster::net
