#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/config/settings.hpp"
#include "server/telemetry/log.hpp"

namespace muster::cli {

struct ServeArguments {
  std::optional<std::string> config;
  std::vector<std::string> plugins;
  std::optional<std::string> keys;
  std::vector<std::string> shards;
  std::vector<std::string> recorded_attributes;
  std::string ports = "7700-7799";
  net::Log::Level log_level = net::Log::Level::info;
  net::AgonesFleet agones;  ///< What the flags say of every fleet.
  std::optional<std::string> agones_file;
  net::Settings settings;
};

/// Until a signal has drained it.
void serve(const ServeArguments& arguments);

}  // namespace muster::cli
