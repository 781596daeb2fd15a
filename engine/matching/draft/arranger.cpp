#include "matching/draft/arranger.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "matching/draft/splitter.hpp"

namespace muster::matching {
namespace {

constexpr int most_rounds_of_exchanges = 8;
constexpr std::size_t most_tickets_to_split = 12;

}  // namespace

void Arranger::arrange(const Mode& mode, const Formation& formation, std::span<Seat> seats) {
  const bool is_symmetric = !mode.layout().has_named_factions();
  if (is_symmetric && formation.is_complete() && seats.size() == mode.team_count()) return;
  if (is_simple_to_split(mode, formation, seats)) return split_evenly(mode, seats);
  mode_ = &mode;
  formation_ = &formation;
  seats_ = seats;
  evenness_.start(mode, seats);
  best_ = evenness_.score();

  for (int round = 0; round < most_rounds_of_exchanges && exchange(); ++round) {
  }
  if (mode.team_count() == 2 && seats.size() <= most_tickets_to_split && !is_even())
    try_every_split();
}

// Whether no split can be better, but for choices of role.
bool Arranger::is_even() const {
  return formation_->is_complete() && mode_->rules().team_mix.empty() && best_.factions == 0 &&
         best_.teams == 0;
}

// False if another round would be of no use.
bool Arranger::exchange() {
  bool has_improved = false;
  for (std::size_t ours = 0; ours < seats_.size(); ++ours) {
    if (is_even() && best_.disappointed == 0) return false;
    for (std::size_t theirs = ours + 1; theirs < seats_.size(); ++theirs) {
      has_improved = try_exchange(ours, theirs) || has_improved;
    }
    for (std::size_t team = 0; !formation_->is_complete() && team < mode_->team_count(); ++team) {
      has_improved = try_move(ours, team) || has_improved;
    }
  }
  return has_improved;
}

bool Arranger::try_exchange(std::size_t ours, std::size_t theirs) {
  const auto [our_card, our_team] = seats_[ours];
  const auto [their_card, their_team] = seats_[theirs];
  if (our_team == their_team) return false;
  if (formation_->is_complete() && our_card->kind.seats != their_card->kind.seats) return false;
  move(ours, their_team);
  if (try_move(theirs, our_team)) return true;
  move(ours, our_team);
  return false;
}

bool Arranger::try_move(std::size_t seat, std::size_t team) {
  const std::size_t home = seats_[seat].team;
  move(seat, team);
  if (is_new_best()) return true;
  move(seat, home);
  return false;
}

// A split has a bit for each seat, which is set for the second team.
void Arranger::try_every_split() {
  const auto shape_of = [this](std::size_t seat) {
    // Up to parties of 15, sums of these differ for different shapes.
    return std::uint64_t{1} << 4U * (seats_[seat].card->kind.seats % 16U);
  };
  const auto adopt = [this](std::uint32_t split) {
    for (std::size_t seat = 0; seat < seats_.size(); ++seat) move(seat, split >> seat & 1U);
  };
  std::uint32_t best = 0;
  std::uint64_t wanted_shape = 0;
  for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
    best |= static_cast<std::uint32_t>(seats_[seat].team << seat);
    wanted_shape += seats_[seat].team * shape_of(seat);
  }

  // In the order of a Gray code, so that one seat changes at a step.
  std::uint64_t shape = 0;
  for (std::uint32_t step = 1, split = 0; step < 1U << seats_.size() && !is_even(); ++step) {
    const auto seat = static_cast<std::size_t>(std::countr_zero(step));
    split ^= 1U << seat;
    shape += (split >> seat & 1U) != 0 ? shape_of(seat) : -shape_of(seat);
    if (formation_->is_complete() && shape != wanted_shape) continue;
    adopt(split);
    if (is_new_best()) best = split;
  }
  adopt(best);
}

void Arranger::move(std::size_t seat, std::size_t team) {
  if (seats_[seat].team != team) evenness_.move(seat, std::exchange(seats_[seat].team, team), team);
}

bool Arranger::is_new_best() {
  const Evenness::Score score = evenness_.score();
  if (score >= best_) return false;
  sheet_.start(*mode_, *formation_);
  const auto fits = [this](const Seat& seat) { return sheet_.put(*seat.card, seat.team); };
  if (!std::ranges::all_of(seats_, fits) || sheet_.manned_factions() < formation_->least_factions)
    return false;
  best_ = score;
  return true;
}

}  // namespace muster::matching
