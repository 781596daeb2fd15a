#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/rules/bound_check.hpp"
#include "matching/teams/packer.hpp"
#include "matching/teams/team_sheet.hpp"

namespace muster::matching {

/// Fills the teams of a formation from a list of tickets, depth first: each ticket in turn tries
/// each team. So it finds the match that the list prefers, and a partial formation gets the most
/// humans that it can. Most searches never retreat. After the first dead end, each choice is held
/// against Hall's bound on what the rest of the list can supply.
///
/// It *counts* unless it is given constraints. Then it knows a ticket by its signature alone, and
/// tries no two that have the same in one place, so a long list costs little more than a short one.
/// With constraints it tests every rule on every ticket, and only the budget bounds it.
class TeamFiller {
 public:
  struct Job {
    const Formation* formation = nullptr;
    /// Those who must be in the match come first. The others follow, largest parties first.
    Group tickets{};
    std::size_t required = 1;
    /// It takes at least this many seats.
    std::size_t least_seats = 0;
    /// Whether a partial match is worth improving on.
    bool wants_most = true;
    /// Whether avoid lists bind the required tickets, even though it counts the others.
    bool heeds_lists = false;
    /// Those of the required tickets.
    const Constraints* constraints = nullptr;
    /// Only with constraints. If it is null, bounds are left to the caller.
    BoundCheck* bounds = nullptr;
    /// For backfill: the team of each playing ticket, and by team the seats on offer.
    std::span<const std::size_t> teams{};
    std::span<const std::size_t> open_seats{};
    /// A step is one look at one ticket. Until they run out, the search is exhaustive.
    std::size_t most_steps = 0;
    std::int64_t most_retreats = Packer::few_retreats;
  };

  /// Callers give a list this short enough steps to be searched to the end, under any rules.
  static constexpr std::size_t short_list = 14;

  explicit TeamFiller(PluginFault& fault) : plugins_{fault} {}

  [[nodiscard]] bool fill(const Mode& mode, const Job& job);

  /// The match last found, with the required tickets first. A search that fails leaves it alone.
  [[nodiscard]] std::span<const Seat> best() const { return best_; }
  /// Takes a match that was found by other means as its best.
  void adopt(std::span<const Seat> seats);
  [[nodiscard]] std::size_t best_seats() const { return best_seats_; }
  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] bool gave_up() const { return gave_up_; }

 private:
  static constexpr std::size_t any_faction = SIZE_MAX;
  static constexpr std::size_t no_faction = SIZE_MAX - 1;

  [[nodiscard]] bool search(std::span<const std::uint8_t> lineup);
  [[nodiscard]] bool seat_players();
  [[nodiscard]] bool extend(std::size_t from);
  [[nodiscard]] bool place(std::size_t position);
  [[nodiscard]] bool may_count_on(std::size_t position);
  [[nodiscard]] std::size_t largest_needed_size() const;
  [[nodiscard]] bool finish_without_more();
  [[nodiscard]] bool place_in(std::size_t position, std::size_t team);
  [[nodiscard]] std::size_t next_team(std::size_t after);
  [[nodiscard]] bool is_like_tried(std::size_t team, std::size_t first_tried,
                                   bool is_counted) const;
  [[nodiscard]] bool is_counted(std::size_t position) const {
    return job_.constraints == nullptr && (!job_.heeds_lists || position >= job_.required);
  }
  [[nodiscard]] std::size_t faction_for(std::size_t position);
  void join(std::size_t position);
  void leave(std::size_t position);
  [[nodiscard]] bool may_keep_bounds(std::size_t from);
  [[nodiscard]] bool keep();

  void sum_up_supply();
  [[nodiscard]] bool may_finish(std::size_t from);

  const Mode* mode_ = nullptr;
  Job job_;
  TeamSheet sheet_;
  Packer packer_;
  PartyCounts wanted_;             // How many more parties of each size it may take.
  std::vector<std::size_t> ends_;  // By party size, where its candidates end.
  bool has_lineup_ = false;        // If so, it needs all of those that are wanted.
  std::size_t first_open_team_ = 0;

  // What has failed on the way to the present choice, and so is not tried again below it.
  std::vector<std::uint64_t> tried_signatures_;
  std::vector<std::size_t> tried_teams_;
  std::size_t team_failures_ = 0;  // Dead ends that another choice of teams might have avoided.

  /// The seats that they can fill in a set of roles, or outside a cap, over the candidates of one
  /// size from some position on.
  struct Ability {
    std::uint32_t sum = 0;
    std::uint32_t most = 0;
  };
  std::vector<Ability> abilities_;  // By position, and set or cap. Empty until the first dead end.

  // Each has an entry for every ticket on the sheet that is not counted.
  std::vector<Constraints> constraints_;  // With spares.
  std::vector<std::size_t> positions_;
  AvoidIndex avoid_index_;
  PluginRule plugins_;

  std::vector<Seat> best_;
  std::size_t best_seats_ = 0;
  bool has_found_ = false;
  std::size_t steps_ = 0;
  bool gave_up_ = false;
};

}  // namespace muster::matching
