#pragma once

#include <vector>

#include "matching/draft/card.hpp"

namespace muster::matching {

class Table;

/// The lanes of a crowded table by role. Where a role has run out, reading its few lanes shows that
/// far sooner than a search, which would read all the others.
class Scarcity {
 public:
  void clear() { by_role_.clear(); }
  void load(Table& table);

  /// Those of `datacenters` that may have players of every role for a complete match with `anchor`.
  [[nodiscard]] DatacenterSet staffed(Table& table, const Card& anchor,
                                      DatacenterSet datacenters) const;

 private:
  struct Source {
    // No card of the lane accepts a rating outside these.
    Points floor;
    Points ceiling;
    Lane* lane;
  };

  struct Role {
    RoleSet bit = 0;
    std::size_t seats = 0;
    std::size_t tickets = 0;
    std::vector<Source> sources{};
  };

  [[nodiscard]] static DatacenterSet staffed(Table& table, const Card& anchor,
                                             DatacenterSet datacenters, const Role& role);

  std::vector<Role> by_role_;  // The scarcest first.
};

}  // namespace muster::matching
