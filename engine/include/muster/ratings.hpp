#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/lobby_rules.hpp"
#include "muster/result.hpp"
#include "muster/types.hpp"

namespace muster {

struct Match;
struct ModeRules;

// Pure functions, for any thread. docs/ratings.md has the formulas.

/// From 0 to 1: what `rating` is expected to score against `opponent`.
[[nodiscard]] double expected_score(double rating, double opponent);

struct Encounter {
  double opponent = 0;
  double score = 0;  ///< 1 for a win, 0.5 for a draw, and 0 for a loss.
};

/// The Elo rating after one period with these games.
[[nodiscard]] double elo_after(double rating, double k, std::span<const Encounter> games);

/// What `place`, from 1, is worth among so many `teams`.
[[nodiscard]] double place_worth(std::size_t place, std::size_t teams);

/// Something that a player did, such as their kills.
struct Figure {
  PlayerId player{};
  std::string name{};
  double value = 0;
};

struct GameResult {
  enum class Kind : std::uint8_t { none, win, draw, placements };

  Kind kind = Kind::none;
  std::size_t winner = 0;  ///< For a win: a team. Its whole faction wins.
  /// For placements: one for each team. The lower is better, and equal ones tie.
  std::vector<std::size_t> places{};
  std::vector<Figure> figures{};
};

struct RatedPlayer {
  PlayerId id{};
  double rating = 0;
  std::uint64_t games = 0;  ///< Before this one.
  bool has_left = false;    ///< Then they can lose points, but gain none.
  std::string role{};       ///< If `rating` is their rating in this role alone.
  // For Glicko-2 and OpenSkill. Each is that of the rules if it is 0.
  double deviation = 0;
  double volatility = 0;
};

struct RatedTeam {
  std::vector<RatedPlayer> players{};
  /// The ratings of bots, and of others who add to its strength but are not rated.
  std::vector<double> unrated{};
  /// By Elo, teams of one faction are not rated against each other. If absent, it has one to
  /// itself.
  std::optional<std::size_t> faction{};
};

struct RatingChange {
  PlayerId player{};
  double change = 0;
  /// The share of the opposing teams that they beat, a tie counting half.
  double score = 0;
  // After the game. They are 0 unless the method has them.
  double deviation = 0;
  double volatility = 0;
};

/// What is wrong with `result` for a game of so many teams.
[[nodiscard]] Verdict check(const GameResult& result, std::size_t teams);

/// A change for each player, team by team. There is none without a result, or for a team that had
/// no rated opponent.
[[nodiscard]] Result<std::vector<RatingChange>> rate(const RatingRules& rules,
                                                     std::span<const RatedTeam> teams,
                                                     const GameResult& result);

/// The mode's `ratings`, but with no `size_advantage` if its sides are meant to differ in size.
[[nodiscard]] RatingRules rating_rules_of(const ModeRules& mode);

/// For each team, the chance that its faction wins, from 0 to 1.
[[nodiscard]] std::vector<double> odds(const RatingRules& rules, std::span<const RatedTeam> teams);
/// The same for a new match, by its ratings alone, which must be on Elo's scale.
[[nodiscard]] std::vector<double> odds(const ModeRules& mode, const Match& match);

}  // namespace muster
