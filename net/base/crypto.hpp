#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_mac_ctx_st;

/// OpenSSL's, on strings of bytes. Any thread. They throw `std::runtime_error` if it fails.
namespace muster::net {

inline constexpr std::size_t mac_bytes = 32;

[[nodiscard]] std::string hmac_sha256(std::string_view key, std::string_view message);
/// The same for many messages with one key, several times as fast. One thread at a time.
class HmacSha256 {
 public:
  explicit HmacSha256(std::string_view key);
  [[nodiscard]] std::array<char, mac_bytes> operator()(std::string_view message);

 private:
  std::unique_ptr<evp_mac_ctx_st, void (*)(evp_mac_ctx_st*)> context_;
};

/// Its time does not depend on where they differ.
[[nodiscard]] bool are_equal_secrets(std::string_view one, std::string_view other);

[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_hex(std::string_view digits);

}  // namespace muster::net
