#pragma once

#include <string>
#include <vector>

namespace muster::net {

/// The columns of a ticket file that depend on the rules.
struct TicketColumns {
  std::vector<std::string> attributes{};
  std::vector<std::string> datacenters{};
  bool has_roles = false;
  bool has_streaks = false;
  bool has_changes = false;
  /// The rules have only one mode, and it reads an attribute that is called "mode".
  bool mode_is_attribute = false;

  bool operator==(const TicketColumns&) const = default;
};

}  // namespace muster::net
