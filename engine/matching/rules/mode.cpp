#include "matching/rules/mode.hpp"

#include <algorithm>
#include <utility>

namespace muster::matching {
namespace {

Points capped_points(double rating) {
  return to_points(std::min(rating, from_points(unlimited)));
}

bool can_count(const ModeRules& rules) {
  return rules.roles.empty() && !rules.base_ping && rules.dimensions.empty() &&
         rules.factions.empty() && rules.shapes.empty() && rules.team_mix.empty() &&
         rules.balance_on == BalanceOn::parties && !rules.min_players && rules.plugins == Plugins{};
}

}  // namespace

Mode::Mode(ModeRules rules, const Catalog& catalog)
    : rules_{std::move(rules)},
      layout_{rules_},
      roles_{rules_.roles, catalog.roles},
      team_count_{layout_.teams().size()},
      seats_{layout_.seats()},
      shapes_{can_count(rules_) ? shapes_for(team_size(), team_count()) : std::vector<Shape>{}},
      open_{matching::open_formation(layout_)},
      formations_{formations_for(rules_, layout_)},
      complete_formations_{
          static_cast<std::size_t>(std::ranges::count_if(formations_, &Formation::is_complete))},
      base_window_{capped_points(rules_.base_window)},
      max_window_{rules_.max_window ? capped_points(*rules_.max_window) : unlimited},
      party_max_spread_{rules_.party_max_spread > 0 ? capped_points(rules_.party_max_spread)
                                                    : unlimited},
      band_width_{static_cast<buckets::BandKey>(
          std::min(capped_points(rules_.band_width), base_window_ + 1))},
      band_origin_{-((highest_rating + band_width() - 1) / band_width() * band_width())} {}

void Mode::append_attributes(const TicketRecord& ticket, std::string& text) const {
  for (const std::string& name : rules_.same) {
    const std::string_view value = ticket.attribute(name);
    text.push_back(static_cast<char>(value.size()));
    text.append(value);
  }
}

Kind Mode::kind_of(const TicketRecord& ticket) const {
  Kind kind{.seats = static_cast<std::uint8_t>(ticket.no_fill ? team_size() : ticket.party_size),
            .players = ticket.party_size,
            .roles = ticket.no_fill ? roles_.any() : RoleSet{},
            .factions = layout_.any()};
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    kind.roles |= roles_.accepted(ticket.roles_of(player));
    if (!layout_.has_named_factions()) continue;
    kind.factions &= layout_.accepted(ticket.attribute(Layout::attribute, player));
  }
  return kind;
}

Latency Mode::ping_limit(Duration wait) const {
  const double longest = std::chrono::duration<double, std::milli>{Latency::max()}.count();
  const double grown = rules_.base_ping.value_or(0) +
                       rules_.ping_growth_per_second * std::chrono::duration<double>{wait}.count();
  const double limit = std::min({grown, rules_.max_ping.value_or(longest), longest});
  return Latency{static_cast<Latency::rep>(round_to_points(1000 * limit))};
}

DatacenterSet Mode::reach_of(const TicketRecord& ticket, Duration wait) const {
  if (!uses_ping()) return all_datacenters;
  const Latency limit = ping_limit(wait);
  DatacenterSet common = ticket.has_details ? all_datacenters : 0;
  std::span<const Ping> pings = ticket.pings();
  for (const PlayerDetails& player : ticket.details()) {
    DatacenterSet reached = 0;
    for (const Ping& ping : pings.first(player.ping_count)) {
      reached |= ping.time <= limit ? set_of(ping.datacenter) : 0;
    }
    common &= reached;
    pings = pings.subspan(player.ping_count);
  }
  return common;
}

Rating Mode::shifted_rating(const TicketRecord& ticket, std::size_t player) const {
  const Rating rating = ticket.player_ratings()[player];
  if (!ticket.has_details) return rating;
  const double cap = std::min(rules_.max_streak_shift, from_points(unlimited));
  const double shift = std::clamp(rules_.streak_shift * ticket.details()[player].streak, -cap, cap);
  return static_cast<Rating>(
      std::clamp(rating + to_points(shift), -highest_rating, highest_rating));
}

Rating Mode::party_rating(const TicketRecord& ticket) const {
  Points best = -highest_rating;
  Points sum = 0;
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    const Points rating = shifted_rating(ticket, player);
    best = std::max(best, rating);
    sum += rating;
  }
  const PartyRating method = ticket.ranked ? rules_.party_rating : rules_.casual_party_rating;
  if (method == PartyRating::max) return static_cast<Rating>(best);

  const double weight = method == PartyRating::weighted ? rules_.party_max_weight : 0;
  const double mean = static_cast<double>(sum) / ticket.party_size;
  return static_cast<Rating>(
      round_to_points(weight * static_cast<double>(best) + (1 - weight) * mean));
}

}  // namespace muster::matching
