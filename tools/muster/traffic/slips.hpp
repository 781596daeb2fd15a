#pragma once

#include <string>

#include "traffic/ticket_rows.hpp"

namespace muster::cli {

/// Adds notices for rows that can be read, but were likely meant otherwise. Throws InputError for
/// one that surely was.
void look_for_slips(const std::string& path, TicketRows& table);

}  // namespace muster::cli
