#include "commands/player_administration.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "client/player_text.hpp"
#include "files/input_error.hpp"
#include "server/config/names.hpp"
#include "server/schema/json_writer.hpp"

namespace muster::cli {
namespace {

wire::Standing& standing_to_set(const ProfileArguments& arguments, const Rules& rules,
                                wire::Profile& profile) {
  const std::string name = net::spelt_as_in(rules.modes, *arguments.mode, &ModeRules::name);
  const auto mode = std::ranges::find(rules.modes, name, &ModeRules::name);
  if (mode == rules.modes.end())
    throw std::runtime_error{"the server has no mode " + in_quotes(name)};
  const std::string role = net::spelt_as_in(mode->roles, arguments.role, &Role::name);
  if (!role.empty() && std::ranges::count(mode->roles, role, &Role::name) == 0)
    throw std::runtime_error{"that mode has no role " + in_quotes(role)};
  const std::string key = standing_key(name, role);
  const auto standing = std::ranges::find(profile.standings, key, &wire::Standing::mode);
  if (standing != profile.standings.end()) return *standing;
  return profile.standings.emplace_back(wire::Standing{key, mode->ratings.initial});
}

void print_profile(const std::string& player, const wire::Profile& profile,
                   const std::vector<std::string>& opponents) {
  if (profile.standings.empty()) {
    fmt::print("{} has no rating in any mode.\n", printable(player));
  } else {
    fmt::print("{:<24} {:>8} {:>7} {:>7} {:>10}\n", "Mode", "Rating", "Games", "Streak",
               "Deviation");
  }
  for (const wire::Standing& standing : profile.standings)
    fmt::print("{:<24} {:>8.1f} {:>7} {:>7} {:>10}\n", printable(standing.mode), standing.rating,
               standing.games, standing.streak,
               standing.deviation > 0 ? fmt::format("{:.1f}", standing.deviation) : "-");
  if (!opponents.empty())
    fmt::print("Recent opponents: {}\n", printable(fmt::to_string(fmt::join(opponents, ", "))));
}

}  // namespace

void ban(const BanArguments& arguments) {
  constexpr double most_ms = std::numeric_limits<std::uint32_t>::max();
  Client client = connect(arguments.remote);
  const PlayerId player =
      number_for(arguments.player, client, arguments.seconds > 0 ? Purpose::change : Purpose::ask);
  const wire::Location before = value_of(client.call(wire::Locate{player}));
  require_success(value_of(client.call(wire::SetCooldown{
      new_key(), player,
      static_cast<std::uint32_t>(std::min(std::ceil(arguments.seconds * 1000), most_ms)),
      static_cast<std::uint32_t>(arguments.seconds)})));
  const std::string name = printable(arguments.player);
  if (arguments.seconds == 0) {
    fmt::print("{} {}.\n", name, before.cooldown_ms > 0 ? "may queue again" : "was not banned");
    return;
  }
  fmt::print("{} cannot queue for {}.\n", name, net::span_in_words(arguments.seconds));
  if (before.place == Whereabouts::Place::queued) fmt::print("Their ticket is withdrawn.\n");
  if (before.match != MatchId{})
    fmt::print("They stay in match {} until it ends.\n", net::number_of(before.match));
}

void show_or_set_profile(const ProfileArguments& arguments) {
  if (arguments.mode &&
      !(arguments.rating || arguments.games || arguments.streak || arguments.deviation))
    throw InputError{"--mode needs something to set: --rating, --games, --streak or --deviation"};
  Client client = connect(arguments.remote);
  const PlayerId player =
      number_for(arguments.player, client, arguments.mode ? Purpose::change : Purpose::ask);
  wire::Profile profile = value_of(client.call(wire::GetProfile{player}));
  if (arguments.mode) {
    wire::Standing& standing = standing_to_set(arguments, rules_of(client), profile);
    standing.rating = arguments.rating.value_or(standing.rating);
    standing.games = arguments.games.value_or(standing.games);
    standing.streak = arguments.streak.value_or(standing.streak);
    standing.deviation = arguments.deviation.value_or(standing.deviation);
    require_success(value_of(client.call(wire::SetProfile{new_key(), player, profile})));
    profile = value_of(client.call(wire::GetProfile{player}));
  }

  wire::Identify question;
  for (const PlayerId opponent : profile.recent_opponents)
    question.numbers.push_back(net::number_of(opponent));
  const std::vector<std::string> opponents = value_of(client.call(question)).ids;
  if (!arguments.as_json) return print_profile(arguments.player, profile, opponents);
  const auto id_of = [&](PlayerId opponent) {
    const auto& numbers = profile.recent_opponents;
    return opponents.at(
        static_cast<std::size_t>(std::ranges::find(numbers, opponent) - numbers.begin()));
  };
  fmt::print("{}\n", net::schema::to_json(profile, id_of));
}

void erase_player(const EraseArguments& arguments) {
  Client client = connect(arguments.remote);
  require_success(value_of(client.call(wire::ErasePlayer{new_key(), arguments.player})));
  fmt::print("{} is erased. The server logs \"erased\" once the last trace has left its store.\n",
             printable(arguments.player));
}

}  // namespace muster::cli
