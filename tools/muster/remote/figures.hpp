#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <variant>

namespace muster::cli {

using NamedFigure = std::pair<std::string_view, std::variant<std::uint64_t, double>>;

/// To standard output: a line each, or one JSON object.
void print_figures(std::initializer_list<NamedFigure> figures, bool as_json);

}  // namespace muster::cli
