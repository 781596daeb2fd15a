#pragma once

#include <optional>
#include <string>

#include "muster/types.hpp"
#include "server/telemetry/log.hpp"

namespace muster::cli {

/// What is absent comes from the environment.
struct InstanceArguments {
  std::optional<std::string> controller;
  std::optional<std::string> address;
  std::optional<std::uint16_t> port;
  std::optional<std::string> build;
  std::optional<std::string> datacenter;
  std::optional<std::string> mode;
  std::string listen = "127.0.0.1";
  std::optional<Duration> game_time;
  net::Log::Level log_level = net::Log::Level::info;
};

/// An example game server. It plays one match, in which nothing happens.
void run_instance(const InstanceArguments& arguments);

}  // namespace muster::cli
