#include "matching/teams/team_sheet.hpp"

#include <algorithm>
#include <cassert>

namespace muster::matching {

void TeamSheet::start(const Mode& mode, std::span<const std::uint8_t> lineup) {
  mode_ = &mode;
  seats_.clear();
  seated_ = 0;
  const std::span<const std::uint64_t> vacant = mode.roles().all_vacant();
  words_ = vacant.size();
  teams_.resize(mode.team_count());
  vacancies_.resize(words_ * teams_.size());
  for (std::size_t team = 0; const Layout::Team& plan : mode.layout().teams()) {
    teams_[team] = {.free = plan.size, .faction = plan.bit};
    for (std::size_t word = 0; word < words_; ++word)
      vacancies_[team * words_ + word] = vacant[word];
    ++team;
  }
  caps_ = mode.headcounts().caps();
  if (caps_ > 0) rooms_.assign(mode.headcounts().rooms().begin(), mode.headcounts().rooms().end());
  sizes_ = lineup.empty() ? 0 : std::ranges::max(lineup) + 1U;
  quotas_.assign(sizes_ * teams_.size(), 0);
  for_each_party(lineup, mode.layout(),
                 [this](std::size_t team, std::size_t size) { ++quota(team, size); });
}

void TeamSheet::pop() {
  assert(!seats_.empty());
  const auto [ticket, team] = seats_.back();
  const std::size_t seats = ticket->kind.seats;
  seats_.pop_back();
  if (words_ > 0) mode_->roles().give_back(vacancies_of(team), ticket->roles());
  if (sizes_ > 0) ++quota(team, seats);
  if (caps_ > 0) count_heads(ticket->kind, team, 1);
  teams_[team].free += seats;
  teams_[team].used -= seats;
  seated_ -= seats;
}

// A running match may be over a cap already, so its sheet has none.
bool TeamSheet::is_within_caps(const TicketTerms& ticket, std::size_t team) {
  if (ticket.is_playing) caps_ = 0;
  for (std::size_t cap = 0; cap < caps_; ++cap) {
    if (mode_->headcounts().taken(ticket.kind, cap) >
        std::min(rooms_[team * caps_ + cap], room_under(cap)))
      return false;
  }
  return true;
}

void TeamSheet::count_heads(Kind kind, std::size_t team, std::ptrdiff_t sign) {
  for (std::size_t cap = 0; cap < caps_; ++cap) {
    const std::size_t change =
        static_cast<std::size_t>(sign) * mode_->headcounts().taken(kind, cap);
    rooms_[team * caps_ + cap] += change;
    rooms_[teams_.size() * caps_ + cap] += change;
  }
}

bool TeamSheet::are_alike(std::size_t one, std::size_t other) const {
  const auto have_equal = [&](const auto& table, std::size_t width) {
    return std::ranges::equal(std::span{table}.subspan(one * width, width),
                              std::span{table}.subspan(other * width, width));
  };
  return teams_[one].free == teams_[other].free && teams_[one].used == teams_[other].used &&
         teams_[one].faction == teams_[other].faction && have_equal(quotas_, sizes_) &&
         have_equal(vacancies_, words_) && have_equal(rooms_, caps_);
}

std::size_t TeamSheet::needing(RoleSet roles) const {
  std::size_t seats = 0;
  for (std::size_t team = 0; team < teams_.size(); ++team) seats += needing(roles, team);
  return seats;
}

std::size_t TeamSheet::needing(RoleSet roles, std::size_t team) const {
  const auto others = static_cast<RoleSet>(mode_->roles().any() & ~roles);
  const std::size_t for_others =
      others == 0 ? 0 : Roles::left(std::span{vacancies_}.subspan(team * words_), others);
  return teams_[team].free - std::min(teams_[team].free, for_others);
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

}  // namespace muster::matching
