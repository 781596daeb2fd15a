#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "muster/ticket.hpp"

/// The attributes that the engine itself reads, in every mode. As attributes, they travel with a
/// ticket through parties, the protocol, storage and recordings.
namespace muster::attributes {

/// The names of all the modes that the ticket waits in, first choice first, as "duel|squads".
inline constexpr std::string_view modes = "queued_modes";
/// The factions that a player accepts, as "red|blue".
inline constexpr std::string_view faction = "faction";
/// The ticket meets only tickets that are rated in this range, however long it waits.
inline constexpr std::string_view min_rating = "min_rating";
inline constexpr std::string_view max_rating = "max_rating";

/// A W3C trace context. No rule reads it, and assignments and rosters pass it on.
inline constexpr std::string_view traceparent = "traceparent";

/// How uncertain a player's rating is. It is read only in a mode with `window_per_deviation`.
inline constexpr std::string_view deviation = "deviation";

// Before the name of a `demand` dimension's attribute: what a player asks of the others.
inline constexpr std::string_view least_demanded = "min_";
inline constexpr std::string_view most_demanded = "max_";
inline constexpr std::string_view accepted = "accept_";

/// The attribute with a player's rating in a role, a mode, or both: "rating.tank", "rating@duel"
/// or "rating.tank@squads". Either name may be empty.
[[nodiscard]] std::string rating(std::string_view role, std::string_view mode = {});
[[nodiscard]] inline bool is_rating(std::string_view name) {
  return name.starts_with("rating.") || name.starts_with("rating@");
}

struct RatingInPlay {
  double rating = 0;
  bool is_for_role = false;
};

/// What a player of the ticket is rated in that mode and role: the most particular rating that
/// they have, a role's before a mode's. Throws `std::out_of_range` if there is no such player.
[[nodiscard]] RatingInPlay rating_in(const Ticket& ticket, std::size_t player,
                                     std::string_view mode, std::string_view role);

}  // namespace muster::attributes
