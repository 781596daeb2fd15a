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

}  // namespace muster::cli
