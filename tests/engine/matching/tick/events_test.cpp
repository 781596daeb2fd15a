#include <array>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A host whose test gets a look at some events while their views are alive.
class Watcher : public Host {
 public:
  using Host::Host;

  std::function<void(const Match&)> at_match = [](const Match&) {};
  std::function<void(const Ticket&)> at_ticket = [](const Ticket&) {};
  std::function<void(const Question&)> at_question = [](const Question&) {};

 private:
  void on_accepted(const Accepted& event) override {
    Host::on_accepted(event);
    at_ticket(event.ticket);
  }
  void on_match_failed(const MatchFailed& event) override {
    Host::on_match_failed(event);
    at_ticket(event.ticket);
  }
  void on_match_found(const Match& match) override {
    Host::on_match_found(match);
    at_match(match);
  }
  void on_question(const Question& question) override { at_question(question); }
};

TEST(Events, AMatchDescribesItself) {
  Watcher host{Rules{.modes = {Rules::defaults().modes[0], mode(2, 2)}, .version = 7}};
  const TicketRequest request{.mode = ModeId{1}, .ranked = false};
  host.party({1500, 1520}, request);
  host.solo(1490, request);
  host.solo(1495, request);
  host.at_match = [](const Match& match) {
    EXPECT_EQ(match.time, Time{2s});
    EXPECT_EQ(match.id, MatchId{1});
    EXPECT_EQ(match.mode, ModeId{1});
    EXPECT_FALSE(match.ranked);
    EXPECT_EQ(match.rules_version, 7);
    EXPECT_EQ(match.tickets.size(), 3);
    ASSERT_EQ(match.teams.size(), 2);
    EXPECT_EQ(match.teams[0].rating, 1510);
    EXPECT_EQ(match.teams[1].rating, 1492.5);
  };
  host.tick(2s);
  EXPECT_THAT(host.shapes(), ElementsAre("2 v 1+1"));
}

TEST(Events, TheLargestTicketComesBackWholeFromItsEnqueueToItsEnding) {
  std::vector<std::string> texts;
  texts.reserve(128);
  for (int index = 0; index < 128; ++index)
    texts.push_back(std::to_string(index + 100) + std::string(252, '\0'));
  const auto text = [&](std::size_t index, std::size_t bytes) {
    return std::string_view{texts[index]}.substr(0, bytes);
  };
  std::vector<Player> players;
  std::vector<Attribute> attributes;
  for (std::size_t index = 0; index < limits::party_size; ++index) {
    players.push_back({PlayerId{~index}, -0.125 * static_cast<double>(index), text(index, 128)});
    if (index < limits::attributes) attributes.push_back({text(index, 64), text(index + 1, 255)});
  }
  const std::string payload(limits::ticket_payload_bytes, '\xFF');

  Watcher host{mode(128, 2)};
  const TicketId id = host.matchmaker
                          .enqueue({.players = players,
                                    .attributes = attributes,
                                    .party = PartyId{9},
                                    .trace = TraceId{0},
                                    .payload = payload})
                          .value();
  int seen = 0;
  host.at_ticket = [&](const Ticket& ticket) {
    ++seen;
    EXPECT_EQ(ticket.id(), id);
    EXPECT_EQ(ticket.party(), PartyId{9});
    EXPECT_EQ(ticket.trace(), TraceId{0});
    EXPECT_EQ(ticket.payload(), payload);
    for (std::size_t index = 0; index < players.size(); ++index) {
      EXPECT_EQ(ticket.players()[index], players[index].id);
      EXPECT_EQ(ticket.player(index).rating, players[index].rating);
      EXPECT_EQ(ticket.player(index).payload, players[index].payload);
    }
    for (const auto& [name, value, owner] : attributes) EXPECT_EQ(ticket.attribute(name), value);
    EXPECT_EQ(ticket.attribute("absent"), "");
    EXPECT_THROW((void)ticket.player(128), std::out_of_range);
  };
  host.tick(0s);
  host.tick(180s);
  EXPECT_EQ(seen, 2);
}

TEST(Events, ATicketWithoutATraceIdUsesItsOwn) {
  Watcher host{mode(1, 2)};
  const TicketId id = host.solo(1500);
  TraceId trace{};
  host.at_ticket = [&](const Ticket& ticket) { trace = ticket.trace(); };
  host.admit(0s);
  EXPECT_EQ(trace, static_cast<TraceId>(id));
}

TEST(Events, ATicketTimesOutWith6001AtMaxWaitAndNoSooner) {
  Host host{mode(1, 2)};
  const TicketId ticket = host.solo(1500);
  host.tick(0s);
  host.tick(180s - 1ns);
  EXPECT_THAT(host.failed, IsEmpty());
  host.admit(180s);
  EXPECT_THAT(host.failed, IsEmpty());
  host.tick(180s);
  ASSERT_EQ(host.failed.size(), 1);
  EXPECT_EQ(host.failed[0].ticket, ticket);
  EXPECT_EQ(static_cast<int>(host.failed[0].code), 6001);
}

TEST(Events, ARequeuedTicketKeepsItsAgeAndGetsOneMoreTick) {
  Host host{mode(1, 2)};
  host.solo(1500, {.queued_at = Time{900s}});
  ASSERT_TRUE(host.matchmaker.requeue(
      {.players = std::array{Player{PlayerId{50}, 3000}}, .queued_at = Time{}}));
  host.tick(1000s);
  ASSERT_EQ(host.games.size(), 1);
  EXPECT_THAT(host.failed, IsEmpty());
}

TEST(Events, EveryCancelGetsOneDefiniteAnswer) {
  Host host{mode(2, 2)};
  const TicketId matched = host.parties({2, 2})[0];
  host.tick(0s);
  const TicketId duo = host.party({1500, 1500});

  const RequestId too_late = host.matchmaker.cancel(matched).value();
  const RequestId by_member = host.matchmaker.cancel(PlayerId{6}).value();
  const RequestId again = host.matchmaker.cancel(duo).value();
  const RequestId unknown = host.matchmaker.cancel(PlayerId{99}).value();
  host.tick(1s);

  std::vector<std::pair<RequestId, std::optional<TicketId>>> answers;
  answers.reserve(host.answers.size());
  for (const CancelAnswered& answer : host.answers)
    answers.emplace_back(answer.request, answer.cancelled);
  using testing::Pair;
  EXPECT_THAT(answers, ElementsAre(Pair(too_late, std::nullopt), Pair(by_member, duo),
                                   Pair(again, std::nullopt), Pair(unknown, std::nullopt)));
  ASSERT_EQ(host.failed.size(), 1);
  EXPECT_EQ(host.failed[0].code, Code::cancelled);
  EXPECT_EQ(host.matchmaker.counts(), QueueCounts{});
}

TEST(Events, ALateCancelSparesTheTicketThatTookItsPlaceInMemory) {
  Host host{mode(1, 2)};
  host.parties({1, 1, 1, 1}, 1500, {.ranked = false});
  for (const double rating : {0, 1000, 2000, 3000, 4000, 5000}) host.solo(rating);
  host.tick(0s);
  host.solo(6000);
  for (const TicketId ticket : host.games.at(1).tickets())
    ASSERT_TRUE(host.matchmaker.cancel(ticket));
  host.tick(0s);
  EXPECT_THAT(host.failed, IsEmpty());
  EXPECT_EQ(host.matchmaker.counts().tickets, 7);
}

TEST(Events, QueueChangedComesOncePerChangedMode) {
  Host host{Rules::defaults()};
  host.parties({2, 1}, 1500, {.mode = ModeId{3}});
  host.solo(1500);
  host.tick(0s);
  host.tick(1s);
  ASSERT_EQ(host.changes.size(), 2);
  EXPECT_EQ(host.changes[0].mode, host.matchmaker.find_mode("1v1"));
  EXPECT_EQ(host.changes[1].mode, host.matchmaker.find_mode("5v5"));
  EXPECT_EQ(host.changes[1].counts, (QueueCounts{.tickets = 2, .players = 3}));
  EXPECT_EQ(host.matchmaker.counts(), (QueueCounts{.tickets = 3, .players = 4}));
  EXPECT_EQ(host.matchmaker.counts(ModeId{99}), QueueCounts{});
  EXPECT_EQ(host.matchmaker.find_mode("9v9"), std::nullopt);
}

TEST(Events, AQuestionSeesWhatWasSubmittedBeforeItAndNothingLater) {
  Watcher host{mode(5, 2)};
  host.parties({3});
  ASSERT_TRUE(host.matchmaker.ask(42));
  host.parties({1});
  std::vector<std::pair<std::uint64_t, std::uint64_t>> answers;
  host.at_question = [&](const Question& question) {
    answers.emplace_back(question.tag, host.matchmaker.counts().players);
  };
  host.admit(0s);
  EXPECT_THAT(answers, ElementsAre(testing::Pair(42, 3)));
}

TEST(Listener, MayPutAMatchedPlayerBackInTheQueue) {
  Watcher host{mode(1, 2)};
  host.parties({1, 1});
  host.at_match = [&](const Match& match) {
    const Ticket ticket = match.tickets[0];
    EXPECT_FALSE(host.matchmaker.find_ticket(ticket.players()[0]));
    EXPECT_TRUE(host.matchmaker.requeue({.players = std::array{ticket.player(0)}}));
  };
  host.tick(0s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 0);
  host.tick(1s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

TEST(Listener, ThatThrowsLosesNoOtherEvent) {
  Watcher host{mode(1, 2)};
  host.parties({1, 1, 1, 1, 1});
  host.at_ticket = [](const Ticket&) { throw std::domain_error{"first"}; };
  host.at_match = [](const Match&) { throw std::range_error{"later"}; };
  EXPECT_THROW(host.tick(0s), std::domain_error);
  EXPECT_EQ(host.accepted.size(), 5);
  EXPECT_EQ(host.games.size(), 2);

  host.tick(1s);
  EXPECT_EQ(host.games.size(), 2);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

TEST(Listener, MustNotTick) {
  Watcher host{mode(1, 2)};
  host.parties({1, 1});
  host.at_match = [&](const Match&) { host.tick(1s); };
  EXPECT_THROW(host.tick(0s), std::logic_error);
  EXPECT_NO_THROW(host.tick(1s));
}

TEST(Time, NeverRunsBackwardsAndHasARange) {
  Host host{mode(1, 2)};
  host.tick(10s);
  host.parties({1, 1, 1});
  host.tick(5s);
  EXPECT_EQ(host.games.at(0).time, Time{10s});
  EXPECT_THROW(host.tick(max_time_offset + 1ns), std::out_of_range);
  host.tick(max_time_offset);
  EXPECT_EQ(host.failed.size(), 1);
}

TEST(MatchIds, StartWhereTheHostSays) {
  Host host{mode(1, 2), {.threads = 1, .first_match = MatchId{500}}};
  host.parties({1, 1});
  host.tick(0s);
  EXPECT_EQ(host.games.at(0).id, MatchId{500});
}

TEST(SavedTicket, RequeuesWithAllThatItHad) {
  Host host{mode(2, 2)};
  const std::array roles{RoleId{3}, RoleId{1}};
  const std::array pings{Ping{DatacenterId{2}, 30ms}};
  const std::array recent{PlayerId{70}};
  const std::array blocked{PlayerId{80}, PlayerId{90}};
  host.join(
      {{.rating = 1, .payload = "a"}, {.rating = 2, .roles = roles, .pings = pings, .streak = -4}},
      {.attributes = std::array{Attribute{"class", "any"}, Attribute{"class", "mage", 1}},
       .payload = "kept",
       .recent = recent,
       .blocked = blocked});
  host.tick(5s);
  const SavedTicket saved{host.matchmaker.find_ticket(PlayerId{1}).value()};
  ASSERT_TRUE(host.matchmaker.cancel(PlayerId{1}));
  host.solo(0);
  ASSERT_TRUE(host.matchmaker.requeue(saved.request()));
  host.tick(9s);

  const Ticket again = host.matchmaker.find_ticket(PlayerId{1}).value();
  EXPECT_NE(again.id(), saved.view().id());
  EXPECT_EQ(again.trace(), saved.view().trace());
  EXPECT_EQ(again.queued_at(), Time{5s});
  EXPECT_EQ(again.payload(), "kept");
  EXPECT_EQ(again.attribute("class", 0), "any");
  EXPECT_EQ(again.attribute("class", 1), "mage");
  EXPECT_THAT(again.recent(), testing::ElementsAreArray(recent));
  EXPECT_THAT(again.blocked(), testing::ElementsAreArray(blocked));
  EXPECT_EQ(again.player(0).payload, "a");
  EXPECT_THAT(again.player(1).roles, testing::ElementsAreArray(roles));
  EXPECT_EQ(again.player(1).pings.front().time, 30ms);
  EXPECT_EQ(again.player(1).streak, -4);
}

}  // namespace
}  // namespace muster::test
