#include "muster/rules_toml.hpp"

#include <chrono>
#include <string>

#include <gmock/gmock.h>

namespace muster {
namespace {

using namespace std::chrono_literals;

TEST(RulesFile, SetsEveryKey) {
  const Rules rules = parse_rules(R"(
    tick_seconds = 0.1
    [modes.all]
    team_size = 3
    team_count = 4
    band_width = 2.5
    base_window = 50
    window_growth_per_second = 5
    max_window = 400
    window_rule = "oldest"
    allow_window_override = true
    max_wait_seconds = 90
    priority_after_seconds = 2.5
    party_rating = "weighted"
    casual_party_rating = "max"
    party_max_weight = 0.75
    party_max_spread = 600
    full_party_only_vs_full_party = true
    same = ["region", "map"]
  )")
                          .value();
  EXPECT_EQ(rules.tick_interval, 100ms);
  const ModeRules& mode = rules.modes.at(0);
  EXPECT_EQ(mode.name, "all");
  EXPECT_EQ(mode.team_size, 3);
  EXPECT_EQ(mode.team_count, 4);
  EXPECT_EQ(mode.band_width, 2.5);
  EXPECT_EQ(mode.base_window, 50);
  EXPECT_EQ(mode.window_growth_per_second, 5);
  EXPECT_EQ(mode.max_window, 400);
  EXPECT_EQ(mode.window_rule, WindowRule::oldest);
  EXPECT_TRUE(mode.allow_window_override);
  EXPECT_EQ(mode.max_wait, 90s);
  EXPECT_EQ(mode.priority_after, 2500ms);
  EXPECT_EQ(mode.party_rating, PartyRating::weighted);
  EXPECT_EQ(mode.casual_party_rating, PartyRating::max);
  EXPECT_EQ(mode.party_max_weight, 0.75);
  EXPECT_EQ(mode.party_max_spread, 600);
  EXPECT_TRUE(mode.full_party_only_vs_full_party);
  EXPECT_THAT(mode.same, testing::ElementsAre("region", "map"));
}

TEST(RulesFile, KeepsModesInFileOrderAndStartsThemFromTheDefaults) {
  const Rules rules = parse_rules(R"(
    [modes.zeta]
    same = []
    [modes.alpha]
    [defaults]
    base_window = 7
    same = ["region"]
  )")
                          .value();
  ASSERT_EQ(rules.modes.size(), 2);
  EXPECT_EQ(rules.modes[0].name, "zeta");
  EXPECT_EQ(rules.modes[0].base_window, 7);
  EXPECT_THAT(rules.modes[0].same, testing::IsEmpty());
  EXPECT_THAT(rules.modes[1].same, testing::ElementsAre("region"));
}

void expect_error(const std::string& text, std::uint32_t line, const std::string& words) {
  const auto result = parse_rules(text);
  ASSERT_FALSE(result) << text;
  EXPECT_EQ(result.error().line, line) << text;
  EXPECT_THAT(result.error().message, testing::HasSubstr(words)) << text;
}

TEST(RulesFile, SetsAGamesOwnRules) {
  const Rules rules = parse_rules(R"(
    datacenters = ["west", "east"]
    [modes.all]
    team_size = 3
    roles = { tank = 1, damage = 2 }
    base_ping = 40
    ping_growth_per_second = 2
    max_ping = 90
    recent_opponent_seconds = 5
    streak_shift = 10
    max_streak_shift = 30
    factions = [{ name = "red", team_size = 3 }, { name = "blue", team_count = 2 }]
    shapes = ["3 v 3 v 3", { shape = "3v2+1 v 1 + 1 + 1", after_seconds = 9 }]
    balance_on = "players"
    team_mix = "class"
    allow_no_fill = true
    min_players = 6
    short_handed_after_seconds = 40
    bot_fill_seconds = 60
    bot_fill_require_human_each_side = false
    dimensions = [
      { equal = "input", relax_after_seconds = 30 },
      { shared_item = "maps" },
      { distance = "level", within = 5, growth_per_second = 0.5 },
      { solos_apart = true },
    ]
  )")
                          .value();
  using enum DimensionRule::Kind;
  const ModeRules expected{.name = "all",
                           .team_size = 3,
                           .dimensions = {{equal, "input", 0, 0, 30s},
                                          {shared_item, "maps"},
                                          {distance, "level", 5, 0.5},
                                          {solos_apart}},
                           .recent_opponent_time = 5s,
                           .roles = {{"tank", 1}, {"damage", 2}},
                           .base_ping = 40,
                           .ping_growth_per_second = 2,
                           .max_ping = 90,
                           .streak_shift = 10,
                           .max_streak_shift = 30,
                           .factions = {{"red", 3}, {"blue", {}, 2}},
                           .shapes = {{{{3}, {3}, {3}}}, {{{3}, {2, 1}, {1, 1, 1}}, 9s}},
                           .balance_on = BalanceOn::players,
                           .team_mix = "class",
                           .allow_no_fill = true,
                           .min_players = 6,
                           .short_handed_after = 40s,
                           .bot_fill_after = 60s,
                           .bot_fill_require_human_each_side = false};
  EXPECT_TRUE(rules.modes.at(0) == expected);
  EXPECT_THAT(rules.datacenters, testing::ElementsAre("west", "east"));
}

TEST(RulesFile, SetsTheLobbysRules) {
  const Rules rules = parse_rules(R"(
    penalties = { cooldown_seconds = 5, left_party = false }
    instances = { spawn_seconds = 9, max_instances = 7 }
    warm_pool = { enabled = true, keep = [{ mode = "m", size = 3 }] }
    parties = { max_size = 4 }
    defaults.lobby.build = "v2"
    [modes.m]
    lobby = { missing = "drop", ready_check_seconds = 20, backfill = true }
    ratings = { method = "royale", k = 20, performance = { kills = 0.5 } }
  )")
                          .value();
  EXPECT_TRUE(
      (rules.modes.at(0).lobby ==
       LobbyRules{
           .ready_check_time = 20s, .missing = Missing::drop, .build = "v2", .backfill = true}));
  EXPECT_TRUE(
      (rules.modes.at(0).ratings ==
       RatingRules{.method = RatingMethod::royale, .k = 20, .performance = {{"kills", 0.5}}}));
  EXPECT_EQ(rules.penalties.cooldown, 5s);
  EXPECT_FALSE(rules.penalties.left_party);
  EXPECT_EQ(rules.instances.max_instances, 7);
  EXPECT_EQ(rules.warm_pool.keep.at(0).size, 3);
  EXPECT_EQ(rules.parties.max_size, 4);
  expect_error("[modes.m]\n[modes.m.lobby]\njoin_seconds = 0", 3,
               "lobby.join_seconds must be over 0");
  expect_error("[modes.m]\n[warm_pool]\nenabled = true", 2, "by default names 1v1");
}

TEST(RulesFile, RefusesAGamesRulesThatCannotHold) {
  for (const auto& [setting, words] : std::initializer_list<std::pair<std::string, std::string>>{
           {"roles = { tank = 1 }", "add up to the team size of 2, not 1"},
           {"roles = { tank = 3, none = -1 }", "at least 1 seat"},
           {R"(roles = ["tank"])", "table of seats"},
           {"max_ping = -1", "at least base_ping"},
           {R"(shapes = ["2 v 1"])", "number 1 does not"},
           {R"(shapes = ["2 vs 2"])", "written like"},
           {R"(shapes = ["2 v"])", "written like"},
           {R"(factions = [{ name = "a" }, { name = "a" }])", "only once"},
           {R"(factions = [{ name = "a", team_count = 900 }])", "1024 seats"},
           {R"(factions = [{ size = 2 }])", R"(unknown key "size" for a faction)"},
           {R"(dimensions = [{ equal = "a", distance = "b" }])", "each have one of"},
           {R"(dimensions = [{ distance = "b" }])", "within"},
           {"min_players = 5", "from 1 to the 4 seats"},
           {"bot_fill_seconds = -1", "from 0"},
           {R"(balance_on = "teams")", R"("parties" or "players")"}}) {
    expect_error("[modes.m]\nteam_size = 2\n" + setting, 3, words);
  }
}

TEST(RulesFile, NamesTheLineAndKeyOfAnImpossibleValue) {
  for (const std::string setting : {"team_size = 0",
                                    "team_size = 2.5",
                                    "team_size = \"5\"",
                                    "team_size = 513",
                                    "team_size = 99999999999999",
                                    "team_count = -1",
                                    "band_width = 0",
                                    "base_window = -1",
                                    "base_window = nan",
                                    "base_window = inf",
                                    "base_window = true",
                                    "window_growth_per_second = -1",
                                    "max_window = 99",
                                    "window_rule = \"newest\"",
                                    "allow_window_override = 1",
                                    "max_wait_seconds = -1",
                                    "max_wait_seconds = 1e300",
                                    "priority_after_seconds = -0.5",
                                    "party_rating = \"min\"",
                                    "casual_party_rating = 3",
                                    "party_max_weight = 1.5",
                                    "party_max_spread = -1",
                                    "same = \"region\"",
                                    "same = [1]",
                                    "same = [\"\"]",
                                    R"(same = ["a", "a"])"}) {
    const std::string key = setting.substr(0, setting.find(' '));
    expect_error("[modes.a]\n[modes.b]\n" + setting, 3, key + " must");
    expect_error("\n[defaults]\n" + setting + "\n[modes.a]", 3, key + " must");
  }
}

TEST(RulesFile, NamesTheLineOfOtherMistakes) {
  expect_error("[modes.a]\nteam_sise = 5", 2, R"(unknown key "team_sise")");
  expect_error("\nteam_size = 5\n[modes.a]", 2, R"(unknown key "team_size")");
  expect_error("[modes.a]\n\"\\u001b[2J\" = 5", 2, R"("?[2J")");
  expect_error("\ntick_seconds = 0\n[modes.a]", 2, "tick_seconds must");
  expect_error("\n\nmodes = 3", 3, "must be a table");
  expect_error("[modes.a]\n[modes.\"\"]", 2, "name");
  expect_error("[modes.a]\n[modes.a]", 2, "redefine");
  expect_error("[modes.a]\nteam_size = = 1", 2, "parsing");
  expect_error("[modes.a]\nallow_no_fill = TRUE", 2, "in small letters");
  expect_error("[modes.a]\nbase_window = 1,5 # points", 2, "as 1500.5");
  expect_error("", 1, "[modes.NAME]");
  expect_error(std::string(2'000'000, ' '), 1, "1 MiB");
}

TEST(RulesFile, SuggestsWhatAnUnknownKeyMayHaveMeant) {
  for (const auto& [text, advice] : std::initializer_list<std::pair<std::string, std::string>>{
           {"[modes.a]\ntaem_size = 5", R"(did you mean "team_size"?)"},
           {"[modes.a]\nTeamSize = 5", R"(did you mean "team_size"?)"},
           {"[modes.a]\nmax_wait = 5", R"(did you mean "max_wait_seconds"?)"},
           {"[modes.a.lobby]\nready_chek = true", R"(did you mean "ready_check"?)"},
           {"\n[mode.a]", R"(did you mean "modes"?)"},
           {"\nbase_window = 5", "put it under [defaults] or [modes.NAME]"},
           {"[modes.a]\ntick_seconds = 5", "put it at the top"}})
    expect_error(text, 2, advice);
  EXPECT_EQ(parse_rules("[modes.a]\ncolour = 5").error().message,
            R"(unknown key "colour" for a mode)");
}

TEST(RulesFile, AmendmentsChangeOnlyWhatTheyName) {
  const Rules rules = parse_rules("[modes.b]\nbase_window = 5\nteam_size = 3\n[modes.a]").value();
  Rules wanted = rules;
  wanted.modes[0].base_window = 7;
  wanted.modes[1].base_window = 9;
  EXPECT_EQ(amend_rules(rules, "modes.a.base_window = 9\ndefaults.base_window = 7").value().modes,
            wanted.modes);
  EXPECT_FALSE(amend_rules(rules, "[modes.c]"));
  EXPECT_EQ(amend_rules(rules, "\ndefaults.max_window = 1").error().line, 2);
}

TEST(RulesFile, RefusesDeepNestingWithoutOverflowingTheStack) {
  for (const int depth : {9'999, 400'000}) {
    std::string dotted = "a";
    for (int part = 0; part < depth; ++part) dotted += ".a";
    EXPECT_FALSE(parse_rules("[modes.a]\n" + dotted + " = 1"));
    EXPECT_FALSE(parse_rules("[" + dotted + "]"));
  }
  EXPECT_FALSE(parse_rules("[modes.a]\nsame = " + std::string(500'000, '[')));
}

}  // namespace
}  // namespace muster
