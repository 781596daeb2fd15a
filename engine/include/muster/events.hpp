#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "muster/result.hpp"
#include "muster/ticket.hpp"
#include "muster/types.hpp"

namespace muster {

// In every event, `time` is that of the `tick` or `admit` which reports it.

/// The ticket waits in the queue. It will end in exactly one `Match` or one `MatchFailed`.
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
};

struct Team {
  std::span<const Ticket> tickets;
  double rating = 0;  ///< The mean of its tickets' ratings, weighted by their sizes.
};

struct Match {
  Time time;
  MatchId id{};
  ModeId mode{};
  bool ranked = true;
  std::uint64_t rules_version = 0;
  std::span<const Team> teams;
  std::span<const Ticket> tickets;  ///< Those of all teams, team by team.
};

/// The ticket left the queue without a match.
struct MatchFailed {
  Time time;
  Ticket ticket;
  Code cause;  ///< Such as `match_timeout` or `cancelled`.
};

/// The one answer to a cancel. If it ended a ticket, that ticket's `MatchFailed` came just before.
struct CancelAnswered {
  Time time;
  RequestId request{};
  /// Empty if no such ticket was waiting: it had already ended, or was never accepted.
  std::optional<TicketId> cancelled;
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
/// queue
///   before the first of them is reported.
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
};

}  // namespace muster
