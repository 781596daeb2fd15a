#include "commands/flags/command_line.hpp"

#include <algorithm>

#include "commands/flags/options.hpp"
#include "files/input_error.hpp"

namespace muster::cli {

bool run_command(int argc, char** argv) {
  // CLI11 would split a game server's argument that looks like a list, so it never sees those.
  char** const end = argv + argc;
  char** const dashes = argc > 1 && std::string_view{argv[1]} == "serve"
                            ? std::find(argv, end, std::string_view{"--"})
                            : end;

  CLI::App app{"Muster: a matchmaking engine for games", "muster"};
  app.set_version_flag("--version", "muster " MUSTER_VERSION);
  app.require_subcommand(0, 1);
  add_server_commands(app, {dashes == end ? end : dashes + 1, end});
  add_client_commands(app);
  add_administrators_commands(app);
  add_offline_commands(app);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0;
  }
  if (app.get_subcommands().empty()) throw InputError{"name a command\n\n" + app.help()};
  return true;
}

}  // namespace muster::cli
