#pragma once

#include <deque>

#include <absl/container/btree_map.h>

#include "server/api/records.hpp"
#include "server/service/state.hpp"

namespace muster::net::api {

/// Says what has become of a ticket. One that has ended is read from the event that ended it, so it
/// is known for as long as that is kept, and needs no storage of its own.
class TicketStates {
 public:
  explicit TicketStates(State& state) : state_{state} {}

  /// Its status is `forgotten` if there is no such ticket, or no longer.
  [[nodiscard]] TicketState find(TicketId id);
  /// Reads up to so many new events. `find` may have to read all, so call this in between.
  void follow_events(std::uint64_t most);

 private:
  /// A link is looked at again once the log has dropped this event.
  struct LinkReview {
    std::uint64_t sequence = 0;
    TicketId ticket{};
  };

  void note(const wire::Event& event);
  void forget_the_expired();
  /// The id that the ticket has had since it last went back to the queue.
  [[nodiscard]] TicketId latest_id_of(TicketId id) const;
  [[nodiscard]] std::optional<Ticket> waiting(TicketId id) const;
  [[nodiscard]] std::optional<std::uint64_t> ending_of(TicketId id) const;
  void describe_match(TicketId id, wire::Match match, TicketState& ticket) const;

  State& state_;
  absl::btree_map<TicketId, std::uint64_t> endings_;  // The sequences of their events.
  absl::btree_map<TicketId, TicketId> requeued_;      // While the ticket that it leads to is known.
  std::deque<LinkReview> reviews_;
  std::uint64_t next_event_ = 0;
};

}  // namespace muster::net::api
