#include "matching/mode.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace muster::matching {
namespace {

Points capped_points(double rating) {
  return to_points(std::min(rating, from_points(unlimited)));
}

}  // namespace

Mode::Mode(ModeRules rules)
    : rules_{std::move(rules)},
      shapes_{shapes_for(team_size(), team_count())},
      base_window_{capped_points(rules_.base_window)},
      max_window_{rules_.max_window ? capped_points(*rules_.max_window) : unlimited},
      party_max_spread_{rules_.party_max_spread > 0 ? capped_points(rules_.party_max_spread)
                                                    : unlimited},
      band_width_{static_cast<buckets::BandKey>(
          std::min(capped_points(rules_.band_width), base_window_ + 1))},
      band_origin_{-((highest_rating + band_width() - 1) / band_width() * band_width())} {}

Points Mode::window(Duration wait) const {
  const double seconds = std::chrono::duration<double>{wait}.count();
  const Points growth = capped_points(rules_.window_growth_per_second * seconds);
  return std::min(base_window_ + growth, max_window_);
}

void Mode::append_attributes(const TicketRecord& ticket, std::string& text) const {
  for (const std::string& name : rules_.same) {
    const std::string_view value = ticket.attribute(name);
    text.push_back(static_cast<char>(value.size()));
    text.append(value);
  }
}

Rating Mode::party_rating(const TicketRecord& ticket) const {
  const std::span<const Rating> ratings = ticket.player_ratings();
  const Rating best = std::ranges::max(ratings);
  const PartyRating method = ticket.ranked ? rules_.party_rating : rules_.casual_party_rating;
  if (method == PartyRating::max) return best;

  const double weight = method == PartyRating::weighted ? rules_.party_max_weight : 0;
  const double mean = std::accumulate(ratings.begin(), ratings.end(), 0.0) / ticket.party_size;
  return static_cast<Rating>(round_to_points(weight * best + (1 - weight) * mean));
}

}  // namespace muster::matching
