#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traffic/table.hpp"

namespace muster::cli {

struct SimulateArguments {
  std::string tickets;
  ColumnNames columns;
  std::size_t sample = 0;  ///< If not 0, this many made-up tickets stand in for the file.
  std::optional<std::string> config;
  std::size_t threads = 0;
  std::optional<std::string> events;
  std::optional<std::string> report;
  std::vector<std::string> plugins;
  std::vector<std::pair<std::string, std::string>> script;
};

/// `muster simulate`. Throws InputError for bad input.
void simulate(const SimulateArguments& arguments);

}  // namespace muster::cli
