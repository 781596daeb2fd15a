#pragma once

#include <span>

#include "matching/draft/team_sheet.hpp"

namespace muster::matching {

/// Whether `split_evenly` can take a match. Most drafted ones are such: complete, with two like
/// teams of up to six, up to three roles and no `team_mix`.
[[nodiscard]] bool is_simple_to_split(const Mode& mode, const Formation& formation,
                                      std::span<const Seat> seats);

/// What `Arranger` does, in a few words of arithmetic for each split: the most even valid teams of
/// the same shapes, and among those the ones with the most first choices.
void split_evenly(const Mode& mode, std::span<Seat> seats);

}  // namespace muster::matching
