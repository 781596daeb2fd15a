#pragma once

#include "setting.hpp"

namespace muster::config {

/// A number, or a table such as `{ start = 10, steps = [[5, 50]] }`.
void read(const Setting& setting, Limit& limit);
void read(const Setting& setting, std::optional<Limit>& limit);
void read(const Setting& setting, PartyValue& value);

// The keys `party`, `missing` and `default`.
void read_party(const Setting& setting, AttributeReading& reading);
void read_missing(const Setting& setting, AttributeReading& reading);
void read_default(const Setting& setting, AttributeReading& reading);

// Each takes the place of an earlier one of its name, and `false` removes that.
void read(const Setting& table, std::vector<Bound>& bounds);
void read(const Setting& table, std::vector<Preference>& preferences);

}  // namespace muster::config
