#pragma once

#include <optional>
#include <string>

#include "remote/connect.hpp"
#include "traffic/table.hpp"

namespace muster::cli {

struct RateArguments {
  std::string games;
  ColumnNames columns;
  std::optional<std::string> method;
  std::optional<std::string> config;
  std::optional<std::string> mode;
  bool as_json = false;
  std::optional<std::string> output;
  bool loads = false;
  Remote remote;
};

/// `muster rate`. Throws InputError for bad input.
void rate_games(const RateArguments& arguments);

}  // namespace muster::cli
