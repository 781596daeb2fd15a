#pragma once

#include "lobby/context.hpp"

namespace muster::lobby {

/// Who may not queue, and until when.
class Cooldowns {
 public:
  explicit Cooldowns(Context& context) : context_{context} {}

  void penalise(PlayerId player, Offence offence);
  void set(PlayerId player, Duration cooldown, Offence offence);
  void lift_all();
  void expire();

  [[nodiscard]] Duration left(Time now, PlayerId player) const;

  machine::Ledger<PlayerId, Pause> ledger;
  machine::Ledger<PlayerId, OffenceHistory> offences;

 private:
  /// Returns the cooldown that it earns.
  [[nodiscard]] Duration count_offence(PlayerId player);

  Context& context_;
};

}  // namespace muster::lobby
