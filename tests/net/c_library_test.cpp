// install_test.py runs the examples against the installed library.

#include <array>

#include <gmock/gmock.h>

#include "muster/client.hpp"
#include "muster/muster.h"
#include "server/background_server.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

template <class Struct>
Struct sized() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

class CLibrary : public testing::Test {
 public:
  CLibrary() {
    auto options = sized<muster_options>();
    options.threads = 1;
    options.rules = R"(
      datacenters = ["eu"]
      [modes.duel]
      [modes.duo]
      team_size = 2
      roles = { tank = 1, healer = 1 }
      base_ping = 50
      bot_fill_require_human_each_side = false
      bot_fill_seconds = 5)";
    EXPECT_EQ(muster_create(&options, &matchmaker), MUSTER_OK) << muster_last_error();
    ticket.mode = "duel";
    ticket.players = &player;
    ticket.player_count = 1;
  }
  ~CLibrary() override { muster_destroy(matchmaker); }

  muster_code enqueue(std::uint64_t id) {
    player.id = id;
    return muster_enqueue(matchmaker, &ticket, nullptr);
  }

  muster_matchmaker* matchmaker = nullptr;
  muster_player player = sized<muster_player>();
  muster_ticket ticket = sized<muster_ticket>();
  muster_event event = sized<muster_event>();
  muster_seat seat = sized<muster_seat>();
};

TEST_F(CLibrary, GivesRolesDataCentresAndBots) {
  const std::array roles{"healer"};
  const muster_ping ping{sizeof ping, "eu", 20};
  player.roles = roles.data();
  player.role_count = player.ping_count = 1;
  player.pings = &ping;
  ticket.mode = "duo";
  ASSERT_EQ(enqueue(7), MUSTER_OK);
  ASSERT_EQ(muster_tick(matchmaker, 0), MUSTER_OK);
  const char* why = nullptr;
  ASSERT_EQ(muster_explain(matchmaker, 7, &why), MUSTER_OK);
  EXPECT_THAT(why, HasSubstr("bots"));

  ASSERT_EQ(muster_tick(matchmaker, 5000), MUSTER_OK);
  ASSERT_EQ(muster_next_event(matchmaker, &event), MUSTER_OK);
  EXPECT_STREQ(event.datacenter, "eu");
  std::vector<std::string> seats;
  for (std::size_t at = 0; muster_event_seat(matchmaker, at, &seat) == MUSTER_OK; ++at)
    seats.push_back((seat.is_bot != 0 ? "bot" : std::to_string(seat.player)) + " " + seat.role);
  EXPECT_THAT(seats,
              testing::UnorderedElementsAre("7 healer", "bot tank", "bot tank", "bot healer"));
}

TEST_F(CLibrary, EndsEachTicketOnceAndLosesNoEvent) {
  ASSERT_EQ(enqueue(1), MUSTER_OK);
  ASSERT_EQ(enqueue(1), MUSTER_OK);
  ASSERT_EQ(muster_cancel_player(matchmaker, 1), MUSTER_OK);
  ASSERT_EQ(muster_tick(matchmaker, 0), MUSTER_OK);
  EXPECT_EQ(muster_tick(matchmaker, 1), 6013);
  std::vector<muster_code> codes;
  while (muster_next_event(matchmaker, &event) == MUSTER_OK) codes.push_back(event.code);
  EXPECT_THAT(codes, testing::ElementsAre(6003, 6016));
  EXPECT_EQ(muster_tick(matchmaker, 1), MUSTER_OK);
}

TEST_F(CLibrary, TakesTheStructsOfALaterHeader) {
  struct LaterPlayer {
    muster_player known;
    std::uint64_t added;
  };
  std::array<LaterPlayer, 2> party{};
  for (std::uint64_t id = 1; LaterPlayer & each : party) {
    each.known.struct_size = sizeof each;
    each.known.id = id++;
  }
  ticket.players = &party[0].known;
  ticket.player_count = party.size();
  ASSERT_EQ(muster_enqueue(matchmaker, &ticket, nullptr), MUSTER_OK);
  ASSERT_EQ(muster_tick(matchmaker, 0), MUSTER_OK);
  ASSERT_EQ(muster_next_event(matchmaker, &event), MUSTER_OK);
  struct {
    muster_seat known;
    std::uint64_t added;
  } later_seat{sized<muster_seat>(), 9};
  later_seat.known.struct_size = sizeof later_seat;
  ASSERT_EQ(muster_event_seat(matchmaker, 1, &later_seat.known), MUSTER_OK);
  EXPECT_EQ(later_seat.known.player, 2U);
  EXPECT_EQ(later_seat.added, 0U);

  party[1].added = 1;
  EXPECT_EQ(muster_enqueue(matchmaker, &ticket, nullptr), MUSTER_INVALID_ARGUMENT);
  EXPECT_THAT(muster_last_error(), HasSubstr("a later libmuster"));
}

TEST_F(CLibrary, TurnsEveryMistakeIntoACode) {
  EXPECT_EQ(muster_enqueue(nullptr, &ticket, nullptr), MUSTER_INVALID_ARGUMENT);
  EXPECT_EQ(muster_tick(matchmaker, INT64_MAX), MUSTER_INVALID_ARGUMENT);
  EXPECT_EQ(muster_replace_rules(matchmaker, "[modes.a]\nteam_size = 0"), 6309);
  EXPECT_THAT(muster_last_error(), HasSubstr("line 2"));
  ticket.mode = "other";
  EXPECT_EQ(enqueue(1), 6004);
  ticket.struct_size = 0;
  EXPECT_EQ(enqueue(1), MUSTER_INVALID_ARGUMENT);

  auto options = sized<muster_options>();
  options.threads = 100'000;
  muster_matchmaker* other = matchmaker;
  EXPECT_EQ(muster_create(&options, &other), MUSTER_INVALID_ARGUMENT);
  EXPECT_EQ(other, nullptr);
}

TEST(CGameServer, PlaysAMatchOfTextIds) {
  using namespace std::chrono_literals;
  const net::BackgroundServer server{
      {.tick_interval = 10ms, .modes = {{.name = "1v1", .lobby = {.ready_check = false}}}},
      {.controller = "127.0.0.1:0", .limits = {.drain_time = 1ms}}};
  auto options = sized<muster_game_server_options>();
  options.controller = server.controller_address().c_str();
  muster_game_server* created = nullptr;
  ASSERT_EQ(muster_game_server_create(&options, &created), MUSTER_OK);
  const std::unique_ptr<muster_game_server, decltype(&muster_game_server_destroy)> game{
      created, muster_game_server_destroy};
  ASSERT_EQ(muster_game_server_ready(created), MUSTER_OK);

  Client client = Client::connect({server.address()}).value();
  const std::vector numbers = client.call(wire::Identify{{"ann", "bo"}}).value().numbers;
  for (const std::uint64_t number : numbers)
    ASSERT_TRUE(client.call(wire::Enqueue{{{{}, {"1v1"}, {{PlayerId{number}}}}}}));
  const auto poll_until = [&](const auto& is_done) {
    for (int step = 0; step < 6000 && !is_done(); ++step) muster_game_server_poll(created, 10);
  };
  std::optional<wire::Assignment> assignment;
  poll_until([&] {
    return (assignment = client.call(wire::Locate{PlayerId{numbers[0]}}).value().assignment);
  });

  auto match = sized<muster_game>();
  ASSERT_EQ(muster_game_server_match(created, &match), MUSTER_OK);
  EXPECT_EQ(match.seat_count, 2U);
  auto seat = sized<muster_seat>();
  ASSERT_EQ(muster_game_server_admit(created, assignment.value().token.c_str(), &seat), MUSTER_OK);
  EXPECT_STREQ(seat.text_id, "ann");
  EXPECT_EQ(muster_game_server_admit(created, assignment.value().token.c_str(), &seat), 6403);

  auto result = sized<muster_result>();
  result.kind = MUSTER_WIN;
  result.winner = seat.team;
  ASSERT_EQ(muster_game_server_end_game(created, &result), MUSTER_OK);
  poll_until([&] { return muster_game_server_is_finished(created) != 0; });
  EXPECT_GT(client.call(wire::GetProfile{PlayerId{numbers[0]}}).value().standings.at(0).rating,
            1500);
}

}  // namespace
}  // namespace muster::test
