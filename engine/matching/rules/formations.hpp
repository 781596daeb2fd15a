#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "matching/rules/layout.hpp"
#include "matching/rules/shapes.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// One way for a draft to make a match: a shape team by team, or a number of seats to fill.
struct Formation {
  enum class Fill : std::uint8_t { complete, bots, short_handed, backfill };

  Fill fill = Fill::complete;
  /// By team, the parties that it takes. Empty if any will do.
  std::vector<PartyCounts> quotas{};
  /// The most parties of each size that one match can use. With quotas it needs exactly these.
  PartyCounts most{};
  /// With quotas, the size of its largest party.
  std::size_t lead_size = 0;
  /// The seats that humans take.
  std::size_t least_seats = 0;
  std::size_t most_seats = 0;
  /// The factions that need a human.
  std::size_t least_factions = 0;
  /// How long its oldest ticket must have waited.
  Duration after{};
  /// Whether a band may use it by itself.
  bool within_band = false;

  [[nodiscard]] bool is_open() const { return quotas.empty(); }
  [[nodiscard]] bool is_complete() const { return fill == Fill::complete; }
};

/// Any parties that fill all teams.
[[nodiscard]] Formation open_formation(const Layout& layout);

/// A mode's formations in order of preference: the complete ones, with bots, and short-handed.
[[nodiscard]] std::vector<Formation> formations_for(const ModeRules& rules, const Layout& layout);

}  // namespace muster::matching
