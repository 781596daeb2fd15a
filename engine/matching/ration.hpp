#pragma once

#include "matching/outcome.hpp"
#include "matching/waiting_room.hpp"

namespace muster::matching {

/// Holds a tick's matches to the caps of their modes and data centres, which pools share. Those
/// with the oldest tickets stay, if need be in another data centre, and the tickets of the others
/// go back into their queues.
void ration(Outcome& outcome, WaitingRoom& room);

}  // namespace muster::matching
