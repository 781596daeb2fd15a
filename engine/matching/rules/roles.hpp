#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "matching/rules/catalog.hpp"
#include "matching/rules/rule.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// The roles of a mode's teams. A mode without any has one that everybody plays.
///
/// By Hall's theorem, players can be seated exactly if every set of roles has as many seats as
/// there are players who accept nothing outside it. A team's `Vacancies` have a byte for each set,
/// with its seats left over a guard bit, so a player is tested against eight sets at a step.
class Roles {
 public:
  using Vacancies = std::span<std::uint64_t>;
  static constexpr std::size_t most_team_size = 127;
  static constexpr std::size_t most_vacancy_words = (std::size_t{1} << limits::roles) / 8;

  Roles() = default;
  Roles(std::span<const Role> roles, const NameTable& names);

  [[nodiscard]] static std::string_view name() { return "roles"; }

  /// A party is refused if no team could seat it.
  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
  /// Whether an empty team has seats for players who accept these.
  [[nodiscard]] bool can_seat(std::span<const RoleSet> players) const;
  /// The roles that some seat of the ticket can take. With `no_fill`, it has all of a team's.
  [[nodiscard]] RoleSet accepted_by_any(const TicketRecord& ticket) const;
  void read(TicketTerms& ticket, std::pmr::memory_resource& memory) const;

  /// How many of a team's seats in `roles` the ticket could fill.
  [[nodiscard]] std::size_t able(const TicketTerms& ticket, RoleSet roles) const {
    if (empty()) return ticket.kind.seats;
    std::size_t players = ticket.kind.seats - ticket.kind.players;
    for (const RoleSet accepted : ticket.roles()) players += (accepted & roles) != 0 ? 1 : 0;
    return std::min(players, seats(roles));
  }

  [[nodiscard]] bool empty() const { return ids_.empty(); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] RoleId id(std::size_t role) const { return ids_[role]; }
  [[nodiscard]] RoleSet any() const { return any_; }
  [[nodiscard]] std::size_t seats(RoleSet roles) const { return seats_[roles]; }

  /// Empty only if the player lists roles, and the mode has others.
  [[nodiscard]] RoleSet accepted(std::span<const RoleId> listed) const {
    if (listed.empty() || empty()) return any_;
    RoleSet roles = 0;
    for (const RoleId id : listed) roles |= by_id_[static_cast<std::size_t>(id)];
    return roles;
  }
  /// Empty if the player has none.
  [[nodiscard]] RoleSet first_choice(std::span<const RoleId> listed) const {
    for (const RoleId id : listed) {
      if (const RoleSet role = by_id_[static_cast<std::size_t>(id)]) return role;
    }
    return 0;
  }

  [[nodiscard]] std::span<const std::uint64_t> all_vacant() const { return all_vacant_; }
  /// Seats all of `players`, or else changes nothing.
  [[nodiscard]] bool take(Vacancies vacancies, std::span<const RoleSet> players) const {
    for (std::size_t seated = 0; seated < players.size() && !vacancies.empty();) {
      std::uint64_t guards = all_guards;
      const std::uint64_t* demand = &demands_[players[seated++] * vacancies.size()];
      for (std::uint64_t& word : vacancies) guards &= word -= *demand++;
      if (guards == all_guards) continue;
      give_back(vacancies, players.first(seated));
      return false;
    }
    return true;
  }
  void give_back(Vacancies vacancies, std::span<const RoleSet> players) const {
    for (const RoleSet player : players) {
      const std::uint64_t* demand = demands_.data() + player * vacancies.size();
      for (std::uint64_t& word : vacancies) word += *demand++;
    }
  }

  /// The words that `take` would subtract for these players, who must fit an empty team.
  [[nodiscard]] const std::uint64_t* demand_of(std::span<const RoleSet> players,
                                               std::pmr::memory_resource& memory) const;
  [[nodiscard]] static bool has_room(std::span<const std::uint64_t> vacancies,
                                     const std::uint64_t* demand) {
    std::uint64_t guards = all_guards;
    for (const std::uint64_t word : vacancies) guards &= word - *demand++;
    return guards == all_guards;
  }

  /// How many more players the team can take who accept nothing outside `roles`.
  [[nodiscard]] static std::size_t left(std::span<const std::uint64_t> vacancies, RoleSet roles) {
    return vacancies[roles / 8U] >> roles % 8U * 8U & 0x7FU;
  }

 private:
  static constexpr std::uint64_t all_guards = 0x8080'8080'8080'8080;

  std::vector<RoleId> ids_;
  std::array<RoleSet, 256> by_id_{};
  RoleSet any_ = 1;
  std::vector<std::size_t> seats_;  // By set.
  std::vector<std::uint64_t> all_vacant_;
  std::vector<std::uint64_t>
      demands_;  // The words to subtract, for each set that a player may accept.
};

}  // namespace muster::matching
