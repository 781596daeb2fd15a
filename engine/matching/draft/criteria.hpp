#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <string_view>

#include "matching/draft/card.hpp"

namespace muster::matching {

// Who may meet whom. Each test is symmetric, and only ever relaxes as tickets wait.

[[nodiscard]] inline bool windows_allow(const Card& one, const Card& other) {
  return std::abs(one.rating - other.rating) <= std::min(one.reach, other.reach) ||
         one.ignores_window || other.ignores_window;
}

[[nodiscard]] inline bool overlap(std::span<const PlayerId> list,
                                  std::span<const PlayerId> players) {
  return std::ranges::any_of(
      players, [&](PlayerId id) { return std::ranges::find(list, id) != list.end(); });
}

[[nodiscard]] inline bool either_blocks(const Card& one, const Card& other) {
  const auto blocks = [](const Card& card, const Card& target) {
    if ((card.blocked_bits & target.player_bits) == 0) return false;
    // Somebody in a running match blocks their own ticket too.
    return overlap(card.blocked, target.record->players()) ||
           (card.is_playing && overlap(card.record->players(), target.record->players()));
  };
  return blocks(one, other) || blocks(other, one);
}

/// Such tickets can be allies, but not opponents.
[[nodiscard]] inline bool met_recently(const Card& one, const Card& other) {
  const auto minds = [](const Card& card, const Card& target) {
    return (card.recent_bits & target.player_bits) != 0 &&
           overlap(card.record->recent(), target.record->players());
  };
  return minds(one, other) || minds(other, one);
}

/// Whether they have met recently, and could only be opponents.
[[nodiscard]] inline bool must_face_again(const Mode& mode, const Card& one, const Card& other) {
  return met_recently(one, other) && one.kind.seats + other.kind.seats > mode.team_size() &&
         mode.layout().factions() == mode.team_count();
}

/// The first of the mode's dimensions that keeps the two apart, or null.
[[nodiscard]] const DimensionRule* objecting_dimension(const Mode& mode, const Card& one,
                                                       const Card& other);

/// An item that all of `cards` accept in the `shared_item` dimension numbered `dimension`: the
/// first such in the list of the first card that has one. It is empty if they all accept any.
[[nodiscard]] std::optional<std::string_view> shared_item(std::span<const Card* const> cards,
                                                          std::size_t dimension);

}  // namespace muster::matching
