#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/crypto.hpp"
#include "muster/instances.hpp"

namespace muster::net {

inline constexpr std::size_t most_datagram_bytes = 1200;
inline constexpr std::size_t part_bytes = 1100;
inline constexpr std::size_t most_parts = 2048;
inline constexpr std::uint64_t clock_tolerance_ms = 30'000;

enum class Sender : std::uint8_t { instance, server };

/// Why a datagram is dropped, in the order of the checks.
enum class Drop : std::uint8_t { malformed, forged, expired, old_epoch, replayed };
inline constexpr auto drop_names =
    std::to_array<std::string_view>({"malformed", "forged", "expired", "old_epoch", "replayed"});

/// As it lies in a datagram: see docs/game-servers.md.
struct [[gnu::packed]] Header {
  enum class Kind : std::uint16_t { part, asking_part, receipt };

  std::uint8_t version = 1;
  Sender sender{};
  Kind kind{};
  std::uint64_t epoch = 0;
  InstanceId instance{};
  std::uint64_t counter = 0;
  std::uint64_t time_ms = 0;
  std::uint32_t message = 0;
  std::uint16_t part = 0;
  std::uint16_t parts = 1;
};
static_assert(sizeof(Header) == 44 &&
              sizeof(Header) + part_bytes + mac_bytes <= most_datagram_bytes);

/// One that is well-formed, though perhaps forged. It views the bytes that it was read from.
struct Datagram {
  Header header{};
  std::string_view payload{};
  std::string_view bytes{};

  [[nodiscard]] static std::optional<Datagram> read(std::string_view bytes, Sender sender);
  [[nodiscard]] bool is_signed_with(std::string_view secret) const;
};

[[nodiscard]] std::string seal(const Header& header, std::string_view payload,
                               std::string_view secret);

/// Each instance has its own, so that none that was spawned can speak for another.
[[nodiscard]] std::string secret_of(InstanceId instance, std::string_view key);

}  // namespace muster::net
