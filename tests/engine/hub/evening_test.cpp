#include <array>
#include <cstdlib>

#include <gtest/gtest.h>

#include "lobby/machine.hpp"
#include "parties/registry.hpp"
#include "support/game_servers.hpp"
#include "support/studio.hpp"

namespace muster::test {
namespace {

constexpr std::uint64_t population = 20;
constexpr std::uint64_t seeds = MUSTER_TEST_SEEDS / 4;

Rules evening_rules() {
  const auto mode_of = [](const char* name, int size, int count, LobbyRules lobby) {
    lobby.ready_check_time = lobby.replace_time = 4s;
    lobby.join_time = lobby.rejoin_time = 8s;
    lobby.max_game_time = 60s;
    return ModeRules{.name = name,
                     .team_size = size,
                     .team_count = count,
                     .max_wait = 20s,
                     .recent_opponent_time = 3s,
                     .lobby = lobby,
                     .ratings = {.newcomer_games = 0}};
  };
  Rules rules{
      .modes =
          {mode_of("1v1", 1, 2, {.build = "a"}),
           mode_of(
               "2v2", 2, 2,
               {.missing = Missing::replace, .build = "a", .bot_takeover = true, .backfill = true}),
           mode_of("royale", 2, 3, {.missing = Missing::drop, .build = "b", .backfill = true}),
           mode_of("quick", 2, 2, {.ready_check = false, .build = "b"}),
           mode_of("open", 2, 2, {.build = "b", .drop_in = true})},
      .penalties = {.cooldown = 4s,
                    .cooldown_growth = 1.5,
                    .max_cooldown = 12s,
                    .forgive_time = 20s},
      .instances = {.spawn_time = 8s, .answer_time = 4s, .heartbeat_time = 5s},
      .warm_pool = {.enabled = true, .cooldown = 5s, .keep = {{"1v1"}, {"2v2"}}},
      .parties = {.max_size = 3, .invitation_time = 5s, .idle_time = 90s}};
  rules.modes[2].ratings.method = RatingMethod::royale;
  rules.modes[3].bot_fill_after = 5s;
  rules.modes[4].min_players = 1;
  rules.modes[4].short_handed_after = 2s;
  return rules;
}

/// Parties, the queue, the lobby and ratings together, with all that can go wrong.
class Evening : public HubListener, public TokenSigner {
 public:
  explicit Evening(std::uint64_t seed) : random_{seed} {
    for (const ModeRules& mode : rules_.modes) servers_.builds[mode.name] = mode.lobby.build;
    lobby::Machine::of(hub_.lobby()).set_journal([this](const lobby::Change& change) {
      lobby::Machine::of(standby_.hub.lobby()).restore(change);
    });
    parties::Registry::of(hub_.parties()).set_journal([this](const parties::Change& change) {
      parties::Registry::of(standby_.hub.parties()).restore(change);
    });
  }

  /// Returns all that happened, as text.
  std::string run() {
    for (int steps = 0; steps < 160 && !::testing::Test::HasFailure(); ++steps) step(500ms);
    check_snapshot();
    servers_.is_faulty = false;
    for (int steps = 0; steps < 150 && !::testing::Test::HasFailure(); ++steps) step(1s);
    check_settled();
    return story_;
  }

  static inline std::map<std::string, std::size_t> tally;

 private:
  bool one_in(unsigned chances) { return random_() % chances == 0; }
  PlayerId anyone() { return player(random_() % population); }

  void step(Duration length) {
    now_ += length;
    servers_.can_spawn = !has_outage_ || now_ < Time{30s} || now_ > Time{50s};
    servers_.step(now_, hub_.lobby());
    for (std::uint64_t number = 0; number < population; ++number) act(player(number));
    hub_.tick(now_);
    hub_.admit(now_);
    check();
  }

  void act(PlayerId who) {
    const Whereabouts where = hub_.locate(now_, who);
    if (where.must_answer && one_in(servers_.is_faulty ? 3 : 1))
      std::ignore = hub_.lobby().accept(now_, who, *where.match);
    if (where.place == Whereabouts::Place::assigned && one_in(2))
      servers_.connect(where.assignment->instance, who, true);
    if (!servers_.is_faulty) return;
    if (where.match && one_in(60)) std::ignore = hub_.lobby().decline(now_, who, *where.match);
    if (one_in(120)) std::ignore = hub_.lobby().leave(now_, who);
    if (one_in(120)) std::ignore = hub_.matchmaker().cancel(who);
    if (one_in(300)) hub_.lobby().set_cooldown(now_, who, 3s);
    if (where.assignment && one_in(40)) servers_.connect(where.assignment->instance, who, false);
    if (where.assignment && one_in(80)) servers_.eliminate(where.assignment->instance, who);
    if (one_in(3)) socialise(who);
  }

  // Much of this is refused, which must do no harm.
  void socialise(PlayerId who) {
    Parties& parties = hub_.parties();
    const Wish wish{.mode = static_cast<ModeId>(random_() % 5), .ranked = !one_in(10)};
    const PlayerId other = anyone();
    const Party* const theirs = parties.party_of(other);
    const PartyId party = theirs == nullptr ? PartyId{} : theirs->id;
    if (parties.party_of(who) == nullptr) {
      if (one_in(2)) std::ignore = hub_.enqueue(now_, std::array{Entrant{who}}, wish);
      if (one_in(20)) std::ignore = parties.create(now_, {who}, wish);
      std::ignore =
          one_in(6) ? parties.join(now_, party, {who}) : parties.accept(now_, party, {who});
      return;
    }
    std::ignore = parties.set_ready(now_, who, !one_in(30));
    std::ignore = one_in(2) ? parties.rematch(now_, who) : parties.start_matching(now_, who);
    if (one_in(3)) std::ignore = parties.invite(now_, who, other);
    if (one_in(3))
      std::ignore =
          one_in(2) ? parties.kick(now_, who, other) : parties.transfer_lead(now_, who, other);
    if (one_in(10)) std::ignore = parties.set_wish(now_, who, wish);
    if (one_in(20)) std::ignore = parties.leave(now_, who);
  }

  void check() {
    for (std::uint64_t number = 0; number < population; ++number) check_player(player(number));
    const LobbyCounts counts = hub_.lobby().counts();
    ASSERT_EQ(counts.players, seats_.size());
    ASSERT_EQ(counts.matches, matches_.size()) << "a match is leaked";
    ASSERT_LE(servers_.unreclaimed(), counts.instances) << "an instance is leaked";
    ASSERT_EQ(hub_.matchmaker().counts().tickets, waiting_);
    ASSERT_EQ(standby_.hub.lobby().counts(), counts);
    ASSERT_EQ(standby_.hub.lobby().next_due(), hub_.lobby().next_due());
    ASSERT_EQ(standby_.hub.parties().next_due(), hub_.parties().next_due());
  }

  void check_player(PlayerId who) {
    const Whereabouts where = hub_.locate(now_, who);
    ASSERT_FALSE(where.ticket && where.match) << "a player is in two places";
    ASSERT_FALSE(where.ticket && where.cooldown_left > 0s) << "a player waits on cooldown";
    ASSERT_EQ(where.match, seats_.contains(who) ? std::optional{seats_.at(who)} : std::nullopt);
    ASSERT_EQ(standby_.hub.lobby().locate(now_, who).match, where.match);
    const Party* const party = hub_.parties().party_of(who);
    ASSERT_EQ(standby_.hub.parties().party_of(who) == nullptr, party == nullptr);
    if (where.ticket) {
      const PartyId owner = hub_.matchmaker().find_ticket(who)->party();
      ASSERT_TRUE(owner == PartyId{} || (party != nullptr && party->ticket == where.ticket))
          << "a ticket outlives its party";
    }
    if (party == nullptr) return;
    ASSERT_TRUE(party->stage != Party::Stage::queued || party->ticket == where.ticket);
    ASSERT_TRUE(!parties::member_of(*party, who)->is_in_match || where.match);
  }

  void check_snapshot() {
    Studio copy{rules_};
    lobby::Machine::of(hub_.lobby()).snapshot([&](const lobby::Change& change) {
      lobby::Machine::of(copy.hub.lobby()).restore(change);
    });
    parties::Registry::of(hub_.parties()).snapshot([&](const parties::Change& change) {
      parties::Registry::of(copy.hub.parties()).restore(change);
    });
    EXPECT_EQ(copy.hub.lobby().counts(), hub_.lobby().counts());
    EXPECT_EQ(copy.hub.parties().size(), hub_.parties().size());
  }

  void check_settled() {
    const LobbyCounts counts = hub_.lobby().counts();
    EXPECT_EQ(
        counts.matches + counts.players + counts.cooldowns + waiting_ + servers_.with_a_match(), 0);
    // A probe that ended a pause stays as a spare.
    EXPECT_GE(servers_.unreclaimed(), rules_.warm_pool.keep.size());
    EXPECT_LE(servers_.unreclaimed(), rules_.warm_pool.keep.size() + rules_.modes.size());
    EXPECT_TRUE(hub_.lobby().outages().empty());
    EXPECT_EQ(servers_.running(), counts.idle_instances);
    EXPECT_EQ(counts.instances, counts.idle_instances);
    EXPECT_LE(created_rating_, 1e-6);
    hub_.tick(now_ + rules_.parties.idle_time);
    EXPECT_EQ(hub_.parties().size(), 0);
    tally["warm claims"] += counts.warm_claims;
  }

  void tell(const std::string& what, std::uint64_t number = 0) {
    ++tally[what];
    story_ += what + std::to_string(number) + '@' + std::to_string(now_.time_since_epoch().count());
  }

  void seat(const Match& match) {
    waiting_ -= match.tickets.size();
    for (const Ticket& ticket : match.tickets) {
      for (const PlayerId who : ticket.players())
        EXPECT_TRUE(seats_.emplace(who, match.id).second) << "a player is in two matches";
    }
  }

  std::string sign(const TokenClaims& /*claims*/) override { return "token"; }
  void on_accepted(const Accepted& /*event*/) override { ++waiting_; }
  void on_match_failed(const MatchFailed& /*event*/) override { --waiting_; }
  void on_instance_command(const InstanceCommand& command) override { servers_.send(command); }
  void on_bot_replaced(const BotReplaced& /*event*/) override { tell("bots"); }
  void on_player_penalised(const PlayerPenalised& event) override {
    tell("offence " + std::to_string(static_cast<int>(event.offence)));
  }

  void on_outage_changed(const OutageChanged& /*event*/) override { tell("outages"); }

  void on_match_found(const Match& match) override {
    seat(match);
    matches_.insert(match.id);
  }

  void on_backfill_found(const BackfillFound& event) override {
    seat(event.match);
    tell("backfills");
  }

  // Some players act from inside an event.
  void on_player_released(const PlayerReleased& event) override {
    EXPECT_EQ(seats_.erase(event.player), 1);
    if (servers_.is_faulty && one_in(6)) socialise(event.player);
  }

  void on_ready_check_started(const ReadyCheckStarted& event) override {
    if (servers_.is_faulty && one_in(10)) std::ignore = hub_.lobby().leave(now_, anyone());
    tell("ready checks", static_cast<std::uint64_t>(event.players.front()));
  }

  void on_assignment(const Assignment& event) override {
    EXPECT_TRUE(servers_.has_registered(event.instance, event.player))
        << "a player is assigned before they are registered";
    tell("assignments", static_cast<std::uint64_t>(event.instance));
  }

  void on_match_aborted(const MatchAborted& event) override {
    EXPECT_EQ(matches_.erase(event.match), 1);
    tell("abort " + std::to_string(static_cast<int>(event.cause)));
  }

  void on_game_ended(const GameEnded& event) override {
    EXPECT_EQ(matches_.erase(event.record.match), 1) << "a game ends twice";
    tell("end " + std::to_string(static_cast<int>(event.reason)));
  }

  void on_ratings_changed(const RatingsChanged& event) override {
    for (const RatingUpdate& update : event.updates)
      created_rating_ += update.after - update.before;
    tell("rated games");
  }

  const Rules rules_ = evening_rules();
  std::mt19937_64 random_;
  const bool has_outage_ = one_in(2);
  GameServers servers_{random_};
  MemoryProfiles profiles_;
  Studio standby_{rules_};
  Hub hub_{rules_, {servers_, *this, profiles_, *this}, small_options()};
  Time now_;
  std::string story_;

  // As the events have it.
  std::map<PlayerId, MatchId> seats_;
  std::set<MatchId> matches_;
  std::size_t waiting_ = 0;
  double created_rating_ = 0;
};

class Evenings : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(Evenings, KeepTheirInvariantsAndSettle) {
  for (std::uint64_t seed = GetParam(); seed < GetParam() + seeds; ++seed) {
    Evening{seed}.run();
    ASSERT_FALSE(HasFailure()) << "Replay it: MUSTER_SEED=" << seed
                               << " muster-lobby-tests --gtest_filter='*Replays*'";
  }
  // Or the invariants would hold for lack of anything happening.
  for (const char* kind :
       {"outages", "warm claims", "backfills", "bots", "rated games", "abort 6103", "abort 6104",
        "end 0", "end 5", "offence 0", "offence 1", "offence 2", "offence 3", "offence 4"}) {
    EXPECT_GT(Evening::tally[kind], seeds / 10) << kind;
  }
}

INSTANTIATE_TEST_SUITE_P(AThousandSeeds, Evenings, ::testing::Values(0, 250, 500, 750));

TEST(Evening, ASeedReplaysExactly) {
  const char* const chosen =
      std::getenv("MUSTER_SEED");  // NOLINT(concurrency-mt-unsafe): one thread.
  const std::uint64_t seed = chosen == nullptr ? 1 : std::stoull(chosen);
  const std::string story = Evening{seed}.run();
  EXPECT_TRUE(story == Evening{seed}.run());
  EXPECT_FALSE(story == Evening{seed + 1}.run());
}

}  // namespace

}  // namespace muster::test
