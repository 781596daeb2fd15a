#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "matching/rules/bound_check.hpp"
#include "matching/teams/evenness.hpp"
#include "matching/teams/party.hpp"
#include "matching/teams/team_sheet.hpp"

namespace muster::matching {

/// Evens out the teams of a valid match, and keeps it valid. A complete match keeps its shapes.
///
/// Two teams of up to 12 tickets in all get the best split, or one within `even_gap`. Any
/// other match gets up to 8 passes of exchanges, each of which makes it more even.
class Balancer {
 public:
  /// It changes only the parties' teams.
  void balance(const Mode& mode, const Formation& formation, std::span<Party> parties);

  /// The parties of a match that a search proposed, balanced. Valid until the next call.
  /// Only with `bounds` does it keep those too, and the split that a preference has chosen.
  [[nodiscard]] std::span<Party> balance(const Mode& mode, const Proposal& proposal,
                                         BoundCheck* bounds = nullptr);

  /// Between the strongest and the weakest team of the last match, which must have been complete.
  [[nodiscard]] Points gap() const;

 private:
  static constexpr std::size_t most_tickets_to_split = 12;
  using Score = Evenness::Score;
  /// A bit for each party, which is set if it is in the second team.
  using Split = std::uint32_t;

  /// What the search over all splits knows of a party.
  struct Choice {
    std::uint64_t first_choices = 0;  // A byte for each role.
    Split allies = 0;                 // The parties before it that it must not face.
    std::uint8_t twin = 0;            // The first party of its size.
  };

  [[nodiscard]] bool is_decided_by_strength() const;
  [[nodiscard]] bool is_even() const;
  void find_allies();
  void move(std::size_t party, std::size_t team);

  void try_every_split();
  void extend_split(std::size_t party, Split split, Points lead, std::uint64_t second_choices);
  void judge_split(Split split, Points lead, std::uint64_t second_choices);
  [[nodiscard]] std::int64_t disappointed(std::uint64_t first_choices, std::size_t teams) const;

  [[nodiscard]] bool exchange_by_strength();
  [[nodiscard]] bool exchange_by_score();
  [[nodiscard]] bool keep_if_better(std::size_t party, std::size_t team);
  [[nodiscard]] bool is_valid();
  /// `team_of(party)` says where each plays.
  template <class TeamOf>
  [[nodiscard]] bool keeps_bounds(const TeamOf& team_of);

  const Mode* mode_ = nullptr;
  const Formation* formation_ = nullptr;
  std::span<Party> parties_;
  std::vector<Party> proposed_;
  std::vector<Points> strengths_;  // By team.
  Points even_lead_ = 0;
  /// If so, the strengths say how even the teams are, and `evenness_` is not kept up.
  bool by_strength_ = false;
  Evenness evenness_;
  Score best_;

  AvoidIndex avoid_index_;
  std::vector<std::pair<std::size_t, std::size_t>> allies_;  // Recent opponents.
  TeamSheet sheet_;
  BoundCheck* bounds_ = nullptr;
  std::vector<Seat> seats_;

  std::array<Choice, most_tickets_to_split> choices_{};
  std::array<std::array<std::uint8_t, most_tickets_to_split>, 2> places_{};  // By team and twin.
  std::uint64_t all_choices_ = 0;
  Score ideal_;
  Split best_split_ = 0;
};

}  // namespace muster::matching
