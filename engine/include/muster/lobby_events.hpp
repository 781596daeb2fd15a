#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "muster/instances.hpp"
#include "muster/profiles.hpp"
#include "muster/result.hpp"
#include "muster/ticket.hpp"

namespace muster {

/// These players must each answer by `deadline`. It comes again for those who replace others.
struct ReadyCheckStarted {
  Time time;
  MatchId match{};
  std::vector<PlayerId> players{};
  Time deadline{};
};

struct Assignment {
  Time time;
  MatchId match{};
  PlayerId player{};
  InstanceId instance{};
  Endpoint endpoint{};
  std::string token{};
  TraceId trace{};
  std::string traceparent{};
};

/// Only with a spawner that `allocates`. It comes again after each `answer_time`, until the host
/// calls `Lobby::assign_instance` or `spawn_time` is over.
struct InstanceRequested {
  Time time;
  MatchId match{};
  InstanceId instance{};
  InstanceSpec spec{};
  bool ranked = true;
  std::size_t teams = 0;
  std::vector<RosterSeat> roster{};
};

/// The lobby no longer holds the player.
struct PlayerReleased {
  Time time;
  MatchId match{};
  PlayerId player{};
  bool has_played = false;  ///< Whether they had joined its game.
};

/// What `Lobby::find` says of the match may have changed.
struct MatchChanged {
  Time time;
  MatchId match{};
};

/// The match ended before anybody had joined its game.
struct MatchAborted {
  Time time;
  MatchId match{};
  Code cause{};  ///< `ready_check_failed` or `no_instance`.
};

/// A ticket of such a match, with nobody in it at fault, goes back with its age.
struct TicketReturned {
  Time time;
  SavedTicket ticket;
  std::optional<TicketId> requeued{};  ///< If the lobby has a matchmaker.
};

enum class Offence : std::uint8_t {
  declined,
  no_answer,
  left_party,
  left_match,
  left_game,
  by_host
};

struct PlayerPenalised {
  Time time;
  PlayerId player{};
  Offence offence{};
  Time until{};
};

struct BotReplaced {
  Time time;
  MatchId match{};
  PlayerId player{};
  bool is_played_by_bot = true;  ///< False when the player has their seat back.
};

struct GameEnded {
  Time time;
  EndReason reason{};
  /// It has all who were assigned at the start, leavers too. Those who came later are unrated.
  GameRecord record{};
  RatingRules rules{};  ///< Those of its mode when it was found.
};

/// The lobby has paused a mode, in that data centre if it has any, because no game server could be
/// had for it. Or one has come, and the mode is open again.
struct OutageChanged {
  Time time;
  InstanceSpec spec{};
  bool is_paused = true;
};

/// A game server was lost before anybody had joined it, or never came.
struct StartFailed {
  Time time;
  InstanceSpec spec{};
};

/// Events come at the end of the call that caused them, and may call the lobby again. If one
/// throws, the others still come, and then the call throws.
class LobbyListener {
 public:
  virtual ~LobbyListener() = default;

  /// The host sends it to the instance.
  virtual void on_instance_command(const InstanceCommand& /*command*/) {}

  virtual void on_ready_check_started(const ReadyCheckStarted& /*event*/) {}
  virtual void on_assignment(const Assignment& /*event*/) {}
  virtual void on_player_released(const PlayerReleased& /*event*/) {}
  virtual void on_match_changed(const MatchChanged& /*event*/) {}
  virtual void on_match_aborted(const MatchAborted& /*event*/) {}
  virtual void on_ticket_returned(const TicketReturned& /*event*/) {}
  virtual void on_player_penalised(const PlayerPenalised& /*event*/) {}
  virtual void on_bot_replaced(const BotReplaced& /*event*/) {}
  virtual void on_game_ended(const GameEnded& /*event*/) {}
  virtual void on_outage_changed(const OutageChanged& /*event*/) {}
  virtual void on_instance_requested(const InstanceRequested& /*event*/) {}
  virtual void on_start_failed(const StartFailed& /*event*/) {}
};

}  // namespace muster
