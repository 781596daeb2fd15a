#pragma once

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
  /// Reads up to so many new events. `find` reads all, so call this in between.
  void follow_events(std::uint64_t most);

 private:
  struct Ending {
    std::uint64_t sequence = 0;
    TicketId requeued{};  // If its match has failed since.
  };

  void note(const wire::Event& event);
  [[nodiscard]] const Ending* ending_of(TicketId id) const;
  [[nodiscard]] wire::Event event_at(std::uint64_t sequence) const;
  void describe_match(TicketId id, wire::Match match, TicketState& ticket) const;

  State& state_;
  absl::btree_map<TicketId, Ending> endings_;
  std::uint64_t next_event_ = 0;
};

}  // namespace muster::net::api
