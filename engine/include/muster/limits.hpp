#pragma once

#include <chrono>
#include <cstddef>

/// Fixed limits, all inclusive. A later release may raise them. `Options` has the adjustable ones.
namespace muster::limits {

/// In either direction from 0. Ratings and windows are kept to a thousandth of a point.
inline constexpr double rating = 1'000'000;
inline constexpr double volatility = 1;
inline constexpr std::size_t party_size = 128;
inline constexpr std::size_t seats = 1024;

inline constexpr std::size_t ticket_payload_bytes = 1024;
inline constexpr std::size_t player_payload_bytes = 128;
/// Of a ticket itself, and of each of its players. Ratings for a role or a mode count apart.
inline constexpr std::size_t attributes = 16;
inline constexpr std::size_t rating_attributes = 80;
inline constexpr std::size_t attribute_value_bytes = 255;
/// A ticket's `recent` and `blocked` together.
inline constexpr std::size_t avoided_players = 2048;
/// That one ticket waits in.
inline constexpr std::size_t ticket_modes = 8;
/// All of a ticket. A player takes 24 bytes, a ping or an avoided player 8, and text its length.
inline constexpr std::size_t ticket_bytes = 32768;

// In one mode.
inline constexpr std::size_t roles = 8;
inline constexpr std::size_t factions = 8;
inline constexpr std::size_t dimensions = 16;
inline constexpr std::size_t shapes = 256;
inline constexpr std::size_t bounds = 64;
inline constexpr std::size_t preferences = 16;
/// Of one limit.
inline constexpr std::size_t steps = 32;

/// For every name in the rules.
inline constexpr std::size_t name_bytes = 64;
// Different names, over all the rules that one matchmaker is ever given.
inline constexpr std::size_t modes = 1024;
inline constexpr std::size_t role_names = 255;
inline constexpr std::size_t datacenters = 64;

// In one lobby, or one `Parties`.
inline constexpr std::size_t games = 1'000'000;
inline constexpr std::size_t cooldowns = 10'000'000;
inline constexpr std::size_t parties = 10'000'000;
/// Open ones, of one party.
inline constexpr std::size_t invitations = 128;
/// Performance figures of one player, or weights in one mode.
inline constexpr std::size_t figures = 16;

/// For every duration in the rules, and for how long a ticket can claim to have waited.
inline constexpr std::chrono::seconds duration{1'000'000'000};

}  // namespace muster::limits
