#pragma once

#include <optional>
#include <vector>

#include "matching/rules/attribute_reader.hpp"
#include "matching/rules/layout.hpp"
#include "matching/rules/mutual_range.hpp"

namespace muster::matching {

/// What a number can still become, as the open seats are filled.
struct Interval {
  double low = -infinity;
  double high = infinity;

  [[nodiscard]] static Interval none() { return {infinity, -infinity}; }
  [[nodiscard]] static Interval exactly(double value) { return {value, value}; }
  /// If so, it may also turn out to be no number at all, which breaks no bound.
  [[nodiscard]] bool is_unknown() const { return low == -infinity && high == infinity; }
  void include(double value) { *this = {std::min(low, value), std::max(high, value)}; }
};

/// A `Measure` under one mode's rules: what it reads of a ticket, and of whom.
struct CompiledMeasure {
  enum class Source : std::uint8_t {
    numbers,        ///< Its section has one for each player, or NaN.
    items,          ///< Its section has a list for each player.
    ping,           ///< To the data centre that is being tried.
    team_rating,    ///< As it counts towards the rating of a team.
    ticket_rating,  ///< As windows bind it.
  };
  /// In place of the length of a list.
  static constexpr std::uint64_t left_out = UINT64_MAX;

  /// If it needs a section, it takes `sections` and counts that up.
  CompiledMeasure(const Measure& measure, const ModeRules& rules, const Layout& layout,
                  bool counts_items, std::size_t& sections);

  [[nodiscard]] bool has_section() const { return source <= Source::items; }
  [[nodiscard]] bool is_for_each_team() const { return per_team || between_teams; }
  void compile(const TicketRecord& ticket, CompiledValues& values) const;
  /// Takes the next player's list off the front of a section. Empty if they are left out.
  [[nodiscard]] static std::optional<Section> take_items(Section& rest) {
    if (rest.front() != left_out) return take_list(rest);
    rest = rest.subspan(1);
    return std::nullopt;
  }

  Statistic statistic;
  bool per_team;
  std::optional<Statistic> between_teams;
  FactionSet factions;
  RoleSet role = 0;
  Source source = Source::numbers;
  PartyValue party;
  std::size_t section = 0;
  AttributeReader reader;
  std::vector<std::uint64_t> only_items;
};

/// The numbers that open seats may still add.
struct OpenSeats {
  std::size_t least = 0;
  std::size_t most = 0;
  Interval values{};
};

/// Empty if there is nothing to take it of. It reorders `numbers`.
[[nodiscard]] std::optional<Interval> statistic_of(Statistic statistic, std::span<double> numbers,
                                                   OpenSeats more = {});
/// The same for the values of teams.
[[nodiscard]] std::optional<Interval> statistic_of(Statistic statistic,
                                                   std::span<const Interval> teams,
                                                   std::vector<double>& scratch);

}  // namespace muster::matching
