#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "machine/tasks.hpp"
#include "matching/intake/screening.hpp"

namespace muster::matching {

/// Takes the commands of a drain in *rounds* of a few batches, and has other threads do all that
/// does not depend on their order. Two steps take turns:
///
/// 1. The owner applies one round, while the next is screened.
/// 2. The one's tickets go into their queues, while the other's pools are found and its players
///    are indexed.
class Screener {
 public:
  Screener(Ingress& ingress, TicketStore& store, const Tasks& tasks)
      : ingress_{ingress}, store_{store}, tasks_{tasks}, helper_{tasks} {}

  /// Calls `apply` for each batch, in order, on the caller's thread.
  void run(Time now, const std::function<void(Screening&)>& apply);

 private:
  using Round = std::array<Screening, 7>;

  [[nodiscard]] std::span<Screening> fill(Round& round);
  void turn_to(std::span<Screening> next);
  void make_room(std::span<Screening> round);

  Ingress& ingress_;
  TicketStore& store_;
  const Tasks& tasks_;
  std::array<Round, 2> rounds_;
  std::vector<TicketStore::PlayerEntries> players_;
  Tasks::Helper helper_;  // Last, so that it has finished before the rest is destroyed.
};

}  // namespace muster::matching
