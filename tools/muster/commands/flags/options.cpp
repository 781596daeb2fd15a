#include "commands/flags/options.hpp"

#include <map>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "files/cpu_quota.hpp"

namespace muster::cli {

CLI::Validator from_to(double least, double most) {
  const std::string range = fmt::format("from {} to {:.0f}", least, most);
  return {[=](const std::string& text) {
            const double value = net::parse_number<double>(text).value_or(least - 1);
            return value >= least && value <= most ? "" : "it must be a number " + range;
          },
          ""};
}

CLI::Validator is_given() {
  return {[](const std::string& text) { return text.empty() ? "it is empty" : ""; }, ""};
}

CLI::Option* add_count(CLI::App& command, const std::string& flag, std::size_t& count, double most,
                       const std::string& help) {
  return command.add_option(flag, count, help)->check(from_to(1, most));
}

void add_log_level(CLI::App& command, net::Log::Level& level) {
  using enum net::Log::Level;
  static const std::map<std::string, net::Log::Level> levels{
      {"debug", debug}, {"info", info}, {"warn", warn}, {"error", error}};
  command
      .add_option_function<std::string>(
          "--log-level", [&level](const std::string& name) { level = levels.at(name); },
          "The least that is logged (default: info)")
      ->check(CLI::IsMember(levels));
}

void add_config(CLI::App& command, std::optional<std::string>& path) {
  command.add_option("--config", path, "A TOML file of rules (default: six modes)");
}

void add_plugin(CLI::App& command, std::vector<std::string>& paths) {
  command.add_option("--plugin", paths, "A shared library that adds plug-ins to the rules")
      ->allow_extra_args(false);
}

void add_threads(CLI::App& command, std::size_t& threads) {
  static const std::optional<std::size_t> quota = cpu_quota();  // oneTBB counts only the cores.
  if (quota) threads = std::min<std::size_t>(*quota, 256);
  add_count(command, "--threads", threads, 256,
            "Threads for a tick (default: one per core, within the CPU quota)");
}

void add_remote(CLI::App& command, Remote& remote) {
  command.add_option("--server", remote.options.address,
                     "HOST:PORT, or several with commas (default: 127.0.0.1:7600)");
  command.add_option("--shard", remote.options.shard,
                     "In a cluster (default: the first that an address serves)");
  add_seconds(command, "--resume-seconds", remote.resume_time,
              "To find the server again (default: 30 with several addresses)");
  command.add_option("--key-file", remote.key_file,
                     "A file with the access key (default: MUSTER_KEY)");
  command.add_flag("--tls", remote.options.tls, "Use TLS, and trust the system's authorities");
  command.add_option("--ca", remote.options.ca_file, "Use TLS, and trust this PEM file");
}

CLI::Option* add_player_id(CLI::App& command, std::string& id) {
  return command.add_option("--player", id, "The player's id")->check(is_given());
}

void add_columns(CLI::App& command, ColumnNames& columns) {
  command
      .add_option_function<std::vector<std::string>>(
          "--column",
          [&columns](const std::vector<std::string>& pairs) {
            columns = parse_column_names(pairs);
          },
          "Read the column NAME from the one that the file calls HEADER")
      ->type_name("NAME=HEADER")
      ->allow_extra_args(false);
}

}  // namespace muster::cli
