#include "matching/search/supply.hpp"

#include <algorithm>
#include <functional>

namespace muster::matching {

void Supply::start(const Mode& mode) {
  mode_ = &mode;
  by_size_.assign(mode.formations().open().most.size(), 0);
  for_roles_.assign(mode.roles().empty() ? 0 : mode.roles().any() + 1U, 0);
  for_factions_.assign(mode.layout().any() + 1U, 0);
  exempt_ = {};
  tickets_ = 0;
}

void Supply::add(Kind kind, std::ptrdiff_t tickets) {
  if (kind.is_barred) return;
  const auto count = static_cast<std::size_t>(tickets);  // Adding it wraps round if it is negative.
  tickets_ += count;
  by_size_[kind.seats] += count;
  mode_->headcounts().add(exempt_, kind, count);
  for (std::size_t set = 1; set < for_roles_.size(); ++set) {
    const std::size_t seats = mode_->roles().seats(static_cast<RoleSet>(set));
    for_roles_[set] +=
        (set & kind.roles) != 0 ? count * std::min<std::size_t>(kind.seats, seats) : 0;
  }
  for (std::size_t set = 1; set < for_factions_.size(); ++set)
    for_factions_[set] += (set & kind.factions) != 0 ? count * kind.seats : 0;
}

bool Supply::has_parties_for(const Formation& formation) const {
  return std::ranges::equal(by_size_, formation.most, std::greater_equal{});
}

bool Supply::may_fill(const Formation& formation) const {
  if (formation.least_seats > formation.most_seats || tickets_ < formation.least_factions ||
      (!formation.is_open() && !has_parties_for(formation)))
    return false;
  const std::size_t may_stay_empty = mode_->seats() - formation.least_seats;
  for (std::size_t set = 1; set < for_roles_.size(); ++set) {
    const std::size_t seats = mode_->roles().seats(static_cast<RoleSet>(set)) * mode_->team_count();
    if (for_roles_[set] + may_stay_empty < seats) return false;
  }
  for (std::size_t set = 1; set < for_factions_.size(); ++set) {
    if (for_factions_[set] + may_stay_empty < mode_->layout().seats(static_cast<FactionSet>(set)))
      return false;
  }
  return mode_->headcounts().may_fill(exempt_, formation.least_seats);
}

bool Supply::may_pack(const Formation& formation, Packer& packer) const {
  if (!may_fill(formation)) return false;
  if (!formation.is_open() || !formation.is_complete()) return true;
  if (const std::span<const Formation> shapes = mode_->formations().complete();
      !shapes[0].is_open())
    return std::ranges::any_of(shapes,
                               [this](const Formation& shape) { return has_parties_for(shape); });
  return !mode_->layout().has_equal_teams() || !packer.fill(*mode_, formation, by_size_).empty() ||
         packer.gave_up();
}

std::size_t Supply::players() const {
  std::size_t players = 0;
  for (std::size_t size = 1; size < by_size_.size(); ++size) players += size * by_size_[size];
  return players;
}

std::size_t Supply::most_matches() const {
  const Requirement scarce = scarcest(mode_->formations().open());
  const std::size_t matches = players() / mode_->seats();
  return scarce.amount == 0 ? matches : std::min(matches, scarce.supply / scarce.amount);
}

// Chance alone leaves a few matches' worth over.
bool Supply::has_backlog() const {
  const Requirement scarce = scarcest(mode_->formations().open());
  if (scarce.amount == 0) return false;
  const std::size_t could_play = scarce.supply * mode_->seats() / scarce.amount;
  return players() > could_play + std::max(could_play / 4, 4 * mode_->seats());
}

Requirement Supply::scarcest(const Formation& formation, std::size_t most_amount) const {
  Requirement scarcest{.supply = 1};
  const auto weigh = [&](const Requirement& requirement, std::size_t supply) {
    if (supply * scarcest.amount >= scarcest.supply * requirement.amount ||
        requirement.amount > most_amount)
      return;
    scarcest = requirement;
    scarcest.supply = supply;
  };
  for (std::size_t size = 2; size <= formation.largest_party; ++size)
    weigh({.party_size = size, .amount = formation.most[size]}, by_size_[size]);
  for (std::size_t set = 1; set < for_roles_.size(); set *= 2) {
    const auto role = static_cast<RoleSet>(set);
    if (formation.only_role != 0 && role != formation.only_role) continue;
    weigh({.role = role, .amount = mode_->roles().seats(role) * mode_->team_count()},
          for_roles_[set]);
  }
  if (formation.only_role != 0) return scarcest;
  for (std::size_t set = 1; mode_->layout().has_named_factions() && set < for_factions_.size();
       set *= 2) {
    const auto faction = static_cast<FactionSet>(set);
    weigh({.faction = faction, .amount = mode_->layout().seats(faction)}, for_factions_[set]);
  }
  return scarcest;
}

}  // namespace muster::matching
