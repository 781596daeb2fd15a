#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "muster/wire/core.hpp"

namespace muster::net {

/// The body of a reply, or of an error.
template <class Body>
using Answer = Result<Body, wire::Outcome>;

/// Rounded up, so that a client who waits for it has waited enough.
[[nodiscard]] inline std::uint32_t milliseconds_of(Duration time) {
  const std::int64_t count = std::chrono::ceil<std::chrono::milliseconds>(time).count();
  return static_cast<std::uint32_t>(
      std::clamp<std::int64_t>(count, 0, std::numeric_limits<std::uint32_t>::max()));
}

[[nodiscard]] inline wire::Outcome failure(Code code, std::string message,
                                           Duration retry_after = {}) {
  return {.code = code, .retry_ms = milliseconds_of(retry_after), .message = std::move(message)};
}

[[nodiscard]] inline wire::Outcome invalid(std::string message) {
  return failure(Code::invalid_request, std::move(message));
}

/// To a client, all of the engine's limits on its size are the same: come back later.
[[nodiscard]] inline wire::Outcome outcome_of(const Refusal& refusal) {
  using enum Code;
  for (const Code overload :
       {busy, too_many_tickets, too_many_pools, too_many_offers, too_many_parties}) {
    if (refusal.code == overload)
      return failure(busy, std::string{refusal.message}, std::chrono::seconds{1});
  }
  return failure(refusal.code, std::string{refusal.message}, refusal.retry_after);
}

[[nodiscard]] inline wire::Outcome outcome_of(const Verdict& verdict) {
  return verdict ? outcome_of(*verdict) : wire::Outcome{};
}

template <class Id>
[[nodiscard]] wire::Outcome outcome_of(const Result<Id>& result) {
  return result ? wire::Outcome{.id = static_cast<std::uint64_t>(result.value())}
                : outcome_of(result.error());
}

}  // namespace muster::net
