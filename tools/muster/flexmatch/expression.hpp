#pragma once

#include <string>

#include "flexmatch/rule_set.hpp"

namespace muster::cli::flexmatch {

/// An expression such as `avg(teams[*].players.attributes[skill])`, as a measure.
struct Expression {
  enum class Shape : std::uint8_t {
    players,  ///< A value for each player: in one list, or if `per_team` in one for each team.
    items,    ///< The items that those have in common.
    teams,    ///< A number for each team.
    number,
  };

  Shape shape = Shape::players;
  Measure measure{};
  /// Of the players' values, while those are what it holds.
  PlayerAttribute::Type type{};
  int teams = 0;  ///< How many it covers.

  [[nodiscard]] bool has_numbers() const {
    return shape >= Shape::teams ||
           (shape == Shape::players && type == PlayerAttribute::Type::number);
  }
};

/// A party's values combine as `rule` says. Throws InputError, which names that.
[[nodiscard]] Expression read_expression(const std::string& text, const Object& rule,
                                         const RuleSet& rule_set);
/// That of all players' values of one attribute.
[[nodiscard]] Expression read_attribute(const std::string& name, const Object& rule,
                                        const RuleSet& rule_set);
/// How `rule` combines the numbers of a party.
[[nodiscard]] PartyValue party_number_of(const Object& rule);

}  // namespace muster::cli::flexmatch
