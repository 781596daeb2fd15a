#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "machine/ledger.hpp"
#include "muster/lobby.hpp"

namespace muster::lobby {

// All of a lobby's state, as plain values. Whatever else it keeps is an index over these.

struct Seat {
  /// Those of `HeldMatch::Presence`, in which the lobby holds the player, and then `gone`.
  enum class State : std::uint8_t { asked, accepted, assigned, playing, disconnected, gone };

  PlayerId player{};
  std::size_t ticket = 0;    ///< In `Game::tickets`.
  std::size_t position = 0;  ///< In that ticket.
  std::size_t team = 0;
  std::optional<RoleId> role{};
  State state = State::asked;
  Time deadline = Time::max();  ///< To answer, to join or to come back.
  bool is_rated = false;        ///< Assigned at the start, and not by backfill.
  bool is_eliminated = false;
  bool is_played_by_bot = false;
  /// They had accepted an earlier match, so they were not asked, and may have gone since.
  bool was_not_asked = false;
  bool is_excused = false;  ///< They left, or disconnected, when it was safe to.

  [[nodiscard]] bool is_held() const { return state != State::gone; }
};

struct Side {
  std::size_t faction = 0;
  std::vector<Bot> bots{};
  std::size_t open_seats = 0;
};

struct Game {
  /// In order.
  enum class Stage : std::uint8_t { checking, booking, registering, running };

  MatchId id{};
  InstanceSpec spec{};
  bool ranked = true;
  std::optional<DatacenterId> datacenter{};
  LobbyRules rules{};
  RatingRules ratings{};
  std::size_t least_players = 0;
  std::size_t least_teams = 0;

  std::vector<SavedTicket> tickets{};
  std::vector<Seat> seats{};
  std::vector<Side> teams{};

  Stage stage = Stage::checking;
  /// While checking, the end of the search for replacements. While it waits for an instance, the
  /// end of that wait. While running, the end of the game.
  Time ends_at = Time::max();
  bool has_replaced = false;  ///< That search has begun. There is only one.
  bool has_begun = false;     ///< Somebody has joined.
  std::optional<InstanceId> instance{};
  /// The instances that it has had, but for a spare one that was its first choice.
  int spawns = 0;
  std::uint64_t offer_revision = 0;
  bool has_offer = false;
  /// By player, the number of the latest report that they joined or left.
  std::map<PlayerId, std::uint64_t> reports{};
  bool has_lost_instance = false;
  /// Its instance was allocated, and no join has been reported. So nobody is known to be absent.
  bool presumes_joins = false;

  [[nodiscard]] bool lacks_instance() const { return stage == Stage::booking && !instance; }
  /// While it has an instance and does not run yet, it waits on that one's deadline.
  [[nodiscard]] Time deadline() const {
    Time first = ends_at;
    for (const Seat& seat : seats) first = std::min(first, seat.deadline);
    return first;
  }
};

struct Instance {
  /// A self-started one is `retired` for a while, so that a late copy of its `ready` is not
  /// believed.
  enum class State : std::uint8_t { starting, ready, retired };

  InstanceSpec spec{};
  Endpoint endpoint{};
  State state = State::starting;
  Time lost_at{};  ///< It is given up then, unless it is heard. If retired, it is forgotten.
  std::optional<MatchId> match{};

  /// The one that has not been acknowledged. It is first sent once the instance is ready.
  std::optional<InstanceCommand> command{};
  std::uint64_t commands = 0;
  std::uint64_t acknowledged = 0;
  Time resend_at = Time::max();
  Duration backoff{};
  Time unanswered_at = Time::max();  ///< It is given up then, unless it acknowledges.
  /// It is never heard, and gets no command. While it starts, `resend_at` repeats its request.
  bool is_allocated = false;

  [[nodiscard]] Time deadline() const { return std::min({lost_at, resend_at, unanswered_at}); }
  [[nodiscard]] bool is_spare() const { return !match && state != State::retired; }
};

/// Something that may not happen until then: a player's enqueue, or a refill of the warm pool.
struct Pause {
  Time until{};

  [[nodiscard]] Time deadline() const { return until; }
};

/// A player's offences are forgiven one after another, and the last of them at this time.
struct OffenceHistory {
  Time forgiven_at{};

  [[nodiscard]] Time deadline() const { return forgiven_at; }
};

/// A player accepted a match that got no instance. The same ticket is not asked again until then.
struct ReadyConsent {
  Time queued_at{};
  Time until{};

  [[nodiscard]] Time deadline() const { return until; }
};

/// Instances of one kind have lately failed to start, or could not be had.
struct StartFailures {
  int rounds = 0;               ///< Of failed starts, since a player last joined such an instance.
  Time retry_at = Time::max();  ///< Until then, if it is set, none is started.
  bool is_paused = false;
  Time forgotten_at = Time::max();

  [[nodiscard]] Time deadline() const { return std::min(retry_at, forgotten_at); }
};

/// Closes each call, and a snapshot.
struct LobbyProgress {
  Time now{-max_time_offset};
  std::uint64_t last_instance = 0;
  std::uint64_t warm_claims = 0;
  std::uint64_t cold_spawns = 0;
  bool has_penalties = true;
  std::uint64_t failed_starts = 0;
};

using Change =
    std::variant<machine::Written<MatchId, Game>, machine::Written<InstanceId, Instance>,
                 machine::Written<PlayerId, Pause>, machine::Written<InstanceSpec, Pause>,
                 machine::Written<PlayerId, OffenceHistory>,
                 machine::Written<PlayerId, ReadyConsent>,
                 machine::Written<InstanceSpec, StartFailures>, LobbyProgress>;
/// It must not throw.
using Journal = std::function<void(const Change&)>;

}  // namespace muster::lobby
