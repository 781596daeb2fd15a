#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "matching/intake/ticket_store.hpp"
#include "matching/tick/outcome.hpp"
#include "muster/answers.hpp"

namespace muster::matching {

/// Remembers how long some of the latest tickets waited, and estimates from those most like a
/// query. A tick gives it at most a few hundred, however many end.
class WaitEstimator {
 public:
  /// For tickets that have just been matched or timed out. Their records must still be readable.
  void observe(std::span<const std::span<const Slot>> lists, const TicketStore& store, Time now);
  [[nodiscard]] std::optional<WaitEstimate> estimate(const WaitQuery& query) const;

 private:
  struct Sample {
    Duration wait{};
    Rating rating = 0;
    std::uint8_t party_size = 0;
    std::optional<RoleId> role{};
  };
  /// A ring of one mode's samples.
  struct History {
    std::vector<Sample> samples;
    std::size_t added = 0;
  };

  void add(const TicketRecord& ticket, const Mode& mode, Time now);

  std::vector<History> histories_;  // By mode.
};

}  // namespace muster::matching
