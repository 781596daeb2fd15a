#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "files/text_file.hpp"
#include "traffic/interner.hpp"
#include "traffic/table.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

/// One player's row of a ticket file. Its numbers refer to the interners of TicketRows.
struct TicketRow {
  std::size_t line = 0;
  PlayerId player{};
  double rating = 0;
  std::optional<std::chrono::microseconds> time{};
  std::optional<std::chrono::microseconds> cancel{};
  std::optional<std::chrono::microseconds> changed{};
  std::size_t mode = 0;   ///< The first, if it lists several.
  std::size_t modes = 0;  ///< The whole field.
  std::optional<std::size_t> party{};
  std::size_t attributes = 0;
  std::size_t extras = 0;
  bool ranked = true;
  bool ignore_window = false;
  bool no_fill = false;
};

struct TicketRows {
  std::vector<TicketRow> rows;
  std::vector<Extras> extras{1};  ///< The first is empty.
  bool has_timestamps = false;    ///< If so, times count from 1970.
  /// Each mention of a player. Their id is the position of the first.
  std::vector<std::string> players;
  Interner<std::string> modes;  ///< Those of the vocabulary come first.
  Interner<std::string> parties;
  Interner<std::vector<std::string>> attributes;
  /// By their positions in `extras` and there, the attributes that are lists of mentions.
  std::vector<std::pair<std::size_t, std::size_t>> lists_of_players;
  std::vector<std::string> notices;
  std::vector<std::string> unused_columns;
  std::vector<std::string> missing_columns;
};

/// Told the number of each row's line, to show progress.
using OnLine = std::function<void(std::size_t line)>;

/// Reads each row by itself, and completes `vocabulary` from the header. Throws InputError at the
/// first that cannot be understood.
[[nodiscard]] TicketRows read_ticket_rows(const TextFile& file, Vocabulary& vocabulary,
                                          const OnLine& on_line, const ColumnNames& renamed);

}  // namespace muster::cli
