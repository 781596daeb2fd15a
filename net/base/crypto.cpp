#include "base/crypto.hpp"

#include <charconv>
#include <cstdint>
#include <stdexcept>

#include <openssl/crypto.h>
#include <openssl/evp.h>

namespace muster::net {

namespace {

void require_success(bool has_succeeded) {
  if (!has_succeeded) throw std::runtime_error{"OpenSSL cannot compute HMAC-SHA256"};
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(
      text.empty() ? "" : text.data());  // To OpenSSL, null is not empty.
}

}  // namespace

HmacSha256::HmacSha256(std::string_view key) : context_{nullptr, EVP_MAC_CTX_free} {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> hmac{
      EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free};
  if (hmac) context_.reset(EVP_MAC_CTX_new(hmac.get()));
  std::string digest = "SHA256";
  const std::array settings{OSSL_PARAM_construct_utf8_string("digest", digest.data(), 0),
                            OSSL_PARAM_construct_end()};
  require_success(context_ &&
                  EVP_MAC_init(context_.get(), bytes_of(key), key.size(), settings.data()) == 1);
}

std::array<char, mac_bytes> HmacSha256::operator()(std::string_view message) {
  std::array<char, mac_bytes> mac{};
  std::size_t size = 0;
  require_success(EVP_MAC_init(context_.get(), nullptr, 0, nullptr) == 1 &&
                  EVP_MAC_update(context_.get(), bytes_of(message), message.size()) == 1 &&
                  EVP_MAC_final(context_.get(), reinterpret_cast<unsigned char*>(mac.data()), &size,
                                mac.size()) == 1);
  return mac;
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  return {HmacSha256{key}(message).data(), mac_bytes};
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
