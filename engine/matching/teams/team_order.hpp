#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "buckets/hash_index.hpp"
#include "matching/rules/layout.hpp"

namespace muster::matching {

/// Which team comes first decides a colour or a spawn point, and a search would always put the
/// weaker or the older one there. So teams that could change places are shuffled. The seed is a
/// ticket's id, which no rating, thread or restart has any effect on.
class TeamOrder {
 public:
  /// By team, its new place. Whole factions change places only if every ticket accepts them all.
  [[nodiscard]] std::span<const std::size_t> shuffle(const Layout& layout, std::uint64_t seed,
                                                     bool accepts_any_faction = true) {
    places_.resize(layout.teams().size());
    std::iota(places_.begin(), places_.end(), 0);
    if (layout.has_named_factions()) {
      shuffle_factions(layout, seed, accepts_any_faction);
    } else {
      shuffle(std::span{places_}, seed);
    }
    return places_;
  }

  /// For teams that are all alike.
  template <class Team>
  static void shuffle(std::span<Team> teams, std::uint64_t seed) {
    for (std::size_t last = 1; last < teams.size(); ++last)
      std::swap(teams[last], teams[draw(seed, last + 1)]);
  }

 private:
  /// A number below `bound`. Those of one seed are independent for different bounds.
  [[nodiscard]] static std::size_t draw(std::uint64_t seed, std::size_t bound) {
    return buckets::hash_key(seed << 16U | bound) * bound >> 32U;
  }
  void shuffle_factions(const Layout& layout, std::uint64_t seed, bool may_swap);

  std::vector<std::size_t> places_;
};

}  // namespace muster::matching
