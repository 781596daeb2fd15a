#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "lobby/cooldowns.hpp"
#include "lobby/fleet.hpp"

namespace muster::lobby {

inline constexpr Refusal no_such_match{Code::not_in_match,
                                       "the lobby holds no such match, or no such player in it"};

/// The matches that a lobby holds, from their ready check to their result.
///
/// Every change to a game is followed by `advance`, which works out from its state what is next.
///
/// Invariants:
/// 1. A player is held by at most one seat of one game.
/// 2. A game has an instance from `registering` on, and no other game has had that one. One that
///    lacks it while `booking` is in `waiting_`, and has a deadline.
/// 3. An instance learns of players only after it has acknowledged their match, and they learn of
///    it only after it has acknowledged them. An allocated one acknowledges nothing.
class Games {
 public:
  Games(Context& context, Fleet& fleet, Outages& outages, Cooldowns& cooldowns)
      : context_{context}, fleet_{fleet}, outages_{outages}, cooldowns_{cooldowns} {}

  [[nodiscard]] Verdict take(const Match& match, std::string_view mode,
                             std::string_view datacenter);
  void take(const BackfillFound& newcomers);
  void offer_ended(MatchId match);

  [[nodiscard]] Verdict answer(PlayerId player, MatchId match, bool accepts);
  [[nodiscard]] Verdict leave(PlayerId player);
  /// Takes a player who has not joined their game yet out of it. `culprit` pays for that.
  void remove_before_game(PlayerId player, std::optional<PlayerId> culprit);
  [[nodiscard]] Verdict end(MatchId match, EndReason reason, const GameResult& result);
  [[nodiscard]] Verdict call_off(MatchId match, Code cause);
  // In allocated_game.cpp.
  [[nodiscard]] Verdict assign_instance(MatchId match, const std::optional<Endpoint>& endpoint);
  [[nodiscard]] Verdict report(MatchId match, PlayerId player, InstanceReport::Kind kind);

  /// `report` is the one that brought the news, if any did.
  void hear(const Fleet::News& news, const InstanceReport& report);
  void expire();
  /// Gives instances to the games that wait, as far as the fleet has news for them.
  void serve_waiting();
  /// Gives every player until then, at least, to answer or to come.
  void extend_deadlines(Time until);

  [[nodiscard]] bool holds(PlayerId player) const { return holds_.contains(player); }
  [[nodiscard]] std::size_t held() const { return holds_.size(); }
  [[nodiscard]] std::size_t waiting() const;
  void locate(Time now, PlayerId player, Whereabouts& whereabouts) const;
  void restore(MatchId id, const Game* game);

  machine::Ledger<MatchId, Game> ledger;
  machine::Ledger<PlayerId, ReadyConsent> consents;

 private:
  struct Hold {
    MatchId match{};
    std::size_t seat = 0;
  };

  // In games.cpp.
  void seat(Game& game, const Match& match);
  void advance(Game& game);
  void advance_running(Game& game, bool has_new_roster, bool has_new_vacancy);
  void advance_before_game(Game& game, bool has_new_roster, bool has_new_vacancy);
  /// The caller has decided whether the seat `is_excused`.
  void miss(Game& game, Seat& seat, std::optional<Offence> offence);
  void release(Game& game, Seat& seat);
  /// It times out if it has waited `most_wait`.
  void give_back(const SavedTicket& ticket, Duration most_wait = Duration::max());
  void give_back(const Match& match);
  void offer(Game& game, Duration lifetime) const;
  void close(Game& game);
  [[nodiscard]] bool holds_any(const Match& match) const;

  // In before_game.cpp.
  void check_readiness(Game& game);
  [[nodiscard]] bool has_consented(const Game& game, const Seat& seat);
  void wait_for_instance(Game& game);
  void serve_waiting(const InstanceSpec& spec);
  [[nodiscard]] bool book(Game& game);
  void stop_waiting(const Game& game);
  void lose_instance(Game& game);
  void abort(Game& game, Code cause);

  // In allocated_game.cpp.
  [[nodiscard]] bool is_allocated(const Game& game) const;
  void request_instance(const Game& game);

  // In during_game.cpp.
  void send_roster(Game& game);
  void assign(Game& game);
  [[nodiscard]] bool doubt_instance(Game& game);
  void follow(Game& game, const InstanceReport& report);
  void conclude(Game& game, const InstanceReport& report);
  void set_bot(Game& game, Seat& seat, bool is_played_by_bot);
  void vacate(Game& game, Seat& seat);
  void finish(Game& game, EndReason reason, const GameResult& result);
  [[nodiscard]] Assignment assignment_of(Time now, const Game& game, const Seat& seat) const;

  Context& context_;
  Fleet& fleet_;
  Outages& outages_;
  Cooldowns& cooldowns_;
  std::map<InstanceSpec, std::set<MatchId>> waiting_;  // For an instance. The oldest is first.
  std::unordered_map<PlayerId, Hold> holds_;
  // Of the game being changed, until `advance`.
  bool has_new_roster_ = false;
  bool has_new_vacancy_ = false;
};

}  // namespace muster::lobby
