#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "muster/answers.hpp"
#include "muster/result.hpp"
#include "muster/ticket.hpp"
#include "muster/types.hpp"

namespace muster {

// In every event, `time` is that of the `tick` or `admit` which reports it.

/// The ticket waits in the queue. It will end in exactly one `Match`, `BackfillFound` or
/// `MatchFailed`.
struct Accepted {
  Time time;
  Ticket ticket;
};

/// The ticket never entered the queue, and changed nothing.
struct Rejected {
  Time time;
  Ticket ticket;
  Code code;
  std::string_view reason;
  Duration retry_after{};  ///< For `cooldown`, the time that is left.
};

struct Bot {
  double rating = 0;             ///< A suggestion, which makes its team as strong as the others.
  std::optional<RoleId> role{};  ///< If the mode has roles.
};

struct Team {
  std::span<const Ticket> tickets{};
  /// The mean of its tickets' ratings, weighted by their sizes, or of its players' own if the mode
  /// balances on those. With no human, that of the match.
  double rating = 0;
  /// A position in the mode's `factions`. If it has none, each team is a faction by itself.
  std::size_t faction = 0;
  /// If the mode has roles, one for each player, ticket by ticket.
  std::span<const RoleId> roles{};
  std::span<const Bot> bots{};
};

struct Match {
  Time time;
  MatchId id{};
  ModeId mode{};
  bool ranked = true;
  std::uint64_t rules_version = 0;
  std::span<const Team> teams;
  std::span<const Ticket> tickets;           ///< Those of all teams, team by team.
  std::optional<DatacenterId> datacenter{};  ///< If the mode has `base_ping`.
  /// For each `shared_item` dimension, an item that every player listed, if there is one.
  std::span<const Attribute> shared_items{};
};

/// Waiting tickets took seats that a running match had offered.
struct BackfillFound {
  /// It has the id of the running match, and in its teams only the newcomers.
  Match match;
  std::uint64_t revision = 0;  ///< For the match's next offer.
  std::size_t open_seats = 0;  ///< These stay on offer.
};

/// An offer ended with seats still open.
struct OfferEnded {
  Time time;
  MatchId match{};
  Code cause;  ///< `offer_expired`, `rules_changed`, or a closure's.
};

/// The ticket left the queue without a match.
struct MatchFailed {
  Time time;
  Ticket ticket;
  Code cause;                 ///< Such as `match_timeout` or `cancelled`.
  std::string_view reason{};  ///< In words, if it was withdrawn.
  /// Set for a timeout: says why the ticket waited in vain. It does its work when it is called.
  /// Neither it nor a copy may be called after the listener has returned.
  std::function<Explanation()> explain{};
};

/// A plug-in threw, or gave an answer that cannot be used. No ticket is lost by it. A tick reports
/// the first such fault of each mode.
struct PluginFailed {
  Time time;
  ModeId mode{};
  std::string_view reason;
};

/// The one answer to a cancel. If it ended a ticket, that ticket's `MatchFailed` came just before.
struct CancelAnswered {
  Time time;
  RequestId request{};
  /// Empty if no such ticket was waiting: it had already ended, or was never accepted.
  std::optional<TicketId> cancelled;
};

/// The one answer to an update. It has the ticket as it now waits, or else a refusal.
struct UpdateAnswered {
  Time time;
  RequestId request{};
  TicketId id{};
  std::optional<Ticket> ticket{};
  /// Its code is `not_queued` if the ticket has ended. After any other, it waits as it did. The
  /// message lives only as long as the event.
  Verdict refusal{};
};

/// Comes at the end of a `tick` or `admit`, once for each mode whose tickets changed in it.
struct QueueChanged {
  Time time;
  ModeId mode{};
  QueueCounts counts;
};

/// Another thread called `Matchmaker::ask`. All that was submitted before has been applied.
struct Question {
  Time time;
  RequestId request{};
  std::uint64_t tag = 0;
};

/// Receives the events of a `tick` or `admit`. Override those that you need.
///
/// - Calls come one at a time, on the thread that called `tick` or `admit`.
/// - An event and every view in it live until the call returns.
/// - A call may use any method of the matchmaker but `tick` and `admit`. What it submits is applied
///   by the next `tick` or `admit`.
/// - The matchmaker is ahead of the events: all of a tick's matches and timeouts have left the
///   queue before the first of them is reported.
/// - If a call throws, its event counts as delivered. The remaining events are delivered too, and
///   then `tick` or `admit` throws the first exception again. The matchmaker stays usable.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void on_accepted(const Accepted& /*event*/) {}
  virtual void on_rejected(const Rejected& /*event*/) {}
  virtual void on_match_found(const Match& /*match*/) {}
  virtual void on_match_failed(const MatchFailed& /*event*/) {}
  virtual void on_cancel_answered(const CancelAnswered& /*event*/) {}
  virtual void on_queue_changed(const QueueChanged& /*event*/) {}
  virtual void on_question(const Question& /*question*/) {}
  virtual void on_backfill_found(const BackfillFound& /*event*/) {}
  virtual void on_offer_ended(const OfferEnded& /*event*/) {}
  virtual void on_plugin_failed(const PluginFailed& /*event*/) {}
  virtual void on_update_answered(const UpdateAnswered& /*event*/) {}
};

}  // namespace muster
