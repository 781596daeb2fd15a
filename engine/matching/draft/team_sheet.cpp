#include "matching/draft/team_sheet.hpp"

#include <algorithm>
#include <array>

#include "matching/draft/criteria.hpp"

namespace muster::matching {

void TeamSheet::start(const Mode& mode, const Formation& formation) {
  mode_ = &mode;
  formation_ = &formation;
  teams_.clear();
  quotas_.clear();
  rooms_.clear();
  seats_.clear();
  minding_recent_ = 0;
  const std::span<const std::uint64_t> room = mode.roles().empty_room();
  room_words_ = room.size();
  for (const Layout::Team& team : mode.layout().teams()) {
    teams_.push_back({.free = team.size});
    std::ranges::copy(room, std::back_inserter(rooms_));
  }
  for (const PartyCounts& team : formation.quotas) {
    std::ranges::copy(team, std::back_inserter(quotas_));
  }
}

bool TeamSheet::put(const Card& card, std::size_t team) {
  return (card.kind.factions & mode_->layout().teams()[team].bit) != 0 &&
         card.kind.seats <= teams_[team].free &&
         (quotas_.empty() || quota(team, card.kind.seats) > 0) &&
         !faces_recent_opponent(card, team) && put_playing(card, team);
}

bool TeamSheet::put_playing(const Card& card, std::size_t team) {
  const std::size_t seats = card.kind.seats;
  if (seats > teams_[team].free || !mode_->roles().take(room_of(team), card.roles)) return false;
  if (!quotas_.empty()) --quota(team, seats);
  teams_[team].free -= seats;
  teams_[team].used += seats;
  minding_recent_ += card.recent_bits != 0 ? 1 : 0;
  seats_.push_back({&card, team});
  return true;
}

void TeamSheet::pop() {
  const auto [card, team] = seats_.back();
  seats_.pop_back();
  mode_->roles().give_back(room_of(team), card->roles);
  if (!quotas_.empty()) ++quota(team, card->kind.seats);
  teams_[team].free += card->kind.seats;
  teams_[team].used -= card->kind.seats;
  minding_recent_ -= card->recent_bits != 0 ? 1 : 0;
}

bool TeamSheet::has_place_for(const Card& card) {
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    if (is_redundant(team) || !put(card, team)) continue;
    pop();
    return true;
  }
  return false;
}

bool TeamSheet::has_room_for(Kind kind) {
  const std::array player{kind.roles};
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    if (kind.seats > teams_[team].free || !mode_->roles().take(room_of(team), player)) continue;
    mode_->roles().give_back(room_of(team), player);
    return true;
  }
  return false;
}

bool TeamSheet::is_redundant(std::size_t team) const {
  if (team == 0 || teams_[team].used > 0 || teams_[team - 1].used > 0) return false;
  const std::span<const Layout::Team> plan = mode_->layout().teams();
  return plan[team].bit == plan[team - 1].bit && teams_[team].free == teams_[team - 1].free &&
         (quotas_.empty() || formation_->quotas[team] == formation_->quotas[team - 1]);
}

std::size_t TeamSheet::manned_factions() const {
  std::size_t manned = 0;
  std::size_t next_faction = 0;  // The teams of a faction stand together.
  for (std::size_t team = 0; const Layout::Team& plan : mode_->layout().teams()) {
    if (teams_[team++].used == 0 || plan.faction < next_faction) continue;
    ++manned;
    next_faction = plan.faction + 1;
  }
  return manned;
}

bool TeamSheet::faces_recent_opponent(const Card& card, std::size_t team) const {
  if (!may_mind(card)) return false;
  const std::span<const Layout::Team> plan = mode_->layout().teams();
  return std::ranges::any_of(seats_, [&](const Seat& seat) {
    return met_recently(card, *seat.card) && plan[seat.team].faction != plan[team].faction;
  });
}

}  // namespace muster::matching
