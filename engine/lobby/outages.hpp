#pragma once

#include <utility>
#include <vector>

#include "lobby/context.hpp"

namespace muster::lobby {

/// Which kinds of instance are failing. It spaces their starts out, and pauses their modes.
///
/// Invariants:
/// 1. A mode whose tickets choose their build is never paused, as a few with a broken one must not
///    stop everybody's queue.
/// 2. A pause ends only when an instance is ready, or the rules no longer have its kind. With an
///    allocator it also ends with its back-off, and the next failure brings a longer one.
class Outages {
 public:
  explicit Outages(Context& context) : context_{context} {}

  /// One was lost before anybody had joined it.
  void note_failed_start(const InstanceSpec& spec);
  /// None could be spawned, which may only mean that the host is full.
  void note_refusal(const InstanceSpec& spec);
  /// A match has waited for one in vain.
  void note_shortage(const InstanceSpec& spec);
  /// One is ready, and has no match.
  void note_spare(const InstanceSpec& spec);
  void note_join(const InstanceSpec& spec);
  /// Call it when the rules have changed.
  void review();

  /// Whether a match or the warm pool may spawn one now.
  [[nodiscard]] bool may_spawn(const InstanceSpec& spec) const;
  /// Whether it is paused, and one may be spawned to see if that can end.
  [[nodiscard]] bool may_probe(const InstanceSpec& spec) const;
  [[nodiscard]] bool is_paused(const InstanceSpec& spec) const;
  [[nodiscard]] std::vector<InstanceSpec> paused() const;
  /// A kind whose back-off has just ended. Each call clears a deadline that has come.
  [[nodiscard]] std::optional<InstanceSpec> next_retry();
  /// Tells the matchmaker what is paused, if that has changed.
  void publish();

  machine::Ledger<InstanceSpec, StartFailures> ledger;

 private:
  [[nodiscard]] StartFailures& edit(const InstanceSpec& spec);
  [[nodiscard]] bool may_pause(const InstanceSpec& spec) const;
  void set_paused(const InstanceSpec& spec, bool is_paused);

  Context& context_;
  std::vector<InstanceSpec> published_;
  bool has_changed_ = false;
};

}  // namespace muster::lobby
