#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "muster/matchmaker.hpp"
#include "server/config/ticket_columns.hpp"

namespace muster::net {

/// For a field that a player may have chosen, and that a spreadsheet must not take for a formula.
[[nodiscard]] std::string guarded_against_formulas(std::string_view value);

/// Writes the format of docs/ticket-files.md. A player's name is their id.
class TicketWriter {
 public:
  /// What a request does not say. Times are as they are to be written.
  struct Facts {
    std::uint64_t party = 0;
    std::string_view time;
    std::string_view cancel{};
    std::string_view changed{};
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
