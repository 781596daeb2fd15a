#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/draft/group.hpp"
#include "matching/draft/table.hpp"
#include "matching/draft/team_sheet.hpp"

namespace muster::matching {

/// Collects a bounded number of cards that could join some given ones, from the nearest bands out.
///
/// Their order is by distance in bands, and then oldest first. In a mode with roles, where some
/// role is nearly always short, it is the other way round: the rest are served in the order that
/// they came.
class Shortlist {
 public:
  /// `lean` takes little more of each kind than a match can use, and stops at the first band that
  /// gives it enough. `wide` reads the whole window, and misses nobody in a small pool.
  enum class Depth : std::uint8_t { lean, wide };

  /// `members` all have the rating and reach of the first. For backfill, `running` has their teams.
  void gather(Table& table, std::span<const Card* const> members, const Formation& formation,
              DatacenterSet datacenters, Depth depth, TeamSheet* running = nullptr);

  /// The members, and then those that were found.
  [[nodiscard]] std::span<const Card* const> cards() const { return cards_; }
  [[nodiscard]] Supply& supply() { return supply_; }

  [[nodiscard]] std::int64_t steps_used() const { return steps_; }
  /// Whether it left out cards because it had many of their kind.
  [[nodiscard]] bool is_trimmed() const { return is_trimmed_; }
  /// Whether it left cards unread for another reason, so that its supply proves nothing.
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

 private:
  struct Find {
    const Card* card;
    std::array<std::int64_t, 3> rank;
  };

  void read_rows();
  void read_lane(Lane& lane, std::int64_t distance);
  [[nodiscard]] bool may_join(const Card& card);
  [[nodiscard]] std::size_t most_of(Kind kind) const;
  [[nodiscard]] bool has_enough();

  Table* table_ = nullptr;
  const Card* anchor_ = nullptr;
  const Formation* formation_ = nullptr;
  TeamSheet* running_ = nullptr;
  Depth depth_{};

  Group members_;
  Supply supply_;
  std::vector<Find> finds_;
  std::vector<std::size_t> by_family_;
  std::vector<const Card*> cards_;
  std::int64_t steps_ = 0;
  std::int64_t cards_left_to_read_ = 0;
  bool is_trimmed_ = false;
  bool is_cut_short_ = false;
};

}  // namespace muster::matching
