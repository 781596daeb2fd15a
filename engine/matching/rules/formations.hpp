#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "matching/rules/layout.hpp"
#include "matching/rules/shape_table.hpp"
#include "matching/rules/team_sizes.hpp"

namespace muster::matching {

/// A number of parties for each size, indexed by the size. Element 0 is unused.
using PartyCounts = std::vector<std::size_t>;

/// One way to make a match: a shape team by team, or a number of seats to fill.
struct Formation {
  enum class Fill : std::uint8_t { complete, bots, short_handed, backfill, unfinished };

  Fill fill = Fill::complete;
  /// The parties that it takes. Empty in an open formation, where any will do.
  Lineup lineup{};
  /// The most parties of each size that one match can use. A lineup needs exactly these.
  PartyCounts most{};
  /// The size of the lineup's largest party, or 0.
  std::size_t largest_party = 0;

  /// The seats that humans take.
  std::size_t least_seats = 0;
  std::size_t most_seats = 0;
  /// The factions that need a human.
  std::size_t least_factions = 0;

  /// If set, this is no match but a part of any: just enough tickets to fill this role's seats.
  RoleSet only_role = 0;

  TeamSizes sizes{};
  /// How long its oldest ticket must have waited, and how long every ticket.
  Duration after{};
  Duration all_after{};
  /// For an anchor that has waited this long, the next formation allows all that this one does.
  Duration superseded_after = Duration::max();
  /// Neighbours in the usual table have the same one if they are equally near to mirrored.
  std::size_t tier = 0;
  /// Whether a band may use it by itself.
  bool within_band = false;

  [[nodiscard]] bool is_open() const { return lineup.empty(); }
  [[nodiscard]] bool is_complete() const { return fill == Fill::complete; }
  /// Whether more players may come for the seats that it leaves empty.
  [[nodiscard]] bool keeps_seats_open() const { return fill >= Fill::backfill; }
  /// The fewest seats that a match with more humans than one of `seats` can have.
  [[nodiscard]] std::size_t next_size(std::size_t seats) const { return seats + sizes.multiple; }
  /// The end of "matches in 12 s ...", if `after` is what the match waits for.
  [[nodiscard]] std::string relaxation() const;
};

/// A mode's formations, in order of preference: the complete ones, with bots, and short-handed.
class Formations {
 public:
  Formations(const ModeRules& rules, const Layout& layout);

  [[nodiscard]] std::span<const Formation> all() const { return all_; }
  [[nodiscard]] std::span<const Formation> complete() const { return all().first(complete_); }
  [[nodiscard]] std::span<const Formation> partial() const { return all().subspan(complete_); }

  /// Any parties that fill all teams. Every complete match is one of these too.
  [[nodiscard]] const Formation& open() const { return open_; }
  /// Whether the reverse holds as well, as it does unless the mode has its own shapes.
  [[nodiscard]] bool allows_any_shape() const { return allows_any_shape_; }
  /// By role: see `Formation::only_role`.
  [[nodiscard]] const Formation& for_role(std::size_t role) const { return for_role_[role]; }

  [[nodiscard]] const SizeStages& size_stages() const { return size_stages_; }
  void waive_team_sizes();

  /// Whether some party that is no larger than a team might still have no place.
  [[nodiscard]] bool is_selective() const { return is_selective_; }
  [[nodiscard]] std::optional<Objection> objection_to(Kind kind, const Layout& layout) const;

 private:
  void add_short_handed(const ModeRules& rules, const Layout& layout);

  SizeStages size_stages_;
  Formation open_;
  std::vector<Formation> all_;
  std::vector<Formation> for_role_;
  std::size_t complete_ = 0;
  bool allows_any_shape_;
  bool is_selective_;
};

/// Calls `visit(team, size)` for each party of a lineup that fills the teams of `layout`.
template <class Visit>
void for_each_party(std::span<const std::uint8_t> lineup, const Layout& layout,
                    const Visit& visit) {
  std::size_t team = 0;
  std::size_t seated = 0;
  for (const std::size_t size : lineup) {
    visit(team, size);
    seated += size;
    if (seated < layout.teams()[team].size) continue;
    ++team;
    seated = 0;
  }
}

}  // namespace muster::matching
