#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/rules/mode.hpp"

namespace muster::matching {

/// Decides, from the number of parties of each size alone, whether they fill teams of one size.
///
/// For a shape that is a comparison. For an open formation it is bin packing: the largest parties
/// first, and a retreat from the latest choice when the rest does not fit. Retreats are limited.
/// Until they run out, the search is exhaustive.
class Packer {
 public:
  /// Enough for all but an awkward mix of large parties with hardly any small ones.
  static constexpr std::int64_t few_retreats = 64;

  /// A lineup of `formation` out of `available`, or an empty one. Unless `required_size` is 0, it
  /// has a party of that size. Valid until the next call.
  [[nodiscard]] std::span<const std::uint8_t> fill(const Mode& mode, const Formation& formation,
                                                   const PartyCounts& available,
                                                   std::int64_t retreats = few_retreats,
                                                   std::size_t required_size = 0);

  /// Whether the last answer was empty because the retreats ran out, and so is no proof.
  [[nodiscard]] bool gave_up() const { return gave_up_; }
  [[nodiscard]] std::int64_t retreats_left() const { return retreats_left_; }

 private:
  /// A team's parties, as they are being chosen.
  struct TeamSoFar {
    std::size_t teams_left;  // This one included.
    std::size_t begin;       // In lineup_.
    std::size_t previous;    // Where the team before begins, or `begin` if it sets no bound.
    bool once;               // Whether it holds the required party, and so is not repeated.
  };

  bool pack(std::size_t team_count, std::size_t required_size);
  bool choose(const TeamSoFar& team, std::size_t size, std::size_t free_seats);
  bool repeat(const TeamSoFar& team);
  [[nodiscard]] bool has_players_for(std::size_t teams) const;
  bool retreat();
  void take(std::size_t size, std::size_t count);
  void give_back(std::size_t count);

  std::size_t team_size_ = 0;
  PartyCounts left_;
  Lineup lineup_;
  std::int64_t retreats_left_ = 0;
  bool gave_up_ = false;
};

}  // namespace muster::matching
