#include "files/rules_file.hpp"

#include <algorithm>
#include <filesystem>

#include <dlfcn.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/text_file.hpp"
#include "muster/plugins.hpp"
#include "muster/rules_toml.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_rules_mebibytes = 1;
constexpr std::size_t most_teams_to_compare = 4;

void add_plugins_of(const std::string& path, Rules& rules) {
  // An absolute path, so that the system's library folders are not searched.
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread loads libraries.
  if (library == nullptr) throw InputError{fmt::format("cannot load a plug-in: {}", dlerror())};
  auto* const add =
      reinterpret_cast<decltype(&muster_add_plugins)>(dlsym(library, "muster_add_plugins"));
  if (add == nullptr)
    throw InputError{fmt::format("{}: it does not define muster_add_plugins", path)};
  add(rules);
  if (const auto error = validate(rules))
    throw InputError{fmt::format("{}: {}", path, error->message)};
}

bool relaxes(const Relaxation& relaxation) {
  return relaxation.per_second > 0 || !relaxation.steps.empty();
}

bool has_least_team_size(const ModeRules& mode) {
  return mode.min_team_size || std::ranges::any_of(mode.factions, [](const Faction& faction) {
           return faction.min_team_size.has_value();
         });
}

std::vector<Relaxation> relaxations_of(const ModeRules& mode) {
  std::vector all{mode.window_relaxation, mode.ping_relaxation, mode.min_players_relaxation};
  std::vector limits{mode.min_team_size, mode.max_team_size_difference, mode.max_team_gap,
                     mode.base_ping_over_best};
  for (const DimensionRule& rule : mode.dimensions) all.push_back(rule.relaxation);
  for (const Faction& faction : mode.factions) limits.push_back(faction.min_team_size);
  for (const Bound& bound : mode.bounds)
    limits.insert(limits.end(), {bound.at_least, bound.at_most});
  for (const std::optional<Limit>& limit : limits)
    all.push_back(limit.value_or(Limit{}).relaxation);
  return all;
}

/// In words, the most uneven start that `min_players` allows by itself, if that is 2 players apart.
std::string lopsided_start(const ModeRules& mode) {
  std::vector<int> sizes;
  if (mode.factions.empty())
    sizes.assign(static_cast<std::size_t>(mode.team_count), mode.team_size);
  for (const Faction& faction : mode.factions)
    sizes.insert(sizes.end(), static_cast<std::size_t>(faction.team_count),
                 faction.team_size.value_or(mode.team_size));
  // Among many teams, a few small ones are usual, and unequal teams are meant to differ.
  if (!mode.min_players || has_least_team_size(mode) || mode.max_team_size_difference ||
      sizes.size() < 2 || sizes.size() > most_teams_to_compare ||
      std::ranges::min(sizes) != std::ranges::max(sizes))
    return {};
  const int size = sizes.front();
  int least = *mode.min_players;
  if (!mode.min_players_relaxation.steps.empty())
    least = static_cast<int>(std::max(mode.min_players_relaxation.steps.back().value, 0.0));
  if (mode.min_players_relaxation.per_second > 0) least = 0;
  const int smallest = std::max(least - size * static_cast<int>(sizes.size() - 1), 1);
  if (size - smallest < 2) return {};
  return fmt::format(
      "min_players allows {} against {}: set min_team_size or max_team_size_difference", size,
      smallest);
}

std::string_view doubt_about_patience(const ModeRules& mode) {
  if (!mode.target_wait) return {};
  if (mode.strategy != Strategy::patient)
    return R"(target_wait_seconds does nothing without strategy = "patient")";
  if (mode.target_wait > mode.max_wait) return "tickets time out before target_wait_seconds";
  const bool may_be_short = mode.min_players || has_least_team_size(mode);
  if ((mode.bot_fill_after && mode.bot_fill_after < mode.target_wait) ||
      (may_be_short && mode.short_handed_after < mode.target_wait))
    return "tickets take any match before target_wait_seconds, as bots or a short-handed start are "
           "due by then";
  if (mode.priority_after != ModeRules{}.priority_after)
    return R"(priority_after_seconds does nothing with strategy = "patient")";
  return {};
}

}  // namespace

RulesFile load_rules_file(const std::optional<std::string>& path,
                          std::span<const std::string> plugins) {
  RulesFile file{Rules::defaults()};
  if (path) {
    file.text = read_text_file(*path, most_rules_mebibytes).text;
    auto rules = parse_rules(file.text);
    if (!rules) throw InputError{*path, rules.error().line, rules.error().message};
    file.rules = std::move(rules).value();
  }
  add_plugins(plugins, file.rules);
  return file;
}

void add_plugins(std::span<const std::string> plugins, Rules& rules) {
  for (const std::string& plugin : plugins) add_plugins_of(plugin, rules);
}

std::vector<std::string> doubts_about(const Rules& rules) {
  std::vector<std::string> doubts;
  for (const ModeRules& mode : rules.modes) {
    const auto doubt = [&](bool holds, std::string_view text) {
      if (holds) doubts.push_back(fmt::format("mode {}: {}", in_quotes(mode.name), text));
    };
    doubt(mode.base_ping && rules.datacenters.empty(),
          "with base_ping but no datacenters, a server can make no match");
    doubt(mode.max_ping && !mode.base_ping, "max_ping does nothing without base_ping");
    doubt(mode.ping_over_best_growth_per_second > 0 &&
              (!mode.base_ping_over_best || relaxes(mode.base_ping_over_best->relaxation)),
          "ping_over_best_growth_per_second does nothing unless base_ping_over_best is a plain "
          "number");
    doubt(!doubt_about_patience(mode).empty(), doubt_about_patience(mode));
    doubt(mode.bot_fill_after > mode.max_wait, "tickets time out before bot_fill_seconds");
    const bool may_be_short = mode.min_players || has_least_team_size(mode);
    doubt(may_be_short && mode.short_handed_after > mode.max_wait,
          "tickets time out before short_handed_after_seconds");
    doubt(!lopsided_start(mode).empty(), lopsided_start(mode));
    doubt(!may_be_short && !mode.lobby.backfill && !mode.lobby.drop_in &&
              (mode.max_team_size_difference || mode.player_multiple > 1),
          "no match starts short-handed without min_players or min_team_size");
    doubt(mode.team_gap_growth_per_second > 0 &&
              (!mode.max_team_gap || relaxes(mode.max_team_gap->relaxation)),
          "team_gap_growth_per_second does nothing unless max_team_gap is a plain number");
    doubt(mode.ping_growth_per_second > 0 && relaxes(mode.ping_relaxation),
          "ping_growth_per_second does nothing, as base_ping says how it relaxes");
    doubt(mode.window_growth_per_second > 0 && relaxes(mode.window_relaxation) &&
              mode.window_growth_per_second != ModeRules{}.window_growth_per_second,
          "window_growth_per_second does nothing, as base_window says how it relaxes");
    doubt(mode.pack_teams && !may_be_short && !mode.bot_fill_after,
          "pack_teams does nothing without bots or a short-handed start");
    const auto has_step = [](const Relaxation& relaxation, const auto& is_such) {
      return std::ranges::any_of(relaxation.steps, is_such);
    };
    doubt(
        has_step(mode.window_relaxation,
                 [&](LimitStep step) { return mode.max_window && step.value > *mode.max_window; }),
        "base_window has a step beyond max_window");
    doubt(std::ranges::any_of(relaxations_of(mode),
                              [&](const Relaxation& each) {
                                return has_step(each, [&](LimitStep step) {
                                  return step.after > mode.max_wait;
                                });
                              }),
          "tickets time out before the last step of a limit");
    doubt(mode.min_team_size &&
              has_step(mode.min_team_size->relaxation,
                       [&](LimitStep step) { return step.after < mode.short_handed_after; }),
          "min_team_size has a step before short_handed_after_seconds, and no match starts short "
          "until then");
    doubt(mode.ratings.by_role && mode.roles.empty(), "ratings.by_role does nothing without roles");
  }
  return doubts;
}

}  // namespace muster::cli
