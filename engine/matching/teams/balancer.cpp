#include "matching/teams/balancer.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdlib>
#include <utility>

namespace muster::matching {
namespace {

constexpr std::size_t exact_seats = 12;
constexpr int most_passes = 8;

Points strength_of(const Party& party) {
  return Points{party.rating} * party.size;
}

/// Tries every way to give the first team its shape, until one is even enough.
class TwoTeamSplit {
 public:
  TwoTeamSplit(std::span<Party> parties, std::size_t first_team, Points even_enough)
      : parties_{parties}, first_team_{first_team}, even_enough_{even_enough} {
    for (std::size_t at = 0; at < parties.size(); ++at) {
      ++places_[at < first_team ? 0 : 1][parties[at].size];
    }
  }

  void apply() {
    search(0, 0);
    // The first team's strangers change places with the second's, size for size.
    for (std::size_t ours = 0; ours < first_team_; ++ours) {
      for (std::size_t theirs = first_team_; best_[ours] && theirs < parties_.size(); ++theirs) {
        if (best_[theirs] || parties_[theirs].size != parties_[ours].size) continue;
        std::swap(parties_[ours], parties_[theirs]);
        best_.flip(ours).flip(theirs);
      }
    }
  }

 private:
  // `lead` is the first team's, over the parties before `at`.
  void search(std::size_t at, Points lead) {
    if (at == parties_.size()) {
      if (std::abs(lead) < best_gap_) {
        best_gap_ = std::abs(lead);
        best_ = chosen_;
      }
      return;
    }
    for (const std::size_t team : {at % 2, 1 - at % 2}) {
      std::uint8_t& places = places_[team][parties_[at].size];
      if (places == 0 || best_gap_ <= even_enough_) continue;
      --places;
      chosen_[at] = team == 1;
      search(at + 1, lead + (team == 0 ? 1 : -1) * strength_of(parties_[at]));
      ++places;
    }
  }

  std::span<Party> parties_;
  std::size_t first_team_;
  Points even_enough_;
  std::array<std::array<std::uint8_t, exact_seats + 1>, 2> places_{};  // By team and party size.
  std::bitset<exact_seats> chosen_;                                    // Set for the second team.
  std::bitset<exact_seats> best_;
  Points best_gap_ = exact_seats * unlimited;
};

}  // namespace

void Balancer::balance(std::span<Party> parties, std::size_t team_size) {
  weigh(parties, team_size);
  const Points even_enough = one_point * static_cast<Points>(team_size);
  if (gap() <= even_enough) return;
  if (strengths_.size() == 2 && 2 * team_size <= exact_seats) {
    const auto first_team = static_cast<std::size_t>(std::ranges::count(teams_, 0));
    TwoTeamSplit{parties, first_team, even_enough}.apply();
    return;
  }
  for (int pass = 0; pass < most_passes && exchange(parties) && gap() > even_enough; ++pass) {
  }
}

void Balancer::weigh(std::span<const Party> parties, std::size_t team_size) {
  strengths_.clear();
  teams_.clear();
  std::size_t free_seats = 0;
  for (const Party& party : parties) {
    if (free_seats == 0) {
      strengths_.push_back(0);
      free_seats = team_size;
    }
    strengths_.back() += strength_of(party);
    teams_.push_back(strengths_.size() - 1);
    free_seats -= party.size;
  }
}

Points Balancer::gap() const {
  const auto [weakest, strongest] = std::ranges::minmax(strengths_);
  return strongest - weakest;
}

// Gives each party its best exchange with a later one. False if none helped.
bool Balancer::exchange(std::span<Party> parties) {
  bool exchanged = false;
  for (std::size_t ours = 0; ours < parties.size(); ++ours) {
    std::size_t best = ours;
    Points best_gain = 0;
    for (std::size_t theirs = ours + 1; theirs < parties.size(); ++theirs) {
      if (parties[theirs].size != parties[ours].size) continue;
      const Points lead = strengths_[teams_[ours]] - strengths_[teams_[theirs]];
      const Points moved = strength_of(parties[ours]) - strength_of(parties[theirs]);
      if (const Points gain = std::abs(lead) - std::abs(lead - 2 * moved); gain > best_gain) {
        best = theirs;
        best_gain = gain;
      }
    }
    if (best == ours) continue;
    const Points moved = strength_of(parties[ours]) - strength_of(parties[best]);
    strengths_[teams_[ours]] -= moved;
    strengths_[teams_[best]] += moved;
    std::swap(parties[ours], parties[best]);
    exchanged = true;
  }
  return exchanged;
}

}  // namespace muster::matching
