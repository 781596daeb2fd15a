#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>

#include "machine/tasks.hpp"
#include "matching/intake/screening.hpp"

namespace muster::matching {

/// Takes the commands of a drain in rounds of a few batches. While the owner applies one round,
/// other threads screen the next.
class Screener {
 public:
  Screener(Ingress& ingress, const TicketStore& store, const Tasks& tasks)
      : ingress_{ingress}, store_{store}, tasks_{tasks}, helper_{tasks} {}

  /// Calls `apply` for each batch, in order, on the caller's thread.
  void run(Time now, const std::function<void(Screening&)>& apply);

 private:
  using Round = std::array<Screening, 4>;

  [[nodiscard]] std::span<Screening> fill(Round& round);

  Ingress& ingress_;
  const TicketStore& store_;
  const Tasks& tasks_;
  std::array<Round, 2> rounds_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
