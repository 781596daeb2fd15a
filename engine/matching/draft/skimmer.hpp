#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/draft/group.hpp"
#include "matching/draft/table.hpp"
#include "matching/draft/team_sheet.hpp"

namespace muster::matching {

/// The first try on a crowded table, where nearly any choice works out. It seats the first cards
/// that fit, in the order that a shortlist would have them, and never retreats.
class Skimmer {
 public:
  /// `formation` is a complete one. Failing proves nothing.
  [[nodiscard]] bool skim(Table& table, const Card& anchor, const Formation& formation,
                          DatacenterSet datacenters);

  [[nodiscard]] std::span<const Seat> seats() const { return sheet_.seats(); }
  [[nodiscard]] std::int64_t steps_used() const { return steps_; }

 private:
  /// The next card of a lane. The lowest rank goes first.
  struct Cursor {
    const Card* card;
    std::int64_t rank;
  };

  void take_parties(std::size_t size);
  [[nodiscard]] std::size_t open_lanes(const Table::Row& row, Points gap, std::size_t size);
  void take_from_cursors();
  [[nodiscard]] Cursor cursor_at(const Card* card) const;
  [[nodiscard]] bool seat(const Card& card);
  [[nodiscard]] bool is_done() const;

  Table* table_ = nullptr;
  const Card* anchor_ = nullptr;
  Group group_;
  TeamSheet sheet_;
  std::vector<Cursor> cursors_;
  std::size_t wanted_ = 0;  // Parties of the size in hand.
  std::int64_t steps_ = 0;
  std::int64_t most_steps_ = 0;
};

}  // namespace muster::matching
