#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// OpenSSL's, on strings of bytes. Any thread. They throw `std::runtime_error` if it fails.
namespace muster::net {

inline constexpr std::size_t mac_bytes = 32;

[[nodiscard]] std::string hmac_sha256(std::string_view key, std::string_view message);
/// Its time does not depend on where they differ.
[[nodiscard]] bool are_equal_secrets(std::string_view one, std::string_view other);

[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_hex(std::string_view digits);

}  // namespace muster::net
