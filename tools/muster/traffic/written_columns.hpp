#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "server/observe/recording/ticket_writer.hpp"
#include "traffic/vocabulary.hpp"

namespace muster::cli {

/// All that the rules read, and `more` attributes.
[[nodiscard]] inline net::TicketColumns columns_to_write(const Vocabulary& rules,
                                                         std::span<const std::string> more = {}) {
  net::TicketColumns columns{
      .attributes = rules.attributes(),
      .datacenters = rules.datacenters,
      .has_roles = !rules.roles.empty(),
      .has_streaks = std::ranges::any_of(rules.modes, &Vocabulary::Mode::uses_streaks),
      .mode_is_attribute = rules.has_mode_as_attribute()};
  if (columns.mode_is_attribute) std::erase(columns.attributes, "mode");
  for (const std::string& name : more) {
    if (std::ranges::count(columns.attributes, name) == 0) columns.attributes.push_back(name);
  }
  return columns;
}

}  // namespace muster::cli
