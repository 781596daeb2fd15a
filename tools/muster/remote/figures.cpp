#include "remote/figures.hpp"

#include <cmath>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace muster::cli {

void print_figures(std::initializer_list<NamedFigure> figures, bool as_json) {
  nlohmann::ordered_json object;
  for (const auto& [name, value] : figures) {
    auto& field = object[std::string{name}];
    if (const double* const fraction = std::get_if<double>(&value)) {
      field = std::round(*fraction * 1000) / 1000;
    } else {
      field = std::get<std::uint64_t>(value);
    }
    if (!as_json) fmt::print("{:<22} {}\n", name, field.dump());
  }
  if (as_json) fmt::print("{}\n", object.dump());
}

}  // namespace muster::cli
