#include <array>
#include <deque>

#include <gmock/gmock.h>

#include "matching/engine.hpp"
#include "support/game.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A running match of solos, numbered from 1001.
class Running {
 public:
  Running(std::uint64_t id, const std::vector<std::vector<Player>>& teams,
          const std::vector<std::size_t>& open_seats) {
    for (const std::vector<Player>& team : teams) {
      std::vector<TicketRequest>& parties = parties_.emplace_back();
      for (Player player : team) {
        player.id = PlayerId{1001 + players_.size()};
        parties.push_back({.players = {&players_.emplace_back(player), 1}});
      }
      teams_.push_back({parties, open_seats[teams_.size()]});
    }
    offer = {.match = MatchId{id}, .teams = teams_};
  }

  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  Offer offer;

 private:
  std::deque<Player> players_;
  std::deque<std::vector<TicketRequest>> parties_;
  std::vector<OfferedTeam> teams_;
};

Running lacking_one(std::uint64_t id, double rating = 0) {
  const Player player{.rating = rating};
  return {id, {{player, player}, {player}}, {0, 1}};
}

TEST(Backfill, TakesWaitingPlayersAheadOfNewMatches) {
  Host host{mode(2, 2)};
  const auto waiting = solos(host, 4, {});
  ASSERT_EQ(host.matchmaker.offer(lacking_one(7).offer).value(), 1);
  host.tick(0s);
  EXPECT_THAT(host.games, IsEmpty());
  const Recorder::Game& filled = host.backfills.at(0);
  EXPECT_EQ(filled.id, MatchId{7});
  EXPECT_THAT(filled.tickets(), ElementsAre(waiting[0]));
  EXPECT_EQ(filled.team_of(waiting[0]), 1);
  EXPECT_EQ(filled.open_seats, 0);
  EXPECT_EQ(host.matchmaker.counts().tickets, 3);
}

// What is left of a rush moves into the store before the newcomer is delivered.
TEST(Backfill, NamesTheRightNewcomerInARush) {
  Host host{mode(2, 2), {.threads = 1}};
  const TicketId waiting = solos(host, 1, {}).front();
  host.tick(0s);
  ASSERT_TRUE(host.matchmaker.offer(lacking_one(7).offer));
  for (int count = 0; count < 20'001; ++count) host.solo(9000);
  host.tick(1s);
  EXPECT_THAT(host.backfills.at(0).tickets(), ElementsAre(waiting));
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

TEST(Backfill, TheLastSeatGoesToOneTicketAndATicketToTheOlderOffer) {
  Host host{mode(2, 2)};
  ASSERT_TRUE(host.matchmaker.offer(lacking_one(9).offer));
  host.tick(0s);
  ASSERT_TRUE(host.matchmaker.offer(lacking_one(8).offer));
  host.solo(0);
  host.tick(1s);
  ASSERT_EQ(host.backfills.size(), 1);
  EXPECT_EQ(host.backfills[0].id, MatchId{9});
  solos(host, 3, {});
  host.tick(2s);
  host.tick(3s);
  EXPECT_EQ(host.backfills.size(), 2);
  EXPECT_EQ(host.matchmaker.counts().tickets, 2);
}

TEST(Backfill, AnOfferThatMissedANewcomerIsRefused) {
  Host host{mode(2, 2)};
  Running match = lacking_one(1);
  match.offer.revision = host.matchmaker.offer(match.offer).value();
  solos(host, 2, {});
  host.tick(0s);
  host.tick(200s);
  EXPECT_EQ(host.matchmaker.offer(match.offer).error().code, Code::stale_offer);
  match.offer.revision = host.backfills.at(0).revision;
  EXPECT_TRUE(host.matchmaker.offer(match.offer));
  EXPECT_EQ(host.matchmaker.offer(match.offer).error().code, Code::stale_offer);
}

TEST(Backfill, OneOfferThatExpiresOrIsWithdrawnDisturbsNoOther) {
  Host host{mode(2, 2)};
  Running brief = lacking_one(1);
  brief.offer.lifetime = 5s;
  ASSERT_TRUE(host.matchmaker.offer(brief.offer));
  for (const std::uint64_t id : {2U, 3U}) ASSERT_TRUE(host.matchmaker.offer(lacking_one(id).offer));
  host.tick(0s);
  ASSERT_TRUE(host.matchmaker.offer({.match = MatchId{2}, .revision = 1}));
  solos(host, 3, {});
  host.tick(6s);
  ASSERT_EQ(host.ended_offers.size(), 1);
  EXPECT_EQ(host.ended_offers[0].match, MatchId{1});
  EXPECT_EQ(host.ended_offers[0].cause, Code::offer_expired);
  ASSERT_EQ(host.backfills.size(), 1);
  EXPECT_EQ(host.backfills[0].id, MatchId{3});
}

TEST(Backfill, KeepsToTheRules) {
  Host host{with_ping(with_roles())};
  const std::vector<Player> team{{.roles = only_damage},
                                 {.roles = only_damage},
                                 {.roles = only_support},
                                 {.roles = only_support}};
  Running match{1, {team, team}, {1, 1}};
  match.offer.datacenter = west;
  ASSERT_TRUE(host.matchmaker.offer(match.offer));
  const std::array damage_or_tank{damage, tank};
  host.join({{.roles = only_damage, .pings = near_west}});
  host.join({{.roles = only_tank, .pings = near_east}});
  host.join({{.rating = 101, .roles = only_tank, .pings = near_west}});
  host.join({{.roles = only_tank, .pings = near_west}}, {.blocked = std::array{PlayerId{1003}}});
  ASSERT_TRUE(host.matchmaker.enqueue(
      {.players = std::array{Player{.id = PlayerId{1001}, .pings = near_west}}}));
  const TicketId newcomer = host.join({{.roles = damage_or_tank, .pings = near_west}},
                                      {.recent = std::array{PlayerId{1001}}});
  host.tick(0s);
  const Recorder::Game& filled = host.backfills.at(0);
  EXPECT_THAT(filled.tickets(), ElementsAre(newcomer));
  EXPECT_EQ(filled.team_of(newcomer), 0);
  EXPECT_EQ(filled.role_of(newcomer), tank);
  EXPECT_EQ(filled.datacenter, west);
  EXPECT_EQ(filled.open_seats, 1);

  host.tick(1s);  // The windows have widened.
  EXPECT_EQ(host.backfills.at(1).teams[1].at(0).rating, 101);
}

TEST(Backfill, ReachesATicketBehindHundredsThatItCannotUse) {
  Host host{with_ping(mode(2, 2)), {.threads = 1}};
  host.matchmaker.set_availability(ModeId{0}, {Availability::Status::paused});
  solos(host, 300, {.pings = near_west}, {.recent = std::array{PlayerId{1001}}});
  solos(host, 600, {.pings = near_east});
  const TicketId fitting = host.join({{.pings = near_west}});
  host.tick(0s);
  Running match = lacking_one(1);
  match.offer.datacenter = west;
  ASSERT_TRUE(host.matchmaker.offer(match.offer));
  for (const Duration now : {1s, 2s, 3s}) host.tick(now);
  EXPECT_THAT(host.backfills.at(0).tickets(), ElementsAre(fitting));
}

TEST(Backfill, AnOfferThatSleepsWakesForAnArrivalAndEndsWithItsDatacenter) {
  Host host{with_ping(mode(2, 2))};
  Running match{1, {{{}}, {{}}}, {1, 1}};
  match.offer.datacenter = west;
  ASSERT_TRUE(host.matchmaker.offer(match.offer));
  host.join({{.rating = 5000, .pings = near_west}});
  for (const Duration now : {0s, 1s, 2s}) host.tick(now);
  host.join({{.pings = near_west}});
  host.tick(3s);
  match.offer.revision = host.backfills.at(0).revision;

  host.matchmaker.set_availability(west, {Availability::Status::closed});
  host.tick(4s);
  EXPECT_EQ(host.ended_offers.at(0).cause, Code::datacenter_closed);
  EXPECT_EQ(host.matchmaker.offer(match.offer).error().code, Code::datacenter_closed);
}

TEST(Backfill, BadOffersAreRefusedAndTheirNumberIsBounded) {
  Options options = small_options();
  options.max_offers = 1;
  Host host{mode(2, 2), options};
  for (const Running& bad :
       {Running{1, {{{}}}, {1}}, Running{1, {{{}}, {}}, {2, 0}}, Running{1, {{}, {}}, {1, 1}}}) {
    EXPECT_EQ(host.matchmaker.offer(bad.offer).error().code, Code::invalid_offer);
  }
  ASSERT_TRUE(host.matchmaker.offer(lacking_one(1).offer));
  EXPECT_EQ(host.matchmaker.offer(lacking_one(2).offer).error().code, Code::too_many_offers);
  for (const Duration now : {0s, 31s, 332s}) host.tick(now);
  EXPECT_EQ(host.matchmaker.next_due(), std::nullopt);
  EXPECT_TRUE(host.matchmaker.offer(lacking_one(2).offer));
}

TEST(Backfill, OffersEndWithTheirMode) {
  Host host{mode(2, 2)};
  ASSERT_TRUE(host.matchmaker.offer(lacking_one(1).offer));
  ASSERT_FALSE(host.matchmaker.replace_rules({.modes = {mode(2, 3)}}));
  host.tick(0s);
  EXPECT_EQ(host.ended_offers.at(0).cause, Code::rules_changed);
}

TEST(Backfill, OffersRulesAndAvailabilityAreRecovered) {
  using matching::Engine;
  Host original{mode(2, 2)};
  Host follower{mode(2, 2)};
  Host copy{mode(2, 2)};
  Engine::of(original.matchmaker).set_journal([&](const matching::Change& change) {
    Engine::of(follower.matchmaker).restore(change);
  });
  ModeRules wider = mode(2, 2);
  wider.base_window = 300;
  const Running match{1, {{{}}, {{}}}, {1, 1}};
  ASSERT_TRUE(original.matchmaker.offer(match.offer));
  original.solo(0, {.blocked = std::array{PlayerId{50}}});
  solos(original, 4, {.rating = 5000});
  original.matchmaker.set_availability(ModeId{0}, {Availability::Status::paused});
  original.tick(0s);
  ASSERT_FALSE(
      original.matchmaker.replace_rules({.modes = {{.name = "new"}, wider}, .version = 2}));
  original.tick(1s);
  Engine::of(original.matchmaker).set_journal({});
  Engine::of(original.matchmaker).snapshot([&](const matching::Change& change) {
    Engine::of(copy.matchmaker).restore(change);
  });

  for (Host* host : {&original, &follower, &copy}) {
    host->transcript.clear();
    host->next_player = 50;
    host->solo(0);
    const TicketId newcomer = host->solo(290);
    host->tick(2s);
    EXPECT_THAT(host->backfills.back().tickets(), ElementsAre(newcomer));
    EXPECT_EQ(host->backfills.back().revision, 3);
    EXPECT_EQ(host->matchmaker.find_mode("new"), ModeId{1});
    EXPECT_EQ(host->transcript, original.transcript);
  }
}

}  // namespace

}  // namespace muster::test
