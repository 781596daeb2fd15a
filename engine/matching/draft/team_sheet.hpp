#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/draft/card.hpp"

namespace muster::matching {

/// A ticket and its team.
struct Seat {
  const Card* card = nullptr;
  std::size_t team = 0;
};

/// The teams of a match as they fill: their seats, shapes, roles and factions, and who may face
/// whom. It grows and shrinks like a stack.
class TeamSheet {
 public:
  void start(const Mode& mode, const Formation& formation);
  /// Leaves `team` only this many more seats.
  void limit(std::size_t team, std::size_t free_seats) { teams_[team].free = free_seats; }

  /// False, with nothing changed, if the card does not fit that team.
  [[nodiscard]] bool put(const Card& card, std::size_t team);
  /// The same for a player of a running match, who may face anybody there.
  [[nodiscard]] bool put_playing(const Card& card, std::size_t team);
  void pop();
  /// Once this is false, it stays so as the teams fill.
  [[nodiscard]] bool has_place_for(const Card& card);
  /// False only if no ticket of that kind has a place.
  [[nodiscard]] bool has_room_for(Kind kind);
  /// Whether recent opponents could keep the card from a team.
  [[nodiscard]] bool may_mind(const Card& card) const {
    return card.recent_bits != 0 || minding_recent_ > 0;
  }

  /// Whether the team is empty, and an exact twin of the one before it.
  [[nodiscard]] bool is_redundant(std::size_t team) const;
  [[nodiscard]] std::size_t used(std::size_t team) const { return teams_[team].used; }
  [[nodiscard]] std::size_t free(std::size_t team) const { return teams_[team].free; }
  [[nodiscard]] std::size_t manned_factions() const;
  [[nodiscard]] std::span<const Seat> seats() const { return seats_; }

 private:
  struct Team {
    std::size_t free = 0;
    std::size_t used = 0;
  };

  [[nodiscard]] bool faces_recent_opponent(const Card& card, std::size_t team) const;
  [[nodiscard]] Roles::Room room_of(std::size_t team) {
    return std::span{rooms_}.subspan(team * room_words_, room_words_);
  }
  [[nodiscard]] std::size_t& quota(std::size_t team, std::size_t size) {
    return quotas_[team * formation_->most.size() + size];
  }

  const Mode* mode_ = nullptr;
  const Formation* formation_ = nullptr;
  std::vector<Team> teams_;
  std::vector<std::size_t> quotas_;  // What is left of the formation's, team by team.
  std::vector<std::uint64_t> rooms_;
  std::size_t room_words_ = 0;
  std::vector<Seat> seats_;
  std::size_t minding_recent_ = 0;  // Among the seats.
};

}  // namespace muster::matching
