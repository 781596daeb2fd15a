#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/vocabulary.hpp"

namespace muster::cli {

/// A position in a row, or nothing if the file has no such column.
using Column = std::optional<std::size_t>;

/// The same for every way to write a name: in any case, and with spaces around it or for `_`.
[[nodiscard]] std::string column_name(const std::string& written);

inline constexpr auto player_names = std::to_array<std::string_view>(
    {"player", "player_id", "playerid", "player_name", "name", "id", "user", "user_id", "userid",
     "username", "user_name", "account", "account_id", "nickname", "gamertag", "handle"});
inline constexpr auto rating_names = std::to_array<std::string_view>({"rating", "elo", "mmr"});

/// Where a ticket file keeps what.
struct Columns {
  struct Named {
    std::string name;
    std::size_t column = 0;
    bool is_number = false;
    bool lists_players = false;
  };
  struct Attributes {
    std::vector<Column> of_ticket;  ///< By the mode's `ticket_attributes`.
    std::vector<Named> of_player;
  };

  /// It completes `vocabulary` with what only the file can name: data centres, and attributes for
  /// plug-ins. The header has the required columns. Throws InputError if a name stands twice.
  Columns(std::span<const std::string> header, Vocabulary& vocabulary, std::string_view file,
          std::size_t line);

  /// Those that the file has, and that can hold a number.
  [[nodiscard]] std::vector<Column> numeric() const;
  [[nodiscard]] bool is_rating(std::size_t column) const;

  std::size_t count = 0;
  Column player, rating, time, mode, party, cancel, ranked, ignore_window, no_fill;
  Column roles, recent, block, streak, leave, changed;
  std::vector<Column> pings;           ///< By data centre.
  std::vector<Attributes> attributes;  ///< By mode.
  std::vector<std::size_t> other_ratings;
  std::vector<std::size_t> unnamed;
  /// The names of the columns that nothing reads.
  std::vector<std::string> unused;
  /// The columns that the rules would read, but that the file lacks.
  std::vector<std::string> missing;
};

}  // namespace muster::cli
