#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <absl/container/flat_hash_set.h>

#include "muster/types.hpp"

namespace muster::net {

struct State;

/// Removes erased players from where they cannot be removed at once. Each passes three stages:
///
/// 1. A *sweep* through all profiles and all history removes them, a short step at a time.
/// 2. Once the events that name them have expired, they are *retired*: the state no longer has
///    their id, not even here.
/// 3. Storage replaces its log with a snapshot of that state, and reports them as *wiped*.
class Erasures {
 public:
  struct Erasure {
    std::string id{};
    Time asked_at{};
    bool is_swept = false;
  };
  /// Of players, ever.
  struct Counts {
    std::uint64_t retired = 0;
    std::uint64_t wiped = 0;
  };

  explicit Erasures(State& state) : state_{state} {}

  void add(PlayerId player, const std::string& id);
  /// Takes one step. Call it often.
  void advance();
  void note_wiped(std::uint64_t retired);

  [[nodiscard]] std::uint64_t unfinished() const {
    return pending.size() + counts.retired - counts.wiped;
  }

  // Storage reads and restores these.
  std::map<PlayerId, Erasure> pending;
  Counts counts;

 private:
  struct Sweep {
    absl::flat_hash_set<PlayerId> players{};
    absl::flat_hash_set<std::string> ids{};
    std::size_t next_table = 0;
    std::optional<MatchId> next_match = MatchId{~std::uint64_t{0}};
  };

  void begin_sweep();
  void sweep_profiles(Sweep& sweep);
  void sweep_history(Sweep& sweep);
  void end_sweep(const Sweep& sweep);
  void retire();
  void report(PlayerId player) const;

  State& state_;
  std::optional<Sweep> sweep_;
  bool may_need_sweep_ = true;
  Time next_retirement_at_ = Time::min();
};

}  // namespace muster::net
