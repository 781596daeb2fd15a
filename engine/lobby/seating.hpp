#pragma once

#include <span>
#include <vector>

#include "lobby/records.hpp"

namespace muster::lobby {

// Translations between a game and what the queue, the instance and the ratings know of it.

/// It has no seats yet.
[[nodiscard]] Game game_for(const Match& match, const ModeRules& rules,
                            std::string_view datacenter);
/// Returns the new seats.
std::span<Seat> add_seats(Game& game, const Match& match);
/// Whether `newcomers` fit its open seats.
[[nodiscard]] bool has_room_for(const Game& game, const Match& newcomers);

[[nodiscard]] std::size_t held_players(const Game& game);
[[nodiscard]] std::size_t open_seats(const Game& game);
/// Whether enough are left for the match to be worth starting.
[[nodiscard]] bool is_worth_starting(const Game& game);
[[nodiscard]] inline bool awaits_replacements(const Game& game) {
  return game.has_offer && !game.rules.drop_in;
}

/// Whether the player's absence is no offence: the fault is the fleet's, or that of others who went
/// before them.
[[nodiscard]] bool may_leave(const Game& game, const Seat& seat);

// Without `names`, these two know no rating for a role.
[[nodiscard]] std::vector<RosterSeat> roster_of(const Game& game, const Matchmaker* names);
[[nodiscard]] GameRecord record_of(const Game& game, GameResult result, const Matchmaker* names);
/// Offers its open seats, or with `lifetime` 0 withdraws them. To offer, it must hold somebody.
void offer_seats(Game& game, Matchmaker& matchmaker, Duration lifetime);

}  // namespace muster::lobby
