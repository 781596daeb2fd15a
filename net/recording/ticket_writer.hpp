#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "muster/matchmaker.hpp"

namespace muster::net {

/// The columns of a ticket file that depend on the rules.
struct TicketColumns {
  std::vector<std::string> attributes{};
  std::vector<std::string> datacenters{};
  bool has_roles = false;
  bool has_streaks = true;
};

/// Writes the format of docs/ticket-files.md. A player's name is their id.
class TicketWriter {
 public:
  /// What a request does not say. Times are as they are to be written.
  struct Facts {
    std::uint64_t party = 0;
    std::string_view time;
    std::string_view cancel{};
  };

  /// It leaves out an attribute that has the name of another column.
  explicit TicketWriter(TicketColumns columns);

  [[nodiscard]] std::string header() const;
  /// A row for each player. The ticket's mode, roles and data centres are those of `names`.
  void append(const TicketRequest& ticket, const Facts& facts, const Matchmaker& names,
              std::string& rows) const;

 private:
  void append_pings(const Player& player, const Matchmaker& names, std::string& row) const;

  TicketColumns columns_;
};

}  // namespace muster::net
