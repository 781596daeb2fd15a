#pragma once

#include <cstdint>

#include "muster/instances.hpp"
#include "muster/matchmaker.hpp"

namespace muster::net {

/// Follows a server's tickets, and changes nothing. The loop's thread calls it.
class TrafficObserver {
 public:
  struct Moment {
    const Matchmaker& names;
    Time now;  ///< The engine's time at `wall_us`.
    std::uint64_t wall_us;
  };

  virtual ~TrafficObserver() = default;

  virtual void on_match(const Moment& moment, const Match& match, bool is_backfill) = 0;
  /// It has left the queue without a match.
  virtual void on_ticket_ended(const Moment& /*moment*/, const Ticket& /*ticket*/, Code /*cause*/) {
  }
  /// It waits on with other values than `before`.
  virtual void on_ticket_updated(const Moment& /*moment*/, const Ticket& /*before*/) {}
  virtual void on_ticket_requeued(TicketId /*ticket*/) {}
  virtual void on_start_failed(const InstanceSpec& /*spec*/) {}
};

}  // namespace muster::net
