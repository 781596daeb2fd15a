#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "buckets/record_store.hpp"
#include "matching/ticket/points.hpp"

namespace muster::matching {

/// A ticket with a place in a match.
struct Party {
  Rating rating = 0;
  buckets::Slot slot = buckets::no_slot;
  std::uint8_t size = 0;
};

/// Evens out the teams of a match by exchanging parties of equal size, so every shape stays.
///
/// Two teams of up to 12 seats in all end within one rating point of the best such split. Any other
/// match gets up to 8 passes of exchanges, each of which brings two teams closer.
class Balancer {
 public:
  /// `parties` fill teams of `team_size`, team by team.
  void balance(std::span<Party> parties, std::size_t team_size);
  /// Between the ratings of the strongest and the weakest team, as they stand.
  [[nodiscard]] Points gap_of(std::span<const Party> parties, std::size_t team_size) {
    weigh(parties, team_size);
    return gap() / static_cast<Points>(team_size);
  }

 private:
  void weigh(std::span<const Party> parties, std::size_t team_size);
  [[nodiscard]] Points gap() const;
  bool exchange(std::span<Party> parties);

  std::vector<Points> strengths_;   // By team: the sum of its players' ratings.
  std::vector<std::size_t> teams_;  // By position in `parties`.
};

}  // namespace muster::matching
