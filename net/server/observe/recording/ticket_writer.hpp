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
  bool has_streaks = false;

  bool operator==(const TicketColumns&) const = default;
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

  /// What every header begins with.
  static constexpr std::string_view fixed_columns =
      "player,rating,time,cancel,party,ranked,ignore_window,no_fill,recent,block,mode";

  /// Throws `std::invalid_argument` if a reader would take an attribute for another column.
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
