#pragma once

#include <vector>

#include "muster/matchmaker.hpp"
#include "muster/muster.h"

namespace muster::c {

/// Turns one `muster_ticket` into a request, and owns the lists that the request points to.
class TicketReader {
 public:
  explicit TicketReader(const Matchmaker& names) : names_{names} {}

  /// Throws `std::invalid_argument`.
  [[nodiscard]] Result<TicketRequest> read(const muster_ticket& ticket);

 private:
  [[nodiscard]] Verdict add_player(const muster_player& player);
  void add_attributes(const muster_attribute* first, std::size_t count,
                      std::optional<std::size_t> player);

  const Matchmaker& names_;
  std::vector<Player> players_;
  std::vector<Attribute> attributes_;
  std::vector<std::vector<RoleId>> roles_;
  std::vector<std::vector<Ping>> pings_;
  std::vector<PlayerId> recent_;
  std::vector<PlayerId> blocked_;
};

}  // namespace muster::c
