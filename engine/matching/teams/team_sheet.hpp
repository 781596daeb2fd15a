#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/rules/mode.hpp"

namespace muster::matching {

/// Who plays, and in which team. Its tickets have not been claimed yet.
struct Proposal {
  const Formation* formation = nullptr;
  std::vector<Seat> seats;
};

/// The teams of a match as they fill: their seats, party sizes, roles, factions and headcounts. It
/// grows and shrinks like a stack.
class TeamSheet {
 public:
  /// With a `lineup`, each team takes only the parties that it has there.
  void start(const Mode& mode, std::span<const std::uint8_t> lineup = {});
  /// Leaves each team only so many more seats, unless that list is empty.
  void limit(std::span<const std::size_t> free_seats) {
    for (std::size_t team = 0; const std::size_t seats : free_seats) teams_[team++].free = seats;
  }

  /// False, with nothing changed, if the ticket does not fit that team.
  [[nodiscard]] bool put(const TicketTerms& ticket, std::size_t team) {
    Team& chosen = teams_[team];
    const std::size_t seats = ticket.kind.seats;
    if (seats > chosen.free || (ticket.kind.factions & chosen.faction) == 0 ||
        (sizes_ > 0 && (seats >= sizes_ || quota(team, seats) == 0)) ||
        (caps_ > 0 && !is_within_caps(ticket, team)) ||
        (words_ > 0 && !mode_->roles().take(vacancies_of(team), ticket.roles())))
      return false;
    if (sizes_ > 0) --quota(team, seats);
    if (caps_ > 0) count_heads(ticket.kind, team, -1);
    chosen.free -= seats;
    chosen.used += seats;
    seated_ += seats;
    seats_.push_back({&ticket, team});
    return true;
  }
  void pop();

  /// Whether the two teams would take exactly the same tickets from now on.
  [[nodiscard]] bool are_alike(std::size_t one, std::size_t other) const;
  /// How many free seats, in all teams, only a player who accepts one of `roles` can fill.
  [[nodiscard]] std::size_t needing(RoleSet roles) const;
  [[nodiscard]] std::size_t needing(RoleSet roles, std::size_t team) const;

  /// How many more players it can take who fall under a cap of the mode's `Headcounts`.
  [[nodiscard]] std::size_t room_under(std::size_t cap) const {
    return caps_ == 0 ? limits::seats : rooms_[teams_.size() * caps_ + cap];
  }

  [[nodiscard]] std::size_t used(std::size_t team) const { return teams_[team].used; }
  [[nodiscard]] std::size_t free(std::size_t team) const { return teams_[team].free; }
  [[nodiscard]] std::size_t seated() const { return seated_; }
  /// Whether the teams have as many humans as `formation` asks of each, and of each faction.
  [[nodiscard]] bool has_team_sizes_of(const Formation& formation) const {
    return (formation.least_factions == 0 || manned_factions() >= formation.least_factions) &&
           formation.sizes.allow(mode_->layout(), [this](std::size_t team) { return free(team); });
  }
  [[nodiscard]] std::span<const Seat> seats() const { return seats_; }

 private:
  struct Team {
    std::size_t free = 0;
    std::size_t used = 0;
    FactionSet faction = 0;
  };

  [[nodiscard]] std::size_t manned_factions() const;
  [[nodiscard]] bool is_within_caps(const TicketTerms& ticket, std::size_t team);
  void count_heads(Kind kind, std::size_t team, std::ptrdiff_t sign);
  [[nodiscard]] Roles::Vacancies vacancies_of(std::size_t team) {
    return std::span{vacancies_}.subspan(team * words_, words_);
  }
  [[nodiscard]] std::uint16_t& quota(std::size_t team, std::size_t size) {
    return quotas_[team * sizes_ + size];
  }

  const Mode* mode_ = nullptr;
  std::vector<Team> teams_;
  std::vector<std::uint16_t> quotas_;  // What is left of the lineup: `sizes_` for each team.
  std::size_t sizes_ = 0;
  std::vector<std::uint64_t> vacancies_;  // `words_` for each team.
  std::size_t words_ = 0;
  std::vector<std::size_t> rooms_;  // `caps_` for each team, and for all teams.
  std::size_t caps_ = 0;
  std::vector<Seat> seats_;
  std::size_t seated_ = 0;
};

}  // namespace muster::matching
