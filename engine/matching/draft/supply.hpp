#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "matching/draft/card.hpp"

namespace muster::matching {

/// Tickets by their sizes, roles and factions alone. From those it bounds the seats that they can
/// fill, which rules out most hopeless searches before they begin.
class Supply {
 public:
  void start(const Mode& mode);

  void add(const Card& card) {
    add_seats(card.kind, 1);
    for (const RoleSet roles : card.roles) ++by_roles_[roles];
    by_roles_.back() += card.kind.seats - card.roles.size();
  }
  /// As if each of their players accepted all the roles of their kind.
  void add(Kind kind, std::size_t tickets) {
    add_seats(kind, tickets);
    by_roles_[kind.roles] += kind.seats * tickets;
  }

  /// False only if they certainly make no match in `formation`.
  [[nodiscard]] bool may_fill(const Formation& formation) {
    return has_parties_for(formation) && most_seats() >= formation.least_seats;
  }
  [[nodiscard]] bool has_parties_for(const Formation& formation) const;
  /// No match has more of their seats.
  [[nodiscard]] std::size_t most_seats();
  /// The same from another side: parties of these sizes may leave a gap in every team.
  [[nodiscard]] std::size_t most_packed() const;

 private:
  void add_seats(Kind kind, std::size_t tickets) {
    by_size_[kind.seats] += tickets;
    by_factions_[kind.factions] += kind.seats * tickets;
    seats_ += kind.seats * tickets;
    tickets_ += tickets;
  }
  template <class Seats>
  [[nodiscard]] std::size_t unseated(const std::vector<std::size_t>& players,
                                     const Seats& seats_in);

  const Mode* mode_ = nullptr;
  PartyCounts by_size_;
  std::vector<std::size_t> by_roles_;     // Players, by the set that they accept.
  std::vector<std::size_t> by_factions_;  // Likewise.
  std::vector<std::size_t> confined_;
  std::size_t seats_ = 0;
  std::size_t tickets_ = 0;
};

/// No match with the first of `cards` has more of their seats, for their windows alone.
[[nodiscard]] std::size_t most_seats_in_windows(std::span<const Card* const> cards);

}  // namespace muster::matching
