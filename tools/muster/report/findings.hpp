#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "simulation/study.hpp"
#include "simulation/summary.hpp"

namespace muster::cli {

/// One run, as `compare --json` prints it. With a `study`, it also has what report.js draws.
[[nodiscard]] nlohmann::json findings_of(const std::string& name, const Rules& rules,
                                         const Summary& summary, const Study* study);

/// A whole page. `swept_key` is empty unless the runs are those of a sweep.
[[nodiscard]] std::string report_page(const std::string& traffic_name, const nlohmann::json& runs,
                                      const std::string& swept_key = {});

}  // namespace muster::cli
