#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "matching/rules/mode.hpp"

namespace muster::matching {

using TeamPair = std::array<std::size_t, 2>;

/// Takes a mode's measures of some tickets, whose teams may have open seats. Searches change a
/// team or two at a step, so it keeps what it has measured of the others until the next `start`.
class Measurer {
 public:
  /// Of where the tickets play.
  enum class Known : std::uint8_t { nothing, factions, teams };

  struct Subject {
    std::span<const Seat> seats{};
    /// By team, or empty if nobody else will come.
    std::span<const std::size_t> open_seats{};
    /// It says nothing of a measure that depends on more than is known.
    Known known = Known::teams;
    DatacenterId datacenter{};
  };

  /// Until `limit_supply`, open seats may be taken by anybody.
  void start(const Mode& mode);
  /// Open seats can be taken only by these, and the teams will have the sizes of `formation`.
  void limit_supply(Group tickets, const Formation& formation);
  /// Of those, only by the ones from that position on. It does nothing without a limit.
  void supply_from(std::size_t position) {
    first_supply_ = supply_.size() > measures_ ? position * measures_ : 0;
  }

  /// One interval for each player, for each team, or for the match. Those that are not defined,
  /// such as the mean of an empty team, are left out. They are valid until the next call.
  ///
  /// With `among`, only the items of that measure count.
  [[nodiscard]] std::span<const Interval> take(const Subject& subject, std::size_t measure,
                                               std::optional<std::size_t> among = {});
  /// The teams behind one of those intervals: its own or, between teams, the lowest and the
  /// highest.
  [[nodiscard]] std::optional<TeamPair> teams_behind(std::size_t interval) const;
  /// How many players of `tickets` a `count` would count, and how many of their seats it would not.
  [[nodiscard]] std::pair<std::size_t, std::size_t> counted_and_not(
      Group tickets, const CompiledMeasure& measure) const;

 private:
  static constexpr std::size_t whole_match = SIZE_MAX;

  struct Team {
    std::vector<Seat> seats;
    std::uint64_t version = 0;  // It changes with those.
  };
  /// One measure of one team, and all that it depends on.
  struct Taken {
    std::tuple<std::uint64_t, std::size_t, std::size_t, DatacenterId> conditions{};
    std::vector<Interval> values;
  };

  /// Calls `visit(number, items)` for each player of the ticket who counts.
  template <class Visit>
  void for_each_player(const CompiledMeasure& measure, const TicketTerms& ticket,
                       const Visit& visit) const;
  [[nodiscard]] double number_of(const CompiledMeasure& measure, const TicketTerms& ticket,
                                 std::size_t player) const;
  void update_teams();
  void take_of_teams(std::size_t number);
  /// Fills `numbers_` and `items_`, and returns the open seats.
  std::size_t gather(const CompiledMeasure& measure, std::size_t team);
  [[nodiscard]] bool is_measured(const CompiledMeasure& measure, std::size_t team,
                                 std::size_t other) const;
  /// How many more players are sure to count.
  [[nodiscard]] std::size_t sure_to_come(std::size_t number, std::size_t team) const;
  void choose_items(const CompiledMeasure& reference);
  void take_of(std::size_t number, std::size_t team, std::vector<Interval>& values);
  [[nodiscard]] Interval count_items(Statistic statistic, std::size_t open);

  const Mode* mode_ = nullptr;
  std::size_t measures_ = 0;
  std::vector<Interval> supply_;  // By position and measure, the numbers of those who may come.
  std::size_t first_supply_ = 0;
  const Formation* formation_ = nullptr;
  std::vector<bool> counts_all_;  // By measure, whether it leaves out none of those players.

  std::vector<Seat> seats_;  // As they were when teams were last measured.
  std::vector<Team> teams_;
  std::uint64_t last_version_ = 0;
  bool knows_teams_ = false;
  std::vector<Taken> taken_;  // By measure and team.

  // Of the present call.
  const Subject* subject_ = nullptr;
  std::vector<Interval> results_;
  std::vector<std::size_t> result_teams_;
  std::optional<TeamPair> extremes_;
  std::vector<double> numbers_;
  std::vector<std::uint64_t> items_;
  /// For `among`: sorted, and whether open seats may add to them or take some away.
  struct ChosenItems {
    std::vector<std::uint64_t> items;
    bool is_in_use = false;
    bool may_grow = false;
    bool may_shrink = false;
  } chosen_;
};

}  // namespace muster::matching
