#pragma once

#include <cstdint>

#include "muster/store/hub_journal.hpp"

namespace muster::net {

/// The server's own records, beside the hub's. These numbers are stored.
enum class Stored : std::uint8_t {
  takeover = 32,      ///< The epoch, the first epoch, and the key of spawned game servers.
  clock = 33,         ///< The engine's time.
  rules = 34,         ///< Their version and text, and the text of the rules file.
  key = 35,           ///< An idempotency key and its outcome.
  keys_turned = 36,   ///< When the generation of keys that begins here ends.
  events_from = 37,   ///< The sequence of the next event.
  event = 38,         ///< Its kind, and its bytes as in the protocol.
  subscription = 39,  ///< Its name, and its place unless it is gone.
  profile = 40,       ///< A player, and their profile unless it is gone.
  /// A number, its text id unless that is forgotten, whether it is displaced, and the matches that
  /// it has left. It comes again before each record that `Tables` needs it for.
  text_id = 41,
  past_match = 42,   ///< A `wire::PastMatch`, as in the protocol.
  past_rules = 43,   ///< A version, and its text.
  restriction = 44,  ///< A mode, a data centre, an administrator's reason, and its time.
  erasure = 45,  ///< The counts of erasures. Then any player, and their erasure unless it is over.
};
static_assert(static_cast<std::uint8_t>(Stored::takeover) ==
              store::HubJournal::first_kind_of_the_host);

}  // namespace muster::net

namespace muster::store {

void fields(auto& archive, Standing& standing) {
  auto& [rating, games, streak, season, deviation, volatility, deviation_at] = standing;
  archive(rating, games, streak);
  archive.since(2, season, deviation, volatility, deviation_at);
}

void fields(auto& archive, RatedGame& game) {
  auto& [match, key, result_hash, before, change, score] = game;
  archive(match, key, result_hash, before, change, score);
}

void fields(auto& archive, Profile& profile) {
  auto& [modes, recent_opponents, recent_games, rated_games] = profile;
  archive(modes, recent_opponents, recent_games);
  archive.since(2, rated_games);
}

}  // namespace muster::store
