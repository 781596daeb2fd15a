#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "matching/rules/mode.hpp"
#include "matching/teams/party.hpp"

namespace muster::matching {

/// Scores how even the teams of a match are, as its tickets move between them.
class Evenness {
 public:
  __extension__ using Wide = __int128;

  /// Each part counts before the next, and less is better.
  struct Score {
    /// Sums of squares, of each team's humans and of its players with each `team_mix` value. If
    /// the mode packs its teams, the first is negative.
    std::int64_t humans = 0;
    std::int64_t mix = 0;
    /// Variances of the factions' and the teams' ratings. Within `even_gap` counts as 0.
    Wide factions = 0;
    Wide teams = 0;
    /// Players who would be one too many for their first choice of role, whom other teams have room
    /// for.
    std::int64_t disappointed = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): a false report on every defaulted <=>.
    auto operator<=>(const Score&) const = default;
  };

  void start(const Mode& mode, std::span<const Party> parties);
  /// `party` is a position in those.
  void move(std::size_t party, std::size_t from, std::size_t to) {
    shift(tickets_[party], from, -1);
    shift(tickets_[party], to, 1);
  }
  [[nodiscard]] Score score() const;

 private:
  struct Ticket {
    std::int64_t players = 0;
    Points strength = 0;
    std::size_t first_player = 0;
  };
  struct Labels {
    std::size_t mix = 0;
    RoleSet first_choice = 0;
  };

  /// The mean ratings of several sides, and their variance.
  class Means {
   public:
    void start(std::size_t sides, Points even);
    void shift(std::size_t side, std::int64_t players, Points strength);
    [[nodiscard]] std::int64_t players(std::size_t side) const { return sides_[side].players; }
    [[nodiscard]] Wide unevenness() const;

   private:
    struct Side {
      std::int64_t players = 0;
      Points strength = 0;
      Points mean = 0;
    };

    std::vector<Side> sides_;
    std::int64_t manned_ = 0;
    Points even_ = 0;
    Points sum_ = 0;
    Wide squares_ = 0;
  };

  void describe(const Party& party);
  void shift(const Ticket& ticket, std::size_t team, std::int64_t sign);

  const Mode* mode_ = nullptr;
  std::vector<Ticket> tickets_;
  std::vector<Labels> players_;
  std::vector<std::string_view> mix_values_;
  bool has_alliances_ = false;

  Means teams_;
  Means factions_;
  // Players by team, and then by value or role.
  std::vector<std::int64_t> by_mix_;
  std::vector<std::int64_t> by_choice_;
  std::int64_t humans_ = 0;
  std::int64_t mix_ = 0;
  std::int64_t disappointed_ = 0;
};

}  // namespace muster::matching
