#include "matching/rules/party_rating.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

Points shifted_rating(const ModeRules& rules, const TicketRecord& ticket, std::size_t player) {
  const Rating rating = ticket.player_ratings()[player];
  if (!ticket.has_details || rules.streak_shift == 0) return rating;
  const double cap = std::min(rules.max_streak_shift, from_points(unlimited));
  const double shift = std::clamp(rules.streak_shift * ticket.details()[player].streak, -cap, cap);
  return std::clamp(rating + to_points(shift), -highest_rating, highest_rating);
}

}  // namespace

Rating party_rating(const ModeRules& rules, const TicketRecord& ticket) {
  Points best = -highest_rating;
  Points sum = 0;
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    const Points rating = shifted_rating(rules, ticket, player);
    best = std::max(best, rating);
    sum += rating;
  }
  const PartyRating method = ticket.ranked ? rules.party_rating : rules.casual_party_rating;
  if (method == PartyRating::max || ticket.party_size == 1) return static_cast<Rating>(best);
  const double weight = method == PartyRating::weighted ? rules.party_max_weight : 0;
  const double mean = static_cast<double>(sum) / ticket.party_size;
  return static_cast<Rating>(
      round_to_points(weight * static_cast<double>(best) + (1 - weight) * mean));
}

std::optional<Objection> objection_to_spread(const ModeRules& rules, const TicketRecord& ticket) {
  const auto [lowest, highest] = std::ranges::minmax(ticket.player_ratings());
  if (Points{highest} - lowest <= to_capped_points(rules.party_max_spread)) return std::nullopt;
  return Objection{Code::party_spread_too_wide,
                   "the party's ratings span more than the mode's party_max_spread"};
}

}  // namespace muster::matching
