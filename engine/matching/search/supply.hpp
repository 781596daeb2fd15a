#pragma once

#include <cstddef>
#include <vector>

#include "matching/rules/mode.hpp"
#include "matching/teams/packer.hpp"

namespace muster::matching {

/// Something that every match of a formation has so much of: parties of one size, or players for
/// one role or one faction. At most one of the three is set.
struct Requirement {
  std::size_t party_size = 0;
  RoleSet role = 0;
  FactionSet faction = 0;
  std::size_t amount = 0;
  std::size_t supply = 0;

  [[nodiscard]] bool is_served_by(Kind kind) const {
    return kind.seats == party_size || (kind.roles & role) != 0 || (kind.factions & faction) != 0;
  }
};

/// Tickets by their kinds alone. By Hall's theorem, teams can be filled only if every set of roles,
/// and of factions, has as many players as it has seats. That rules out most hopeless searches
/// before they begin.
class Supply {
 public:
  void start(const Mode& mode);
  /// A negative number takes tickets away.
  void add(Kind kind, std::ptrdiff_t tickets);

  /// False only if they certainly make no match in `formation`.
  [[nodiscard]] bool may_fill(const Formation& formation) const;
  /// The same for an open formation, by a bound on bin packing too.
  [[nodiscard]] bool may_pack(const Formation& formation, Packer& packer) const;

  /// What a complete formation is shortest of. It may be nothing.
  [[nodiscard]] Requirement scarcest(const Formation& formation,
                                     std::size_t most_amount = SIZE_MAX) const;

  /// A bound on the complete matches that they could make.
  [[nodiscard]] std::size_t most_matches() const;
  /// Whether many of the players could not play for lack of a role or a faction, even if nothing
  /// else kept anybody apart.
  [[nodiscard]] bool has_backlog() const;

 private:
  [[nodiscard]] std::size_t players() const;
  [[nodiscard]] bool has_parties_for(const Formation& formation) const;

  const Mode* mode_ = nullptr;
  PartyCounts by_size_;
  // By set, the most seats in it that the tickets could fill.
  std::vector<std::size_t> for_roles_;
  std::vector<std::size_t> for_factions_;
  Headcounts::ByCap exempt_{};
  std::size_t tickets_ = 0;
};

}  // namespace muster::matching
