#pragma once

#include <span>

#include "matching/rules/catalog.hpp"
#include "matching/ticket/ticket_record.hpp"

namespace muster::matching {

/// The one of `choices` with the lowest worst ping over the tickets' players, and among those with
/// the lowest sum. There must be a choice, and every player must have a ping to each.
[[nodiscard]] DatacenterId best_datacenter(std::span<const TicketRecord* const> tickets,
                                           DatacenterSet choices);

}  // namespace muster::matching
