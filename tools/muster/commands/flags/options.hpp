#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "muster/types.hpp"
#include "remote/connect.hpp"
#include "server/telemetry/log.hpp"
#include "traffic/table.hpp"

/// The kinds of flag that several commands have.
namespace muster::cli {

/// Unlike `CLI::Range`, it also turns away what is not a number.
[[nodiscard]] CLI::Validator from_to(double least, double most);
[[nodiscard]] CLI::Validator is_given();

template <class Target>
CLI::Option* add_seconds(CLI::App& command, const std::string& flag, Target& time,
                         const std::string& help) {
  const auto set = [&time](double seconds) {
    time = std::chrono::duration_cast<Duration>(std::chrono::duration<double>{seconds});
  };
  return command.add_option_function<double>(flag, set, help)->check(from_to(0.001, 1e6));
}

CLI::Option* add_count(CLI::App& command, const std::string& flag, std::size_t& count, double most,
                       const std::string& help);
void add_log_level(CLI::App& command, net::Log::Level& level);
void add_config(CLI::App& command, std::optional<std::string>& path);
void add_plugin(CLI::App& command, std::vector<std::string>& paths);
void add_threads(CLI::App& command, std::size_t& threads);
void add_remote(CLI::App& command, Remote& remote);
CLI::Option* add_player_id(CLI::App& command, std::string& id);
void add_columns(CLI::App& command, ColumnNames& columns);

/// Has `command` call `run`, and returns what its flags are to be read into.
template <class Arguments>
[[nodiscard]] Arguments& arguments_in(CLI::App& command, void (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  command.callback([arguments, run] { run(*arguments); });
  return *arguments;
}

// Each adds its commands to `app`, with a callback that runs them.
void add_offline_commands(CLI::App& app);
/// `game_server` is what follows `--`.
void add_server_commands(CLI::App& app, std::vector<std::string> game_server);
void add_client_commands(CLI::App& app);
void add_administrators_commands(CLI::App& app);

}  // namespace muster::cli
