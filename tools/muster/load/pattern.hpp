#pragma once

#include <optional>
#include <string>
#include <vector>

#include "muster/client.hpp"

namespace muster::cli {

/// Tickets that make one match under a server's rules. A load sends copies of them.
struct Pattern {
  std::vector<wire::Ticket> tickets{};  ///< Never empty. Their players have no ids yet.
  /// Whether they still match if all their ratings move by the same amount.
  bool may_move_ratings = true;
  /// An attribute that keeps tickets with different values apart, if the mode has one.
  std::string separator{};
};

/// It makes up tickets, and runs the server's rules on them here until they give a match. If they
/// never do, it says why on standard error.
[[nodiscard]] Pattern find_pattern(Client& client, const std::optional<std::string>& mode);

/// To standard error, why that player waits, if they do.
void print_why_waiting(Client& client, PlayerId player);

}  // namespace muster::cli
