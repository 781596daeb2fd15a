#pragma once

#include <string>
#include <vector>

#include "files/text_file.hpp"
#include "traffic/ticket_rows.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

struct TicketFile {
  Traffic traffic;
  std::vector<std::string> notices;  ///< Of what may not have been meant as it was read.
  std::vector<std::string> unused_columns;
  std::vector<std::string> missing_columns;
};

/// Reads the format of docs/ticket-files.md. Throws InputError if it cannot be understood. Whether
/// a ticket is allowed is left to the matchmaker.
[[nodiscard]] TicketFile read_ticket_file(const TextFile& file, Vocabulary vocabulary,
                                          const OnLine& on_line, const ColumnNames& renamed = {});

}  // namespace muster::cli
