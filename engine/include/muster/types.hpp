#pragma once

#include <chrono>
#include <cstdint>

namespace muster {

using Duration = std::chrono::nanoseconds;

/// Muster reads no clock. Pass `std::chrono::steady_clock::now()`, or virtual time such as
/// `Time{} + 3s`. Times must lie within `max_time_offset` of `Time{}`. They mean something only on
/// the clock that they came from: a host that stores them must make its time go on from there.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;
inline constexpr Duration max_time_offset = std::chrono::seconds{4'000'000'000};

// The host chooses these, and every value is allowed. `Parties` numbers its own parties, from 1.
enum class PlayerId : std::uint64_t {};
enum class PartyId : std::uint64_t {};
enum class TraceId : std::uint64_t {};

// The matchmaker hands these out. They are never 0 and never reused, and later ones are greater.
enum class TicketId : std::uint64_t {};
enum class RequestId : std::uint64_t {};
enum class MatchId : std::uint64_t {};

// These number the names in the rules from 0, in the order of their first appearance. A name keeps
// its number when the rules are replaced, and new names get the next ones.
enum class ModeId : std::uint16_t {};
enum class RoleId : std::uint8_t {};
enum class DatacenterId : std::uint8_t {};

/// A round-trip time. `30ms` converts to it.
using Latency = std::chrono::duration<std::int32_t, std::micro>;

struct QueueCounts {
  std::uint64_t tickets = 0;
  std::uint64_t players = 0;

  bool operator==(const QueueCounts&) const = default;
};

}  // namespace muster
