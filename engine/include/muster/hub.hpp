#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/lobby.hpp"
#include "muster/parties.hpp"
#include "muster/profiles.hpp"

namespace muster {

struct RatingsChanged {
  Time time;
  MatchId match{};
  std::string mode{};
  std::vector<RatingUpdate> updates{};
  std::vector<std::string> roles{};  ///< As `roles_of` gives them.
};

/// Gets the events of all the parts of a `Hub`. It may call anything but `Hub::tick` and
/// `Hub::admit`.
class HubListener : public Listener, public PartyListener, public LobbyListener {
 public:
  virtual void on_ratings_changed(const RatingsChanged& /*event*/) {}
};

/// All of these must outlive the hub.
struct HubHost {
  Spawner& spawner;
  TokenSigner& signer;
  ProfileStore& profiles;
  HubListener& listener;
  /// If false, matches go to the listener alone. The host then makes the offers, and says when a
  /// party's members `return_from_match`.
  bool runs_games = true;
};

/// Where a ticket comes from. The fields are those of `TicketRequest`.
struct Provenance {
  std::optional<Time> queued_at{};
  std::optional<TraceId> trace{};
};

/// A matchmaker, parties, a lobby and profiles, joined up: from a party to a result. One thread at
/// a time, but for what `Matchmaker` lets any thread do.
///
/// What is submitted to the queue, by anyone, is admitted by the next `tick` or `admit`.
class Hub {
 public:
  /// Throws `std::invalid_argument` as `Matchmaker` does. It adds to `options.gatekeeper`.
  Hub(const Rules& rules, const HubHost& host, Options options = {});
  ~Hub();
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;

  /// Queues players who have no party of the hub's, with what their profiles know. It refuses those
  /// who are in a match or on cooldown.
  Result<TicketId> enqueue(Time now, std::span<const Entrant> players, const Wish& wish,
                           const Provenance& provenance = {});

  /// Deals with all deadlines, and makes matches.
  void tick(Time now);
  /// The same in parts: see `Matchmaker::tick_some`.
  [[nodiscard]] bool tick_some(Time now, std::size_t tickets);
  /// The same without making matches. Call it in between, so that lost commands are repeated
  /// sooner.
  void admit(Time now);
  [[nodiscard]] std::optional<Time> next_due() const;

  /// For all its parts. After an error, nothing has changed.
  [[nodiscard]] std::optional<RulesError> replace_rules(Time now, const Rules& rules);

  [[nodiscard]] Whereabouts locate(Time now, PlayerId player) const;

  /// Leave `tick`, `admit` and `replace_rules` to the hub, and `offer` if it runs games. Leave
  /// `party` at 0 in tickets.
  [[nodiscard]] Matchmaker& matchmaker();
  [[nodiscard]] Parties& parties();
  [[nodiscard]] Lobby& lobby();

 private:
  class Wiring;
  std::unique_ptr<Wiring> wiring_;
};

}  // namespace muster
