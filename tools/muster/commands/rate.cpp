#include "commands/rate.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "files/input_error.hpp"
#include "files/output_file.hpp"
#include "files/rules_file.hpp"
#include "server/config/names.hpp"
#include "server/observe/recording/ticket_writer.hpp"
#include "simulation/rating_replay.hpp"

namespace muster::cli {
namespace {

/// By `RatingMethod`.
constexpr auto method_names =
    std::to_array<std::string_view>({"elo", "royale", "glicko2", "openskill"});
constexpr std::size_t profiles_in_flight = 512;

using Replays = std::map<RatingMethod, Replay>;

std::string_view name_of(RatingMethod method) {
  return method_names[static_cast<std::size_t>(method)];
}

RatingRules rules_for(const RateArguments& arguments) {
  RatingRules rules;
  if (arguments.config) {
    const std::vector<ModeRules> modes = load_rules_file(arguments.config, {}).rules.modes;
    const auto mode = std::ranges::find(
        modes,
        net::spelt_as_in(modes, arguments.mode.value_or(modes.front().name), &ModeRules::name),
        &ModeRules::name);
    if (mode == modes.end() || (!arguments.mode && modes.size() > 1))
      throw InputError{"--mode must name one of the modes in " + *arguments.config};
    rules = rating_rules_of(*mode);
  }
  if (!arguments.method) return rules;
  const auto* const name = std::ranges::find(method_names, *arguments.method);
  if (name == method_names.end())
    throw InputError{fmt::format("--method must be one of {}", fmt::join(method_names, ", "))};
  rules.method = static_cast<RatingMethod>(name - method_names.begin());
  return rules;
}

std::string as_json(const PastGames& past, const Replays& replays, RatingMethod chosen) {
  using Json = nlohmann::ordered_json;
  const auto scores_of = [](const Replay& each) {
    if (each.scored_games == 0) return Json{{"log_loss", nullptr}, {"accuracy", nullptr}};
    return Json{{"log_loss", each.log_loss}, {"accuracy", each.accuracy}};
  };
  Json json{{"games", past.games.size()},
            {"scored_games", replays.at(chosen).scored_games},
            {"players", past.player_names.size()},
            {"method", name_of(chosen)}};
  json.update(scores_of(replays.at(chosen)));
  for (const auto& [method, each] : replays)
    json["methods"][std::string{name_of(method)}] = scores_of(each);
  return json.dump() + '\n';
}

std::string as_text(const PastGames& past, const Replays& replays) {
  const std::size_t scored = replays.begin()->second.scored_games;
  std::string text =
      fmt::format("{} games of {} players. {} have teams of one size that did not tie.\n",
                  past.games.size(), past.player_names.size(), scored);
  if (scored == 0) return text;
  text += fmt::format("  {:<12}{:>10}{:>10}\n", "method", "log loss", "accuracy");
  for (const auto& [method, each] : replays)
    text += fmt::format("  {:<12}{:>10.4f}{:>9.1f}%\n", name_of(method), each.log_loss,
                        100 * each.accuracy);
  return text + "A lower log loss is better. A coin has 0.6931.\n";
}

void write_standings(const std::string& path, const PastGames& past, const Replay& outcome) {
  OutputFile file{path, "the ratings"};
  file.write("player,rating,deviation,games\n");
  for (std::size_t player = 0; const Standing& standing : outcome.standings) {
    const std::string name = net::guarded_against_formulas(past.player_names[player++]);
    file.write(fmt::format("\"{}\",{:.7g},{:.7g},{}\n", absl::StrReplaceAll(name, {{"\"", "\"\""}}),
                           standing.rating, standing.deviation, standing.games));
  }
  file.close();
}

// Each profile is read first, so that the player's other modes stay. Ratings for the mode's roles
// go, as they would hide the new one.
void load_standings(const Remote& remote, const std::string& given_mode, const PastGames& past,
                    const Replay& outcome) {
  Client client = connect(remote);
  const std::vector<wire::ModeCount> modes = value_of(client.call(wire::GetStatus{})).modes;
  const std::string mode = net::spelt_as_in(modes, given_mode, &wire::ModeCount::mode);
  if (std::ranges::count(modes, mode, &wire::ModeCount::mode) == 0)
    throw InputError{"the server has no mode " + in_quotes(mode)};

  for (std::size_t first = 0; first < outcome.standings.size(); first += profiles_in_flight) {
    const std::size_t end = std::min(first + profiles_in_flight, outcome.standings.size());
    const std::vector<PlayerId> ids =
        identify(client, std::span{past.player_names}.subspan(first, end - first));
    std::vector<Pending<wire::Profile>> reads;
    for (std::size_t player = first; player < end; ++player)
      reads.push_back(client.send(wire::GetProfile{ids[player - first]}));
    std::vector<Pending<wire::Outcome>> writes;
    for (std::size_t player = first; player < end; ++player) {
      wire::Profile profile = value_of(client.wait(reads[player - first]));
      const Standing& own = outcome.standings[player];
      std::erase_if(profile.standings, [&](const wire::Standing& old) {
        return old.mode == mode || old.mode.starts_with(mode + '|');
      });
      profile.standings.push_back(
          {mode, own.rating, own.games, own.streak, own.deviation, own.volatility});
      writes.push_back(
          client.send(wire::SetProfile{.player = ids[player - first], .profile = profile}));
    }
    for (const Pending<wire::Outcome> write : writes) require_success(value_of(client.wait(write)));
  }
}

}  // namespace

void rate_games(const RateArguments& arguments) {
  if (arguments.loads && (!arguments.mode || (!arguments.method && !arguments.config)))
    throw InputError{"--load needs --mode, and --method or --config"};
  if (arguments.mode && !arguments.loads && !arguments.config)
    throw InputError{"--mode needs --config or --load"};
  if (arguments.output)
    refuse_to_overwrite("--output", *arguments.output, table_output,
                        std::array{arguments.games, arguments.config.value_or("")});
  const RatingRules chosen = rules_for(arguments);
  const PastGames past = read_games_file(arguments.games, arguments.columns);
  for (const std::string& notice : past.notices)
    fmt::print(stderr, "muster: {}: {}\n", arguments.games, notice);

  Replays replays;
  for (std::size_t method = 0; method < method_names.size(); ++method) {
    RatingRules rules = chosen;
    rules.method = static_cast<RatingMethod>(method);
    if (!arguments.method || rules.method == chosen.method)
      replays[rules.method] = replay(past, rules);
  }
  std::string text =
      arguments.as_json ? as_json(past, replays, chosen.method) : as_text(past, replays);
  if (arguments.output) write_standings(*arguments.output, past, replays[chosen.method]);
  if (arguments.loads)
    load_standings(arguments.remote, *arguments.mode, past, replays[chosen.method]);
  if ((arguments.output || arguments.loads) && !arguments.as_json)
    text += fmt::format("{} the {} ratings of {} players.\n", arguments.loads ? "Loaded" : "Wrote",
                        name_of(chosen.method), past.player_names.size());
  print_result(text, arguments.output == "-");
}

}  // namespace muster::cli
