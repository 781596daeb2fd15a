#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "muster/lobby_events.hpp"
#include "muster/matchmaker.hpp"

namespace muster {

namespace lobby {
class Machine;
}

struct Whereabouts {
  /// From its match until its assignment, a player is in `ready_check`, even if the mode has none.
  enum class Place : std::uint8_t { idle, queued, ready_check, assigned, playing, cooldown };

  Place place = Place::idle;
  std::optional<TicketId> ticket{};  ///< If queued.
  std::optional<MatchId> match{};
  bool must_answer = false;
  /// If assigned or playing, with a fresh token. One who has lost their connection is assigned.
  std::optional<Assignment> assignment{};
  Duration cooldown_left{};
};

/// A match that a lobby holds.
struct HeldMatch {
  /// In order. A `disconnected` player may still come back.
  enum class Presence : std::uint8_t { asked, accepted, assigned, playing, disconnected };

  struct Seat {
    PlayerId player{};
    std::size_t team = 0;
    std::optional<RoleId> role{};
    Presence presence{};
    bool is_played_by_bot = false;
  };

  MatchId id{};
  std::string mode{};
  std::optional<InstanceId> instance{};
  std::vector<Seat> seats{};  ///< Of the players who have not been released.
};

struct LobbyCounts {
  std::size_t matches = 0;
  std::size_t players = 0;
  std::size_t instances = 0;
  std::size_t idle_instances = 0;
  std::size_t cooldowns = 0;
  // Ever.
  std::uint64_t warm_claims = 0;
  std::uint64_t cold_spawns = 0;
  std::uint64_t failed_starts = 0;

  std::size_t matches_without_instance = 0;  ///< Those that wait for one now.

  bool operator==(const LobbyCounts&) const = default;
};

/// All of these must outlive the lobby.
struct LobbyHost {
  Spawner& spawner;
  TokenSigner& signer;
  LobbyListener& listener;
  /// If set, the lobby requeues tickets and offers open seats there, as its owner.
  Matchmaker* matchmaker = nullptr;
};

/// Decides where a match is played, and sees it through: ready check, instance, game and result. It
/// holds each player from their match until their release. One thread at a time.
///
/// A `now` earlier than the last counts as the last. Each call first deals with the deadlines that
/// have come. One that is refused changes nothing else.
class Lobby {
 public:
  /// Throws `std::invalid_argument` if `validate(rules)` fails.
  Lobby(Rules rules, const LobbyHost& host);
  ~Lobby();
  Lobby(const Lobby&) = delete;
  Lobby& operator=(const Lobby&) = delete;

  // From the queue. A `Hub` calls these itself. Tickets that cannot be seated are returned.

  [[nodiscard]] Verdict take(Time now, const Match& match, std::string_view mode,
                             std::string_view datacenter = {});
  void take(Time now, const BackfillFound& newcomers);
  void offer_ended(Time now, MatchId match);
  /// Why these players may not queue: `in_match`, or `cooldown` with the time left.
  [[nodiscard]] Verdict objection_to(Time now, std::span<const PlayerId> players) const;

  // From players.

  [[nodiscard]] Verdict accept(Time now, PlayerId player, MatchId match);
  [[nodiscard]] Verdict decline(Time now, PlayerId player, MatchId match);
  /// Gives up their seat for good, at any stage.
  [[nodiscard]] Verdict leave(Time now, PlayerId player);

  /// One that makes no sense is ignored, and a result that makes none counts as no result.
  void receive(Time now, const InstanceReport& report);

  // From the host, for instances that it allocates.

  /// Answers `on_instance_requested`. Without an endpoint, it has none. The same endpoint again
  /// changes nothing.
  [[nodiscard]] Verdict assign_instance(Time now, MatchId match,
                                        const std::optional<Endpoint>& endpoint);
  /// `kind` is one of the three about a player. All count as playing from their assignment, until
  /// the first `player_joined` of their game. From then on, those who do not join are missed.
  [[nodiscard]] Verdict report(Time now, MatchId match, PlayerId player, InstanceReport::Kind kind);

  // From the host.

  /// Ends a game whose players have been assigned, as its instance would.
  [[nodiscard]] Verdict end_game(Time now, MatchId match, EndReason reason,
                                 const GameResult& result = {});
  /// Fails a match that nobody has joined yet. Its tickets go back, with no penalty.
  [[nodiscard]] Verdict abort(Time now, MatchId match, Code cause);
  /// Unless the rules switch that offence off. It never shortens a cooldown. Any cooldown withdraws
  /// the ticket that holds the player.
  void penalise(Time now, PlayerId player, Offence offence);
  /// Sets their cooldown, whatever the rules say. 0 lifts it, and forgives their offences.
  void set_cooldown(Time now, PlayerId player, Duration cooldown);
  /// Until the next call or the next rules. Switching them off lifts all cooldowns.
  void set_penalties(Time now, bool enabled);
  /// Matches that it holds keep their mode's old rules. After an error, nothing has changed.
  [[nodiscard]] std::optional<RulesError> replace_rules(Time now, Rules rules);

  /// Puts every deadline that is nearer than `grace` off until then. Call it when players and
  /// instances have been unable to reach the host.
  void extend_deadlines(Time now, Duration grace);
  /// Deals with deadlines, repeats commands, and refills the warm pool.
  void tick(Time now);
  [[nodiscard]] std::optional<Time> next_due() const;

  /// Never `queued`: only a `Hub` knows that.
  [[nodiscard]] Whereabouts locate(Time now, PlayerId player) const;
  [[nodiscard]] std::optional<HeldMatch> find(MatchId match) const;
  /// The one with the next greater id.
  [[nodiscard]] std::optional<HeldMatch> match_after(MatchId match) const;
  /// Whether it is starting or in use.
  [[nodiscard]] bool holds(InstanceId instance) const;
  [[nodiscard]] LobbyCounts counts() const;
  /// What it has paused: see `OutageChanged`.
  [[nodiscard]] std::vector<InstanceSpec> outages() const;

 private:
  friend class lobby::Machine;
  std::unique_ptr<lobby::Machine> machine_;
};

}  // namespace muster
