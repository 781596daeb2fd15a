#include "serve.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include <absl/strings/str_split.h>
#include <sys/resource.h>
#include <unistd.h>

#include "input/input_error.hpp"
#include "input/rules_file.hpp"
#include "input/secrets.hpp"
#include "server/server.hpp"
#include "system/numbers.hpp"

namespace muster::cli {
namespace {

void read_ports(std::string_view text, net::SpawnSettings& spawn) {
  const std::size_t dash = text.find('-');
  const auto first = net::parse_number<std::uint16_t>(text.substr(0, dash));
  const auto last = net::parse_number<std::uint16_t>(text.substr(dash + 1));
  if (!first || !last || *first == 0 || *first > *last)
    throw InputError{"--ports must be FIRST-LAST, from 1 to 65535, and not " + in_quotes(text)};
  spawn.first_port = *first;
  spawn.last_port = *last;
}

/// Or the mistake would only show when the first match fails.
void require_program(const std::string& name) {
  std::vector<std::string> folders{""};
  if (name.find('/') == std::string::npos)
    folders = absl::StrSplit(variable("PATH").value_or("/bin:/usr/bin"), ':');
  const auto has_it = [&name](const std::filesystem::path& folder) {
    std::error_code ignored;
    return access((folder / name).c_str(), X_OK) == 0 && is_regular_file(folder / name, ignored);
  };
  if (std::ranges::none_of(folders, has_it))
    throw InputError{"the game server " + in_quotes(name) + " is not a program that can be run"};
}

net::Settings settings_for(const ServeArguments& arguments) {
  net::Settings settings = arguments.settings;
  settings.keys = load_keys(arguments.keys);
  settings.amend_rules = [&arguments](Rules& rules) { add_plugins(arguments.plugins, rules); };
  read_ports(arguments.ports, settings.spawn);
  if (!settings.spawn.command.empty()) require_program(settings.spawn.command.front());
  if (!settings.spawn.advertised_controller.empty())
    std::ignore = net::HostPort::parse(settings.spawn.advertised_controller);
  return settings;
}

/// The usual soft limit of 1,024 descriptors is below the usual limit of connections.
void allow_descriptors(std::size_t connections) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::clamp<rlim_t>(connections + 512, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string text_of_rules(const ServeArguments& arguments) {
  return arguments.config ? read_rules_file(*arguments.config).text : "";
}

/// Rules that an administrator has sent stay, unless the file differs from `rules_text`.
void reload(const ServeArguments& arguments, std::string& rules_text, net::Server& server,
            const net::Log& log) {
  const auto attempt = [&log](std::string_view what, const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      log.error("reload_failed", {{"what", what}, {"reason", error.what()}});
    }
  };
  attempt("rules", [&] {
    std::string text = text_of_rules(arguments);
    if (text != rules_text) server.replace_rules(load_rules(arguments.config, arguments.plugins));
    rules_text = std::move(text);
  });
  if (arguments.keys) attempt("keys", [&] { server.replace_keys(load_keys(arguments.keys)); });
  attempt("certificate", [&] { server.reload_certificate(); });
  log.info("reloaded");
}

}  // namespace

void serve(const ServeArguments& arguments) {
  const Rules rules = load_rules(arguments.config, arguments.plugins);
  std::string rules_text = std::filesystem::is_regular_file(arguments.config.value_or(""))
                               ? text_of_rules(arguments)
                               : "";
  const net::Limits& limits = arguments.settings.limits;
  allow_descriptors(limits.connections);
  std::signal(SIGPIPE, SIG_IGN);
  const net::Log log{arguments.log_level};
  net::Server server{rules, settings_for(arguments), log};
  bool is_draining = false;
  server.loop().on_signals({SIGHUP, SIGINT, SIGTERM}, [&](int signal) {
    if (is_draining) return;
    if (signal == SIGHUP) return reload(arguments, rules_text, server, log);
    is_draining = true;
    // The last resort, should nobody read the log.
    alarm(static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(limits.drain_time).count() +
                                5));
    server.drain();
  });
  server.run();
}

}  // namespace muster::cli
