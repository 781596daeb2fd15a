#include "muster/client.hpp"

#include <optional>

#include <gtest/gtest.h>

#include "muster/game_server.hpp"
#include "server/background_server.hpp"

namespace muster::test {
namespace {

using namespace std::chrono_literals;

/// The C++ libraries against a real server.
class Libraries : public testing::Test {
 protected:
  static wire::Enqueue solo(std::uint64_t player) {
    return {{{new_key(), {"1v1"}, {{PlayerId{player}, 1500}}}}};
  }

  /// Polls the game server, and keeps the events, until `is_done()`.
  void await(const std::function<bool()>& is_done) {
    for (int step = 0; step < 60'000 && !is_done(); ++step) {
      if (game) game->poll();
      for (wire::Event& event : client.next_events(1ms).value().events) {
        client.ack(event.sequence);
        events.push_back(std::move(event));
      }
    }
    ASSERT_TRUE(is_done());
  }

  template <class Body>
  Body await_event(std::size_t earlier = 0) {
    std::vector<Body> found;
    await([&] {
      found.clear();
      for (const wire::Event& event : events) {
        if (const auto* body = std::get_if<Body>(&event.body)) found.push_back(*body);
      }
      return found.size() > earlier;
    });
    return found.at(earlier);
  }

  std::optional<net::BackgroundServer> server{
      std::in_place,
      Rules{.tick_interval = 10ms, .modes = {{.name = "1v1", .lobby = {.ready_check = false}}}},
      net::Settings{.controller = "127.0.0.1:0", .limits = {.drain_time = 10ms}}};
  Client client = Client::connect({server->address()}).value();
  std::optional<GameServer> game;
  std::vector<wire::Event> events;
};

TEST_F(Libraries, RepliesAreCollectedInAnyOrder) {
  const wire::Enqueue request = solo(1);
  const auto first = client.send(request);
  const auto retry = client.send(request);
  const auto other = client.send(solo(1));
  EXPECT_EQ(client.wait(other).value().outcomes.at(0).code, Code::already_queued);
  EXPECT_EQ(client.wait(retry).value().outcomes.at(0).id, 1);
  EXPECT_EQ(client.wait(first).value().outcomes.at(0).id, 1);
  EXPECT_THROW(std::ignore = client.wait(first), std::logic_error);
  EXPECT_EQ(client.call(wire::Subscribe{}).error().code, Code::invalid_request);
}

TEST_F(Libraries, AnUpdateChangesAWaitingTicket) {
  ASSERT_TRUE(client.call(wire::Subscribe{.name = "gateway"}));
  wire::Enqueue choosy = solo(1);
  choosy.tickets[0].wish.attributes = {{"min_rating", "2000"}};
  const std::uint64_t id = client.call(choosy).value().outcomes.at(0).id;
  ASSERT_TRUE(client.call(solo(2)));
  const wire::Update update{.player = PlayerId{1}, .ticket_attributes = {{"min_rating", ""}}};
  EXPECT_EQ(client.call(update).value().id, id);
  EXPECT_EQ(await_event<wire::Match>().teams.size(), 2);
}

TEST_F(Libraries, AClientSaysWhyItsConnectionEnded) {
  EXPECT_EQ(Client::connect({"no port"}).error().code, Code::invalid_request);
  server.reset();
  const Code code = client.call(wire::GetStatus{}).error().code;
  EXPECT_TRUE(code == Code::shutting_down || code == Code::disconnected);
}

TEST_F(Libraries, AResumingClientFindsAnotherServerAndSaysWhatItMayHaveMissed) {
  const net::BackgroundServer other{Rules::defaults(), {.limits = {.drain_time = 10ms}}};
  Client resuming =
      Client::connect({.address = server->address() + "," + other.address(), .resume_time = 60s})
          .value();
  Replica<wire::ModeCount> queues;
  ASSERT_TRUE(resuming.call(wire::Subscribe{"test"}) && resuming.watch_queues(queues));
  server.reset();

  EXPECT_TRUE(resuming.call(solo(1)).value().outcomes.at(0).is_success());
  EXPECT_TRUE(resuming.next_events(0s).value().follows_gap);
  const std::size_t modes = Rules::defaults().modes.size();
  for (int step = 0; step < 6000 && queues.size() != modes; ++step)
    ASSERT_TRUE(resuming.next_events(10ms));
  EXPECT_EQ(queues.size(), modes);
}

TEST_F(Libraries, AMatchIsWatchedAndListedFromItsAssignmentToItsResult) {
  game.emplace(GameServerOptions{.controller = server->controller_address()}).ready();
  Replica<wire::ModeCount> queues;
  ASSERT_TRUE(client.call(wire::Subscribe{"test"}) && client.watch_queues(queues));
  ASSERT_TRUE(client.call(solo(1)));
  await([&] { return queues.size() == 1 && queues.entries()[0].item.tickets == 1; });
  await([&] { return game->silence() < 50ms; });
  ASSERT_TRUE(client.call(solo(2)));

  const auto assignment = await_event<wire::Assignment>();
  const auto player = static_cast<std::uint64_t>(assignment.player);
  Replica<wire::Seat> seats;
  ASSERT_TRUE(client.watch(assignment.match, seats));
  EXPECT_EQ(game->admit(assignment.token).value().player, assignment.player);
  await([&] {
    return seats.size() == 2 && seats.find(player)->item.presence == HeldMatch::Presence::playing;
  });
  const wire::Page page = client.call(wire::List{wire::List::What::matches}).value();
  ASSERT_EQ(page.matches.size(), 1);
  EXPECT_EQ(page.matches[0].instance, game->id());

  game->end_game({GameResult::Kind::win, 1});
  EXPECT_EQ(await_event<wire::GameEnded>().result.winner, 1);
  await([&] { return game->is_finished() && seats.size() == 0; });
}

}  // namespace
}  // namespace muster::test
