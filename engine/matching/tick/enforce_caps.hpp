#pragma once

#include "matching/intake/ticket_store.hpp"
#include "matching/tick/outcome.hpp"

namespace muster::matching {

/// Holds a tick's matches to the caps of their modes and data centres, which pools share. Those
/// with the oldest tickets stay, if need be in another data centre, and the tickets of the others
/// go back into their queues.
void enforce_caps(Outcome& outcome, TicketStore& store);

}  // namespace muster::matching
