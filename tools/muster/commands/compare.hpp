#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "traffic/table.hpp"

namespace muster::cli {

struct CompareArguments {
  std::string tickets;
  ColumnNames columns;
  std::vector<std::string> configs;
  std::optional<std::string> sweep;
  std::vector<std::string> plugins;
  std::size_t threads = 0;
  std::optional<std::string> report;
  bool as_json = false;
};

/// `muster compare`. Throws InputError for bad input.
void compare(const CompareArguments& arguments);

}  // namespace muster::cli
