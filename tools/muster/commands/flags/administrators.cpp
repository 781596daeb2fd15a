// The commands for whoever is on call, and for support.

#include "base/numbers.hpp"
#include "commands/administration.hpp"
#include "commands/flags/options.hpp"
#include "commands/match.hpp"
#include "commands/player_administration.hpp"

namespace muster::cli {
namespace {

template <class Arguments>
Arguments& remote_arguments_in(CLI::App& command, void (*run)(const Arguments&)) {
  Arguments& arguments = arguments_in(command, run);
  add_remote(command, arguments.remote);
  return arguments;
}

AvailabilityArguments& add_availability(CLI::App& command) {
  AvailabilityArguments& arguments = remote_arguments_in(command, set_availability);
  command.add_option("NAME", arguments.name, "A mode or a data centre")->required();
  command.add_option("--reason", arguments.reason, "For status and the dashboard to show");
  command.add_flag("--mode", arguments.is_mode, "NAME is the mode, if a data centre has it too");
  command.add_flag("--datacenter", arguments.is_datacenter, "NAME is the data centre")
      ->excludes("--mode");
  return arguments;
}

void add_pauses(CLI::App& app) {
  using enum Availability::Status;
  add_availability(*app.add_subcommand("drain", "Pause a mode or a data centre: its tickets wait"))
      .status = paused;
  add_availability(*app.add_subcommand("close", "Close one: its tickets are withdrawn")).status =
      closed;
  add_availability(*app.add_subcommand("open", "Reopen one")).status = open;

  CLI::App& cap = *app.add_subcommand("cap", "Limit the matches that one makes in a tick");
  AvailabilityArguments& arguments = add_availability(cap);
  const auto set = [&arguments](const std::string& text) {
    arguments.cap = net::parse_number<std::uint32_t>(text);
    if (!arguments.cap && text != "none")
      throw CLI::ValidationError{"MATCHES", "it must be a whole number, or none"};
  };
  cap.add_option_function<std::string>("MATCHES", set, "A number, or none to lift the cap")
      ->required();
}

void add_rules_and_penalties(CLI::App& app) {
  CLI::App& rules = *app.add_subcommand("rules", "Show or replace a server's rules");
  RulesArguments& arguments = remote_arguments_in(rules, show_or_replace_rules);
  rules.add_option("--version", arguments.version, "Show these (default: those in force)")
      ->check(from_to(1, 1e19));
  rules.add_option("--replace", arguments.replacement, "Put the rules of this TOML file in force")
      ->excludes("--version");

  CLI::App& penalties = *app.add_subcommand("penalties", "Switch all penalties on or off");
  penalties
      .add_option("STATE", remote_arguments_in(penalties, set_penalties).is_enabled,
                  "Switching them off lifts every cooldown and ban")
      ->check(CLI::IsMember({"on", "off"}))
      ->required();
}

void add_bans(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("ban", "Keep a player out of the queue");
  BanArguments& arguments = remote_arguments_in(command, ban);
  add_player_id(command, arguments.player)->required();
  command.add_option("--seconds", arguments.seconds, "For so long")
      ->check(from_to(1, 1e9))
      ->required();

  CLI::App& unban = *app.add_subcommand("unban", "Lift a player's ban or cooldown");
  add_player_id(unban, remote_arguments_in(unban, ban).player)->required();

  CLI::App& erase = *app.add_subcommand("erase", "Erase all that a server knows of a player");
  add_player_id(erase, remote_arguments_in(erase, erase_player).player)->required();
}

void add_profile(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("profile", "Show or set a player's ratings");
  ProfileArguments& arguments = remote_arguments_in(command, show_or_set_profile);
  add_player_id(command, arguments.player)->required();
  command.add_flag("--json", arguments.as_json, "Print it as JSON");
  CLI::Option* const mode = command.add_option("--mode", arguments.mode, "Set values in this mode");
  command.add_option("--role", arguments.role, "For this role alone")->needs(mode);
  const auto add = [&](const char* flag, auto& value, const char* help, double least, double most) {
    command.add_option(flag, value, help)->check(from_to(least, most))->needs(mode);
  };
  add("--rating", arguments.rating, "Their rating", -limits::rating, limits::rating);
  add("--games", arguments.games, "The ranked games that they have played", 0, 1e15);
  add("--streak", arguments.streak, "Wins in a row, or if negative losses", -32'767, 32'767);
  add("--deviation", arguments.deviation, "How uncertain the rating is", 0, limits::rating);
}

void add_match(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("match", "Say who played in a past match, and why");
  MatchArguments& arguments = remote_arguments_in(command, show_matches);
  CLI::Option* const id =
      command.add_option("ID", arguments.id, "The match's id")->check(from_to(0, 1e19));
  CLI::Option* const player =
      command.add_option("--player", arguments.player, "Show this player's latest matches")
          ->check(is_given())
          ->excludes(id);
  add_count(command, "--last", arguments.last, 10'000, "So many of them (default: 3)")
      ->needs(player);
  command.add_flag("--json", arguments.as_json, "Print it as JSON");
}

}  // namespace

void add_administrators_commands(CLI::App& app) {
  add_match(app);
  add_pauses(app);
  add_rules_and_penalties(app);
  add_bans(app);
  add_profile(app);
}

}  // namespace muster::cli
