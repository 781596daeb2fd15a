#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/draft/group.hpp"
#include "matching/draft/plugin_calls.hpp"
#include "matching/draft/supply.hpp"
#include "matching/draft/team_sheet.hpp"

namespace muster::matching {

/// What a Drafter is asked.
struct Assignment {
  const Formation& formation;
  /// Those who must be in the match come first. The candidates follow, best first.
  std::span<const Card* const> cards;
  std::size_t required = 1;
  DatacenterSet datacenters = all_datacenters;
  /// It takes at least this many seats, if that is more than the formation needs.
  std::size_t least_seats = 0;
  /// For backfill: the team of each required card, and by team the seats on offer.
  std::span<const std::size_t> teams{};
  std::span<const std::size_t> open_seats{};
};

/// Picks a match out of a list of cards, under every rule.
///
/// It is a depth-first search: largest parties first, and otherwise in the order of the list, each
/// card tries each team. So it finds the match that the list prefers, and a partial formation gets
/// the most humans that it can. Most searches never retreat. After the first dead end, each choice
/// is held against what the remaining cards could still supply.
class Drafter {
 public:
  explicit Drafter(PluginFault& fault) : opinions_{fault} {}

  /// A step is one look at one card. Until they run out, the search is exhaustive.
  [[nodiscard]] bool draft(const Mode& mode, const Assignment& assignment, std::int64_t steps);

  /// The match last found, with the required cards first.
  [[nodiscard]] std::span<const Seat> best() const { return best_; }
  [[nodiscard]] std::size_t best_seats() const { return least_seats_ - 1; }
  [[nodiscard]] std::int64_t steps_used() const { return steps_; }
  [[nodiscard]] bool gave_up() const { return steps_ > most_steps_; }

 private:
  void line_up(const Assignment& assignment);
  [[nodiscard]] bool seat_players(const Assignment& assignment);
  [[nodiscard]] bool extend(std::size_t from);
  [[nodiscard]] bool place(std::size_t position);
  [[nodiscard]] std::size_t next_team(std::size_t after) const;
  [[nodiscard]] bool admits(std::size_t position);
  [[nodiscard]] bool is_accepted(std::size_t position, bool both_ways);
  [[nodiscard]] bool is_promising(std::size_t from);
  [[nodiscard]] bool consider();

  const Mode* mode_ = nullptr;
  const Formation* formation_ = nullptr;
  std::vector<const Card*> cards_;
  std::size_t required_ = 0;

  Group group_;
  TeamSheet sheet_;
  Opinions opinions_;
  Supply supply_;
  std::vector<std::size_t> positions_;  // Of the group's cards.
  PartyCounts wanted_;                  // What is left of the formation's `most`.
  std::vector<std::size_t> ends_;       // By party size, where its candidates end.

  std::vector<Seat> best_;
  std::size_t least_seats_ = 0;  // To beat the best.
  std::size_t most_seats_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t most_steps_ = 0;
  bool looks_ahead_ = false;
  std::size_t team_failures_ = 0;  // Dead ends that another choice of teams might have avoided.
};

}  // namespace muster::matching
