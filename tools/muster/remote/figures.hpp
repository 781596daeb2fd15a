#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <variant>

#include "server/schema/json_writer.hpp"

namespace muster::cli {

using NamedFigure = std::pair<std::string_view, std::variant<std::uint64_t, double>>;

/// To standard output: a line each, or one JSON object.
void print_figures(std::initializer_list<NamedFigure> figures, bool as_json);

/// A wire record as the JSON API has it, in which players stand as their numbers.
template <class Record>
[[nodiscard]] std::string json_of(const Record& record) {
  return net::schema::to_json(
      record, [](PlayerId player) { return std::to_string(static_cast<std::uint64_t>(player)); });
}

}  // namespace muster::cli
