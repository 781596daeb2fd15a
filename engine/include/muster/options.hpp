#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "muster/result.hpp"
#include "muster/ticket.hpp"

namespace muster {

/// The parts of a tick, and `done` after the last: see docs/architecture.md. Later releases may add
/// some at the end, wherever in the tick they come.
enum class Phase : std::uint8_t {
  done,
  admission,
  backfill,
  overdue,
  within_bands,
  across_bands,
  timeouts,
  release,
  delivery
};

/// Such as "within_bands".
[[nodiscard]] std::string_view name_of(Phase phase);

/// The resources of a matchmaker. Only `tickets_per_step` can change which matches the admitted
/// tickets make.
struct Options {
  /// The most threads that work on a tick, the caller's included: up to 1,024. They are oneTBB's,
  /// so its global limit applies too. 0 uses the arena that the caller is in, and 1 no other
  /// thread.
  std::size_t threads = 0;

  /// Runs a tick's parallel work in the host's own arena, in place of `threads`:
  /// `[&arena](const auto& work) { arena.execute(work); }`. The owner calls it, one call at a
  /// time. The listener is called outside it.
  std::function<void(const std::function<void()>& work)> run_in_arena{};

  /// Room for commands that await admission, from 64 KiB to 1,000 MiB, allocated at once. A cancel
  /// or a plain solo ticket takes 64 bytes, and a party of up to six 128. Attributes and payloads
  /// add their length. The last sixteenth, up to 1 MiB, is kept for cancels.
  std::size_t queue_bytes = std::size_t{8} << 20U;

  /// How many different threads will submit, from 1 to 4,096. Each takes 64 KiB. More threads
  /// work too, but then a call may have to allocate.
  std::size_t submitting_threads = 16;

  /// A ticket that would exceed one of these is rejected. Each is from 1 to 30,000,000.
  std::size_t max_tickets = 10'000'000;
  std::size_t max_pools = 250'000;

  /// Prepares memory for this many waiting players, up to 30,000,000, so that a rush does not
  /// stop to grow it.
  std::size_t expected_players = 0;

  /// Pass a secret random number if players can choose their ids, so that they cannot choose ids
  /// which collide in the player index.
  std::uint64_t hash_seed = 0;

  /// Running matches that have an offer, or had one in the last five minutes: up to 30,000,000.
  std::size_t max_offers = 100'000;

  /// Matches are numbered from this, or from 1. Where their ids outlive the matchmaker, as they do
  /// in profiles, give each run a range of its own, such as the microseconds since 1970.
  MatchId first_match{1};

  /// If set, it is asked before each admission, on the owner's thread, and a refusal rejects the
  /// ticket. `Lobby::objection_to` is made for it. It must not throw, or call the matchmaker.
  std::function<Verdict(Time now, const Ticket& ticket)> gatekeeper{};

  /// If set, it is called on the owner's thread as each phase of a tick begins, so that the host
  /// can time them. It must not throw, or call the matchmaker.
  std::function<void(Phase)> on_phase{};

  /// Bounds the pause that new rules or a closure cause. If over 0, they reach this many tickets
  /// in each `tick` or `admit` with a later `now`, and a changed mode makes no match until they
  /// have reached all. A ticket takes up to about 3 microseconds.
  std::size_t tickets_per_step = 0;
};

}  // namespace muster
