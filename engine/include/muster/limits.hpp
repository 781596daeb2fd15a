#pragma once

#include <chrono>
#include <cstddef>

/// Fixed limits, all inclusive. A later release may raise them. `Options` has the adjustable ones.
namespace muster::limits {

/// In either direction from 0. Ratings and windows are kept to a thousandth of a point.
inline constexpr double rating = 1'000'000;
inline constexpr std::size_t party_size = 128;
inline constexpr std::size_t seats = 1024;

inline constexpr std::size_t ticket_payload_bytes = 1024;
inline constexpr std::size_t player_payload_bytes = 128;
inline constexpr std::size_t attributes = 16;
inline constexpr std::size_t attribute_value_bytes = 255;

/// For the names of modes and attributes.
inline constexpr std::size_t name_bytes = 64;
inline constexpr std::size_t modes = 1024;
/// For every duration in the rules, and for how long a ticket can claim to have waited.
inline constexpr std::chrono::seconds duration{1'000'000'000};

}  // namespace muster::limits
