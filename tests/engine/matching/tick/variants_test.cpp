#include <map>
#include <set>

#include <gmock/gmock.h>

#include "matching/engine.hpp"
#include "muster/attributes.hpp"
#include "support/game.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr ModeId duel{0};
constexpr ModeId pairs{1};

Rules duel_and_pairs() {
  Rules rules{
      .modes = {{.name = "duel", .window_growth_per_second = 0, .max_wait = 20s},
                {.name = "pairs", .team_size = 2, .window_growth_per_second = 0, .max_wait = 30s}}};
  rules.modes[1].roles = {{"tank", 1}, {"damage", 1}};
  return rules;
}

TicketId in_both(Host& host, ModeId first = duel, double rating = 1500) {
  const Attribute modes{attributes::modes, first == duel ? "duel|pairs" : "pairs|duel"};
  return host.solo(rating, {.mode = first, .attributes = {&modes, 1}});
}

class Updates : public Host {
 public:
  using Host::Host;
  void on_update_answered(const UpdateAnswered& event) override {
    refusals.push_back(event.refusal ? std::optional{event.refusal->code} : std::nullopt);
  }
  std::vector<std::optional<Code>> refusals;
};

TEST(SeveralModes, ATicketGetsItsFirstChoiceAndThoseLeftBehindPlayInTheSameTick) {
  for (const ModeId first : {duel, pairs}) {
    Host host{duel_and_pairs()};
    const TicketId both = in_both(host, first);
    solos(host, 2, {.rating = 1500}, {.mode = duel});
    solos(host, 4, {.rating = 1500}, {.mode = pairs});
    host.tick(0s);
    ASSERT_EQ(host.games.size(), 2);
    for (const Recorder::Game& game : host.games) {
      EXPECT_EQ(std::ranges::count(game.tickets(), both),
                game.tickets().size() == (first == duel ? 2 : 4) ? 1 : 0);
    }
    EXPECT_EQ(host.matchmaker.counts().tickets, 1);
  }
}

TEST(SeveralModes, ItIsOneTicketToCountExplainAndCancel) {
  Host host{duel_and_pairs()};
  const TicketId both = in_both(host);
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
  EXPECT_EQ(host.matchmaker.counts(pairs).tickets, 1);
  EXPECT_THAT(host.matchmaker.explain(PlayerId{1})->summary,
              testing::MatchesRegex("duel: nobody else.* \\| pairs: nobody else.*"));
  ASSERT_TRUE(host.matchmaker.cancel(both));
  solos(host, 3, {.rating = 1500}, {.mode = pairs});
  host.tick(1s);
  EXPECT_THAT(host.games, IsEmpty());
  EXPECT_EQ(host.failed.size(), 1);
}

TEST(SeveralModes, ItLeavesEachModeInItsTimeAndTimesOutWithTheLast) {
  Host host{duel_and_pairs()};
  in_both(host);
  for (const Duration now : {0s, 20s}) host.tick(now);
  host.solo(1500);
  host.tick(29s);
  EXPECT_THAT(host.games, IsEmpty());
  EXPECT_THAT(host.failed, IsEmpty());
  host.tick(30s);
  EXPECT_EQ(host.failed.size(), 1);
}

TEST(SeveralModes, ItIsRejectedUnlessItSuitsThemAll) {
  Host host{duel_and_pairs()};
  for (const char* const names : {"pairs|duel", "pairs|chess"}) {
    const Attribute modes{attributes::modes, names};
    EXPECT_TRUE(host.objection_to({{}, {}}, {.mode = pairs, .attributes = {&modes, 1}})) << names;
  }
}

TEST(RoleRatings, APlayerIsMatchedAndBalancedByTheRoleThatTheyGet) {
  Host host{duel_and_pairs()};
  const Attribute as_tank{"rating.tank", "2000"};
  const TicketId flexible = host.solo(1000, {.mode = pairs, .attributes = {&as_tank, 1}});
  solos(host, 1, {.rating = 1000, .roles = only_tank}, {.mode = pairs});
  solos(host, 2, {.rating = 1000, .roles = only_damage}, {.mode = pairs});
  host.tick(0s);
  EXPECT_THAT(host.games, IsEmpty());
  solos(host, 1, {.rating = 2000, .roles = only_tank}, {.mode = pairs});
  solos(host, 2, {.rating = 2000, .roles = only_damage}, {.mode = pairs});
  host.tick(1s);
  EXPECT_EQ(host.games.at(0).role_of(flexible), tank);
  EXPECT_THAT(host.games.at(0).ratings, ElementsAre(2000, 2000));
}

TEST(Update, KeepsTheTicketsIdAndItsPlace) {
  Updates host{with_ping()};
  const TicketId moved = host.join({{.pings = near_west}});
  host.tick(0s);
  host.join({{.pings = near_east}});
  host.join({{.pings = near_east}});
  const Player after{.id = PlayerId{1}, .pings = near_east};
  ASSERT_TRUE(host.matchmaker.update(moved, {.players = {&after, 1}}));
  host.tick(1s);
  EXPECT_EQ(host.games.at(0).tickets().front(), moved);
  ASSERT_TRUE(host.matchmaker.update(moved, {.players = {&after, 1}}));
  host.tick(2s);
  EXPECT_THAT(host.refusals, ElementsAre(std::nullopt, Code::not_queued));
}

TEST(Update, ThatIsRefusedLeavesTheTicketAsItWas) {
  Updates host{duel_and_pairs()};
  const TicketId ticket = host.solo(1500);
  const Attribute nonsense{attributes::min_rating, "high"};
  const std::array players{Player{PlayerId{1}, 1500}, Player{PlayerId{9}, 1500}};
  ASSERT_TRUE(host.matchmaker.update(
      ticket, {.players = {players.data(), 1}, .attributes = {&nonsense, 1}}));
  ASSERT_TRUE(host.matchmaker.update(ticket, {.players = {&players[1], 1}}));
  host.solo(1500);
  host.tick(0s);
  EXPECT_THAT(host.refusals, ElementsAre(Code::invalid_attribute, testing::Ne(std::nullopt)));
  EXPECT_EQ(host.games.at(0).tickets().front(), ticket);
}

/// Random tickets in several modes and with ratings for roles, and all that can befall them.
class VariantTrial {
 public:
  VariantTrial() {
    matching::Engine::of(host_.matchmaker).set_journal([this](const matching::Change& change) {
      matching::Engine::of(follower_.matchmaker).restore(change);
    });
  }

  void run() {
    for (int ticks = between(1, 12); ticks > 0; --ticks) {
      for (int count = between(0, 8); count > 0; --count) act();
      host_.tick(now_ += one_of<Duration>({1s, 7s}));
      check_endings();
      check_none_left();
      RC_ASSERT(host_.matchmaker.counts().tickets == waiting_.size());
      RC_ASSERT(follower_.matchmaker.counts().tickets == waiting_.size());
    }
    host_.tick(now_ += 30s);
    check_endings();
    RC_ASSERT(waiting_.empty());
    RC_ASSERT(host_.matchmaker.counts(pairs).tickets + host_.matchmaker.counts(duel).tickets == 0U);
  }

 private:
  struct Solo {
    PlayerId player{};
    Duration since{};
    std::string modes = one_of({"duel", "pairs", "duel|pairs", "pairs|duel"});
    std::array<int, 2> by_role{one_of({0, 300}), one_of({0, 300})};  // As damage is the plain one.
  };

  template <class Submit>
  static auto submit(const Solo& solo, const Submit& with_request) {
    const std::string as_tank = std::to_string(solo.by_role[0]);
    const std::array attributes{Attribute{attributes::modes, solo.modes},
                                Attribute{"rating.tank", as_tank}};
    const Player player{solo.player, static_cast<double>(solo.by_role[1])};
    return with_request(TicketRequest{solo.modes.starts_with("duel") ? duel : pairs,
                                      {&player, 1},
                                      attributes})
        .value();
  }

  void act() {
    Matchmaker& matchmaker = host_.matchmaker;
    const int action = waiting_.empty() ? 0 : between(0, 11);
    if (action < 8) {
      const Solo solo{PlayerId{host_.next_player++}, now_};
      waiting_[submit(solo, [&](const auto& request) { return matchmaker.enqueue(request); })] =
          solo;
      return host_.admit(now_);
    }
    auto& chosen =
        *std::next(waiting_.begin(), between<std::ptrdiff_t>(0, std::ssize(waiting_) - 1));
    if (action == 8) {
      RC_ASSERT(static_cast<bool>(matchmaker.cancel(chosen.second.player)));
    } else if (action == 9) {
      chosen.second.by_role = Solo{}.by_role;
      submit(chosen.second,
             [&](const auto& request) { return matchmaker.update(chosen.first, request); });
    } else if (action == 10) {
      cap_ = one_of<std::optional<std::size_t>>({std::nullopt, 0, 1});
      matchmaker.set_availability(duel, {.max_matches_per_tick = cap_});
    } else {
      Rules rules = duel_and_pairs();
      rules.modes[1].base_window = between(50, 200);
      RC_ASSERT(!matchmaker.replace_rules(rules));
    }
    host_.admit(now_);
    check_endings();
  }

  void check_endings() {
    RC_ASSERT(host_.rejected.empty());
    for (const Recorder::Game& game : std::exchange(host_.games, {})) {
      const bool is_duel = game.tickets().size() == 2;
      for (const TicketId id : game.tickets()) {
        RC_ASSERT(waiting_.contains(id));
        const Solo solo = waiting_.extract(id).mapped();
        RC_ASSERT(solo.modes.find(is_duel ? "duel" : "pairs") != std::string::npos);
        const std::size_t role = is_duel ? 1 : static_cast<std::size_t>(game.role_of(id));
        RC_ASSERT(solo.by_role.at(role) == game.ratings[0]);
      }
    }
    for (const Recorder::Failure& failure : std::exchange(host_.failed, {}))
      RC_ASSERT(waiting_.erase(failure.ticket) == 1U);
  }

  void check_none_left() const {
    for (const int rating : {0, 300}) {
      int duellists = 0;
      std::array<int, 3> able{};  // As tank, as damage, and as either.
      for (const auto& [id, solo] : waiting_) {
        const std::array fits{solo.by_role[0] == rating, solo.by_role[1] == rating};
        duellists += fits[1] && solo.modes != "pairs" && now_ - solo.since < 20s ? 1 : 0;
        if (solo.modes == "duel") continue;
        able[0] += fits[0] ? 1 : 0;
        able[1] += fits[1] ? 1 : 0;
        able[2] += fits[0] || fits[1] ? 1 : 0;
      }
      RC_ASSERT(duellists < 2 || cap_.has_value());
      RC_ASSERT(able[0] < 2 || able[1] < 2 || able[2] < 4);
    }
  }

  Host host_{duel_and_pairs()};
  Host follower_{duel_and_pairs()};
  Duration now_{};
  std::optional<std::size_t> cap_;
  std::map<TicketId, Solo> waiting_;
};

RC_GTEST_PROP(Variants, EachTicketEndsOnceAndNoMatchIsLeftInAnyMode, ()) {
  VariantTrial{}.run();
}

}  // namespace
}  // namespace muster::test
