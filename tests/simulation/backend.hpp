#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "muster/client.hpp"
#include "simulation/fleet.hpp"
#include "simulation/tally.hpp"

namespace muster::simulation {

/// A studio's backend, with the product's resuming client. It acts for its players, and holds what
/// it is told against its own books:
/// 1. No event is missing, no id comes twice, and each acknowledged ticket ends exactly once.
/// 2. Nobody is in two tickets or games at a time.
/// 3. Only those who did something wrong are penalised, and a game is lost only with its server.
/// 4. Nobody is asked again because no game server could be had, and a ticket ends within a bound.
class Backend {
 public:
  Backend(std::uint64_t first_player, Fleet& fleet, Tally& tally);

  /// Until it has been closed, and all its players are idle.
  void run(const std::string& addresses);
  void close() { is_closed_ = true; }

  Time served_at{};     ///< When its latest answered request was sent.
  Duration calm_for{};  ///< In all, between faults. The server's time cannot have stood still then.

 private:
  struct Player {
    std::optional<TicketId> ticket{};
    std::optional<MatchId> match{};
    Time acts_at{};
    Duration queued_at{};  // In `calm_for`.
    Time let_down_at = Time::min();
    bool must_answer = false;
    bool is_guilty = false;
    std::uint64_t rated_games = 0;
  };

  template <class Request>
  typename Request::Reply call(const Request& request);
  void act(PlayerId id, Player& player);
  void enqueue(PlayerId id);
  void hear_events();
  [[nodiscard]] Player* find(PlayerId id);
  [[nodiscard]] bool is_done() const;
  void check_the_end();

  void open_ticket(TicketId ticket, const std::vector<PlayerId>& players);
  void end_ticket(const wire::TicketInfo& ticket, std::optional<MatchId> match);
  void hear(const wire::Match& match);
  void hear(const wire::Backfill& backfill);
  void hear(const wire::TicketEnded& ended);
  void hear(const wire::TicketReturned& returned);
  void hear(const wire::ReadyCheck& check);
  void hear(const wire::Assignment& assignment);
  void hear(const wire::Released& released);
  void hear(const wire::MatchAborted& aborted);
  void hear(const wire::Penalised& penalised);
  void hear(const wire::GameEnded& ended);
  void hear(const wire::RatingsChanged& changed);
  static void hear(const auto& /*another event*/) {}

  Fleet& fleet_;
  Tally& tally_;
  std::optional<Client> client_;
  std::map<PlayerId, Player> players_;
  std::set<TicketId> all_tickets_;
  std::set<MatchId> open_matches_;
  MatchId last_match_{};
  std::uint64_t last_event_ = 0;
  bool is_closed_ = false;
};

}  // namespace muster::simulation
