#include <gmock/gmock.h>

#include "muster/plugins.hpp"
#include "muster/rules_toml.hpp"
#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Rules only_mode(const std::string& keys) {
  return parse_rules("[modes.game]\n" + keys).value();
}

TicketId with(Host& host, std::string_view name, std::string_view value, double rating = 0) {
  const Attribute attribute{name, value};
  return host.solo(rating, {.attributes = {&attribute, 1}});
}

const std::string one_medic = R"(
  team_size = 2
  bounds.one_medic = { count = "class", items = ["medic"], per_team = true, at_most = 1 })";

TEST(Bounds, ATeamGapDelaysAMatchAndTheExplanationSaysHowLong) {
  Host host{only_mode(
      "team_size = 2\nbase_window = 999\nmax_team_gap = 400\nteam_gap_growth_per_second = 10")};
  host.party({2000, 2000});
  host.party({1500, 1500});
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.explain(PlayerId{1})->summary,
            "matches in 10 s as the limit on team_gap relaxes");
  EXPECT_EQ(first_match(host), 10s);
}

TEST(Bounds, ACrowdOfMedicsIsToldWhyAndItsOldestPlaysAsSoonAsOthersCome) {
  Host host{only_mode(one_medic)};
  std::vector<TicketId> medics;
  for (; medics.size() < 500; host.admit(0s)) medics.push_back(with(host, "class", "medic"));
  for (const Duration now : {0s, 1s, 15s}) host.tick(now);
  EXPECT_EQ(host.matchmaker.explain(PlayerId{7})->rule, "one_medic");
  const TicketId scout = with(host, "class", "scout");
  host.tick(16s);
  EXPECT_THAT(host.games, IsEmpty());
  const TicketId sniper = with(host, "class", "sniper");
  host.tick(17s);
  EXPECT_THAT(host.games.at(0).tickets(), ElementsAre(medics[0], testing::_, scout, sniper));
  EXPECT_NE(host.games[0].team_of(scout), host.games[0].team_of(sniper));
}

TEST(Bounds, BackfillKeepsThemAndDoesNotWorsenOneThatIsBroken) {
  const Attribute medic{"class", "medic"};
  const std::array players{Player{PlayerId{101}}, Player{PlayerId{102}}, Player{PlayerId{103}}};
  for (const bool is_broken : {false, true}) {
    const std::span<const Attribute> other{&medic, is_broken ? 1U : 0U};
    const TicketRequest red{.players = {players.data(), 2}, .attributes = other};
    const TicketRequest blue{.players = {&players[2], 1}, .attributes = {&medic, 1}};
    const std::array teams{OfferedTeam{{&red, 1}, 0}, OfferedTeam{{&blue, 1}, 1}};
    Host host{only_mode(one_medic)};
    with(host, "class", "medic");
    const TicketId scout = with(host, "class", "scout");
    ASSERT_TRUE(host.matchmaker.offer({.match = MatchId{7}, .teams = teams}));
    host.tick(0s);
    EXPECT_THAT(host.backfills.at(0).tickets(), ElementsAre(scout));
  }
}

TEST(Bounds, AnExplanationSaysIfThePartyItselfOrSeveralBoundsAreAtFault) {
  Host host{only_mode(one_medic + R"(
    bounds.a_scout = { count = "class", items = ["scout"], at_least = 1 })")};
  const Attribute medic{"class", "medic"};
  host.party({0, 0}, {.attributes = {&medic, 1}});
  for (int count = 0; count < 4; ++count) with(host, "class", "medic");
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.explain(PlayerId{1})->summary,
            "its own players break one_medic, whoever joins them");
  EXPECT_EQ(host.matchmaker.explain(PlayerId{3})->rule, "bounds");
}

TEST(Bounds, ANegatedOneAboutTeamsIsJudgedOnlyOnceThereAreTeams) {
  Host host{only_mode(R"(factions = [{ name = "red" }, { name = "blue" }]
    bounds.strong = { mean = "rating", factions = ["red"], per_team = true, at_least = 50 }
    bounds.weak = { none_of = ["strong"] })")};
  with(host, "faction", "red");
  with(host, "faction", "blue");
  EXPECT_EQ(first_match(host), 0s);
}

TEST(Bounds, DoNotJudgeATeamOfBots) {
  Host host{only_mode(R"(bot_fill_seconds = 5
    bot_fill_require_human_each_side = false
    bounds.a_medic = { count = "class", items = ["medic"], per_team = true, at_least = 1 })")};
  with(host, "class", "medic");
  EXPECT_EQ(first_match(host), 5s);
}

TEST(Demands, APartyThatAcceptsNothingInCommonIsRejected) {
  Host host{only_mode("team_size = 2\ndimensions = [{ demand = \"language\" }]")};
  const std::array lists{Attribute{"accept_language", "en", 0},
                         Attribute{"accept_language", "de", 1}};
  EXPECT_EQ(host.objection_to({{}, {}}, {.attributes = lists}), Code::invalid_attribute);
}

TEST(Preferences, ChooseAmongCandidatesAndDelayNobody) {
  Host host{only_mode(R"(preferences.one_language = { distinct = "language" })")};
  const TicketId first = with(host, "language", "de");
  with(host, "language", "fr");
  const TicketId alike = with(host, "language", "de", 90);
  with(host, "language", "it");
  host.tick(0s);
  ASSERT_EQ(host.games.size(), 2);
  EXPECT_THAT(host.games[0].tickets(), ElementsAre(first, alike));
}

TEST(TeamSizes, ARoyalePacksItsHumansIntoFullTeams) {
  for (const std::string fill :
       {"min_players = 40", "bot_fill_seconds = 60\nbot_fill_require_human_each_side = false"}) {
    Host host{only_mode("team_size = 3\nteam_count = 20\npack_teams = true\n" + fill)};
    host.parties(std::vector<std::size_t>(10, 3));
    host.parties(std::vector<std::size_t>(18, 1));
    EXPECT_EQ(first_match(host), 60s);
    EXPECT_EQ(std::ranges::count(host.games.at(0).humans(), 3U), 16);
  }
}

TEST(TeamSizes, APartyOfFiveWaitsForEnoughOpponents) {
  Host host{only_mode("team_size = 5\nmin_players = 6\nmax_team_size_difference = 1")};
  host.parties({5, 1, 1, 1});
  for (const Duration now : {0s, 60s}) host.tick(now);
  EXPECT_THAT(host.games, IsEmpty());
  host.parties({1});
  host.tick(61s);
  EXPECT_THAT(host.games.at(0).humans(), UnorderedElementsAre(5, 4));
}

class OneOfEachParity : public TeamRule {
 public:
  [[nodiscard]] std::string_view name() const override { return "parity"; }
  [[nodiscard]] bool accept(std::span<const Candidate> team,
                            std::string_view /*faction*/) const override {
    std::uint64_t sum = 0;
    for (const Candidate& each : team) sum += static_cast<std::uint64_t>(each.ticket.player(0).id);
    return sum % 2 == 1;
  }
};

TEST(TeamRule, DecidesWhoIsATeamAndIsNamedWhenItKeepsAMatchBack) {
  ModeRules rules = mode(2, 2);
  rules.plugins.team_rules = {std::make_shared<OneOfEachParity>()};
  Host host{rules};
  std::vector<TicketId> odd;
  for (const std::uint64_t player : {1U, 3U, 5U, 2U}) {
    host.next_player = player;
    odd.push_back(host.solo(1500));
  }
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.explain(PlayerId{1})->rule, "parity");
  host.next_player = 4;
  const TicketId even = host.solo(1500);
  host.tick(1s);
  EXPECT_NE(host.games.at(0).team_of(even), host.games[0].team_of(odd.back()));
  EXPECT_THAT(host.games[0].humans(), Each(2));
}

TEST(BoundKeys, AMistakeIsNamed) {
  for (const auto& [keys, words] : std::vector<std::pair<std::string, std::string>>{
           {R"(bounds.b = { mean = "x" })", "at_least"},
           {R"(bounds.b = { mean = "x", sum = "x", at_most = 1 })", "one statistic"},
           {R"(bounds.b = { mean = "x", at_mots = 1 })", "at_mots"},
           {R"(bounds.b = { mean = "x", role = "cook", at_most = 1 })", "role"},
           {R"(bounds.b = { mean = "x", factions = ["red"], at_most = 1 })", "faction"},
           {R"(bounds.b = { mean = "x", at_most = 1, weight = 2 })", "weight"},
           {R"(bounds.b = { any_of = ["c"] })", "stand above"},
           {R"(bounds.b = { mean = "x", at_least = 5, at_most = 1 })", "over at_most"},
           {R"(bounds.b = false)", "to remove"},
           {R"(preferences.p = { mean = "x", at_most = 1 })", "under bounds"},
           {"base_window = { steps = [[1, 200]] }", "start"},
           {"base_window = { start = 100, steps = [[1, 50]] }", "never fall"},
           {"max_team_gap = nan", "max_team_gap"},
           {"min_team_size = 2", "min_team_size"},
           {"player_multiple = 0", "player_multiple"}}) {
    const auto rules = parse_rules("[modes.game]\n" + keys);
    ASSERT_FALSE(rules) << keys;
    EXPECT_THAT(rules.error().message, HasSubstr(words));
  }
}

}  // namespace
}  // namespace muster::test
