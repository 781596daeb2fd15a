#pragma once

#include "setting.hpp"

namespace muster::config {

// Each reads one table over the values that are there.

void read_section(const Setting& table, LobbyRules& rules);
void read_section(const Setting& table, RatingRules& rules);
void read_section(const Setting& table, PenaltyRules& rules);
void read_section(const Setting& table, InstanceRules& rules);
void read_section(const Setting& table, WarmPoolRules& rules);
void read_section(const Setting& table, PartyRules& rules);

}  // namespace muster::config
