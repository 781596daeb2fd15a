#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "input/vocabulary.hpp"
#include "server/observe/recording/ticket_writer.hpp"

namespace muster::cli {

/// All that the rules read, and `more` attributes.
[[nodiscard]] inline net::TicketColumns columns_to_write(const Vocabulary& rules,
                                                         std::span<const std::string> more = {}) {
  net::TicketColumns columns{rules.attributes(), rules.datacenters, !rules.roles.empty(),
                             std::ranges::any_of(rules.modes, &Vocabulary::Mode::uses_streaks)};
  for (const std::string& name : more) {
    if (std::ranges::count(columns.attributes, name) == 0) columns.attributes.push_back(name);
  }
  return columns;
}

}  // namespace muster::cli
