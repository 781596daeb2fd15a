#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "muster/rules.hpp"
#include "muster/ticket.hpp"

// Plug-ins are called from a tick's tasks, several at once. They must be pure: the same arguments
// give the same answer, and nothing else is read or changed. What they are given lives until they
// return. One that throws has accepted nobody and proposed nothing.
//
// They see at most 256 candidates at a time, or four times the mode's seats if that is more. The
// order is by distance from the band of the ticket being served, and then oldest first; in a mode
// with roles, the other way round.

namespace muster {

struct Candidate {
  Ticket ticket;
  Duration wait{};
};

/// Positions in a list of candidates.
using Selection = std::vector<std::size_t>;

/// A rule of the host's own about who may share a match. Every two tickets of a match have each
/// been accepted by the other.
class Dimension {
 public:
  virtual ~Dimension() = default;

  /// For explanations and faults.
  [[nodiscard]] virtual std::string_view name() const = 0;

  /// Those of `candidates` that `ticket` accepts. All have passed the dimensions before this one.
  /// Judge each by itself: the same candidate comes in different company.
  [[nodiscard]] virtual Selection accept(const Candidate& ticket,
                                         std::span<const Candidate> candidates) const = 0;
};

/// A rule of the host's own about who may be a team.
class TeamRule {
 public:
  virtual ~TeamRule() = default;

  /// For explanations and faults.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// `team` is all of a team's tickets, at least one, in any order. `faction` is its name, or
  /// empty if the mode has none. In backfill, a team is judged when newcomers fill its last seat.
  [[nodiscard]] virtual bool accept(std::span<const Candidate> team,
                                    std::string_view faction) const = 0;
};

/// What a policy chooses from.
struct Choice {
  const ModeRules& rules;
  /// The first is the ticket being served. Every rule lets each of the others meet it.
  std::span<const Candidate> candidates;
  /// Whether exactly these make a match under all the rules.
  std::function<bool(const Selection& group)> is_valid;
};

/// Chooses who plays together, and nothing else: the engine forms the teams, and gives out the
/// roles and the data centre.
class Policy {
 public:
  virtual ~Policy() = default;

  /// Groups, best first. The engine claims the first valid one among the first 64, and asks again
  /// as long as the ticket being served still waits.
  [[nodiscard]] virtual std::vector<Selection> choose(const Choice& choice) const = 0;
};

}  // namespace muster

/// A shared library defines this to add its plug-ins to the rules, for `muster simulate --plugin`
/// and `muster selftest --plugin`. Build it with the same compiler and release as the command.
extern "C" void muster_add_plugins(muster::Rules& rules);
