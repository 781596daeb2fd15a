#include "matching/draft/supply.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <functional>

namespace muster::matching {

void Supply::start(const Mode& mode) {
  mode_ = &mode;
  by_size_.assign(mode.largest_party() + 1, 0);
  by_roles_.assign(mode.roles().any() + 1U, 0);
  by_factions_.assign(mode.layout().any() + 1U, 0);
  seats_ = 0;
  tickets_ = 0;
}

bool Supply::has_parties_for(const Formation& formation) const {
  if (formation.is_open()) return tickets_ >= formation.least_factions;
  return std::ranges::equal(by_size_, formation.most, std::greater_equal{});
}

std::size_t Supply::most_seats() {
  const Layout& layout = mode_->layout();
  std::size_t most = std::min(seats_, layout.seats());
  if (const Roles& roles = mode_->roles(); !roles.empty()) {
    const auto seats_in = [&](RoleSet set) { return roles.seats(set) * mode_->team_count(); };
    most = std::min(most, seats_ - unseated(by_roles_, seats_in));
  }
  if (layout.has_named_factions()) {
    const auto seats_in = [&](FactionSet set) { return layout.seats(set); };
    most = std::min(most, seats_ - unseated(by_factions_, seats_in));
  }
  return most;
}

// Hall's theorem: the most by which those who accept nothing outside a set outnumber its seats.
template <class Seats>
std::size_t Supply::unseated(const std::vector<std::size_t>& players, const Seats& seats_in) {
  confined_ = players;
  for (std::size_t bit = 1; bit < confined_.size(); bit *= 2) {
    for (std::size_t set = bit; set < confined_.size(); set = (set + 1) | bit) {
      confined_[set] += confined_[set ^ bit];
    }
  }
  std::size_t most = 0;
  for (std::size_t set = 0; set < confined_.size(); ++set) {
    const std::size_t seats = seats_in(static_cast<std::uint8_t>(set));
    if (confined_[set] > seats) most = std::max(most, confined_[set] - seats);
  }
  return most;
}

std::size_t Supply::most_packed() const {
  if (by_size_[1] >= mode_->team_size()) return mode_->seats();
  std::bitset<limits::seats + 1> sums{1};
  for (std::size_t size = 1; size < by_size_.size(); ++size) {
    for (std::size_t count = std::min(by_size_[size], mode_->team_size() / size); count > 0;
         --count) {
      sums |= sums << size;
    }
  }
  std::size_t packed = 0;
  for (const Layout::Team& team : mode_->layout().teams()) {
    std::size_t filled = team.size;
    while (!sums[filled]) --filled;
    packed += filled;
  }
  return packed;
}

// A match reaches some way below the first card, and some way above. Each card accepts a rectangle
// of those two distances. They are added up on a grid, each rounded outwards.
std::size_t most_seats_in_windows(std::span<const Card* const> cards) {
  constexpr std::size_t cells = 48;
  const Points middle = cards.front()->rating;
  const auto [lowest, highest] = std::ranges::minmax(cards, {}, &Card::rating);
  std::array<std::array<int, cells + 1>, cells + 1> steps{};
  for (const Card* card : cards) {
    const auto range_of = [&](Points distance, Points furthest) -> std::array<std::size_t, 2> {
      if (card->ignores_window || cards.front()->ignores_window) return {0, cells};
      const auto cell_of = [&](Points points) {
        return static_cast<std::size_t>(std::clamp<Points>(points, 0, furthest) * Points{cells} /
                                        (furthest + 1));
      };
      return {cell_of(distance), cell_of(distance + card->reach) + 1};
    };
    const auto below = range_of(middle - card->rating, middle - lowest->rating);
    const auto above = range_of(card->rating - middle, highest->rating - middle);
    for (const std::size_t corner : {0U, 1U}) {
      steps[below[corner]][above[corner]] += card->kind.seats;
      steps[below[corner]][above[1 - corner]] -= card->kind.seats;
    }
  }

  int most = 0;
  std::array<int, cells + 1> seats{};
  for (const auto& row : steps) {
    int step = 0;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      step += row[cell];
      seats[cell] += step;
      most = std::max(most, seats[cell]);
    }
  }
  return static_cast<std::size_t>(most);
}

}  // namespace muster::matching
