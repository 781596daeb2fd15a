#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "muster/types.hpp"

// The parts from which a mode's own rules are built. docs/bounds.md has examples.

namespace muster {

/// Whose wait relaxes a limit. For a limit on a whole match, `own` comes to the same as `shortest`.
enum class WaitRule : std::uint8_t { own, shortest, longest };

/// From this wait on, a limit has this value.
struct LimitStep {
  Duration after{};
  double value = 0;

  bool operator==(const LimitStep&) const = default;
};

/// How a limit gives way as tickets wait. With both a rate and steps, the looser counts.
struct Relaxation {
  double per_second = 0;  ///< From 0: an upper limit rises by it, and a lower limit falls.
  std::vector<LimitStep> steps{};
  std::optional<WaitRule> by{};  ///< If absent, what is usual for that limit.

  bool operator==(const Relaxation&) const = default;
};

struct Limit {
  double start = 0;
  Relaxation relaxation{};

  bool operator==(const Limit&) const = default;
};

/// The value that each player of a party counts with.
enum class PartyValue : std::uint8_t {
  own,
  mean,
  least,
  most,
  all_items,     ///< The union of their lists.
  common_items,  ///< The intersection.
};

/// What it means if a player has no value, and the rule no default.
enum class IfMissing : std::uint8_t {
  reject,  ///< The ticket is turned away.
  any,     ///< The rule leaves that player out.
  empty,   ///< The value is empty text, or a list without items.
};

/// How a rule reads an attribute. What is absent is as is usual for that kind of rule.
struct AttributeReading {
  std::optional<PartyValue> party{};
  std::optional<IfMissing> missing{};
  std::optional<std::string> default_value{};

  bool operator==(const AttributeReading&) const = default;
};

enum class Statistic : std::uint8_t {
  each,  ///< No statistic: one value for each player.
  mean,
  sum,
  least,
  most,
  range,
  median,
  deviation,  ///< The standard deviation of the population.
  count,      ///< Of the players who have an item.
  distinct,   ///< Of the different items.
  repeats,    ///< Of the items that an earlier player has too.
  common,     ///< Of the items that every player has.
};

/// A number for a match, for each team, or for each player. Bots are never measured.
struct Measure {
  Statistic statistic = Statistic::each;
  /// An attribute, or else "rating", "ping" (to the match's data centre) or "player" (the id).
  std::string attribute{};
  AttributeReading reading{};
  /// If there are any, other items are left out, and a player's number is how many they have.
  std::vector<std::string> items{};
  std::string role{};                   ///< If set, only those who get this role.
  std::vector<std::string> factions{};  ///< If there are any, only their teams.
  bool per_team = false;
  /// Takes the statistic for each team, and then this one over the teams.
  std::optional<Statistic> between_teams{};

  bool operator==(const Measure&) const = default;
};

/// A rule about a whole team or match.
struct Bound {
  enum class Kind : std::uint8_t {
    value,       ///< The measure is within the limits.
    difference,  ///< So is the measure less the reference.
    distance,    ///< So is its distance from the reference.
    among,       ///< As `value`, but only items that the reference has are counted.
    // Groups of other bounds.
    all_of,
    any_of,
    one_of,
    none_of,
  };

  std::string name{};
  Kind kind = Kind::value;
  Measure measure{};
  /// One number for the whole match. For `among`, a `distinct` or `common` measure's items.
  std::variant<double, Measure> reference{};
  std::optional<Limit> at_least{};
  std::optional<Limit> at_most{};
  bool is_strict = false;  ///< The limits themselves are not allowed.
  /// For a group: the names of earlier bounds, which then no longer have to hold by themselves.
  std::vector<std::string> members{};

  bool operator==(const Bound&) const = default;
};

/// Among the matches that a ticket could have now, the one with the least weighted sum is sought.
struct Preference {
  std::string name{};
  Measure measure{};
  double weight = 1;  ///< If negative, more is better.

  bool operator==(const Preference&) const = default;
};

}  // namespace muster
