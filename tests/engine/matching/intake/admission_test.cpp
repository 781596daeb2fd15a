#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/host.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Player ann{PlayerId{1001}, 1500};
const Player bo{PlayerId{1002}, 1500};
const Player cy{PlayerId{1003}, 1500};

void expect_refusal(const TicketRequest& request, Code code, const char* words) {
  Host host{mode(5, 2)};
  const Result<TicketId> result = host.matchmaker.enqueue(request);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().code, code);
  EXPECT_THAT(std::string{result.error().message}, HasSubstr(words));
  host.tick(0s);
  EXPECT_EQ(host.transcript, "");
}

/// Expects that the next `admit` rejects `ticket` and leaves the queue as it is.
void expect_rejection(Host& host, TicketId ticket, Code code, const char* words) {
  const QueueCounts before = host.matchmaker.counts();
  host.rejected.clear();
  host.admit(0s);
  ASSERT_EQ(host.rejected.size(), 1);
  EXPECT_EQ(host.rejected[0].ticket, ticket);
  EXPECT_EQ(host.rejected[0].code, code);
  EXPECT_THAT(host.rejected[0].reason, HasSubstr(words));
  EXPECT_EQ(host.matchmaker.counts(), before);
}

TEST(Submitting, RefusesRatingsThatAreNoNumberOrHuge) {
  using Limits = std::numeric_limits<double>;
  for (const double rating : {Limits::quiet_NaN(), Limits::infinity(), 1'000'000.5, -1e300}) {
    expect_refusal({.players = std::array{ann, Player{PlayerId{2}, rating}}}, Code::invalid_rating,
                   "from -1000000 to 1000000");
  }
}

TEST(Submitting, RefusesImpossibleParties) {
  expect_refusal({}, Code::empty_party, "at least one player");
  expect_refusal({.players = std::array{ann, bo, ann}}, Code::duplicate_player, "twice");
  expect_refusal({.players = std::vector(129, ann)}, Code::party_too_large, "at most 128");
}

TEST(Submitting, RefusesPayloadsAndAttributesPastTheirLimits) {
  const std::array players{ann};
  expect_refusal({.players = players, .payload = std::string(1025, 'x')}, Code::payload_too_large,
                 "1024 bytes");
  expect_refusal({.players = std::array{Player{.payload = std::string(129, 'x')}}},
                 Code::payload_too_large, "128 bytes");
  const auto expect_invalid = [&](const std::vector<Attribute>& attributes, const char* words) {
    expect_refusal({.players = players, .attributes = attributes}, Code::invalid_attribute, words);
  };
  expect_invalid({{"", "eu"}}, "name");
  expect_invalid({{std::string(65, 'x'), "eu"}}, "name");
  expect_invalid({{"region", std::string(256, 'x')}}, "value");
  expect_invalid({{"region", "eu"}, {"region", "us"}}, "twice");
  std::vector<Attribute> many;
  for (std::size_t length = 1; length <= 17; ++length)
    many.push_back({std::string_view{"seventeen letters", length}});
  expect_invalid(many, "at most 16");
}

TEST(Submitting, AFullQueueAnswersBusyButKeepsRoomForCancelsAndRequeues) {
  Host host{mode(1, 2)};
  std::uint64_t sent = 0;
  const auto send = [&] {
    return host.matchmaker.enqueue({.players = std::array{Player{PlayerId{sent}}}});
  };
  while (sent < 2000 && send()) ++sent;
  EXPECT_EQ(sent, 960);  // 64 KiB less a sixteenth, at 64 bytes each.
  EXPECT_EQ(send().error().code, Code::busy);
  EXPECT_EQ(host.matchmaker.ask().error().code, Code::busy);

  for (std::uint64_t player = 0; player < 64; ++player) {
    EXPECT_TRUE(host.matchmaker.cancel(PlayerId{player}));
  }
  EXPECT_EQ(host.matchmaker.cancel(PlayerId{64}).error().code, Code::busy);
  EXPECT_TRUE(host.matchmaker.requeue({.players = std::array{ann}}));

  host.admit(0s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 960 - 64 + 1);
  EXPECT_TRUE(send());
}

TEST(Admission, APlayerWhoEnqueuesTwiceGetsOneTicketAndIsNeverTheirOwnOpponent) {
  Host host{mode(1, 2)};
  const TicketId first = host.matchmaker.enqueue({.players = std::array{ann}}).value();
  const TicketId second = host.matchmaker.enqueue({.players = std::array{ann}}).value();
  host.tick(0s);
  EXPECT_THAT(host.accepted, ElementsAre(first));
  ASSERT_EQ(host.rejected.size(), 1);
  EXPECT_EQ(host.rejected[0].ticket, second);
  EXPECT_EQ(host.rejected[0].code, Code::already_queued);
  EXPECT_THAT(host.games, IsEmpty());
}

TEST(Admission, APartyWithAQueuedPlayerLeavesItsOtherPlayersFree) {
  Host host{Rules::defaults()};
  ASSERT_TRUE(host.matchmaker.enqueue({.players = std::array{cy}}));
  host.admit(0s);
  const auto trio =
      host.matchmaker.enqueue({.mode = ModeId{2}, .players = std::array{ann, bo, cy}});
  expect_rejection(host, trio.value(), Code::already_queued, "already queued");
  EXPECT_FALSE(host.matchmaker.find_ticket(ann.id));
  EXPECT_TRUE(host.matchmaker.find_ticket(cy.id));

  ASSERT_TRUE(host.matchmaker.enqueue({.mode = ModeId{2}, .players = std::array{ann, bo}}));
  host.admit(0s);
  EXPECT_EQ(host.matchmaker.counts(), (QueueCounts{.tickets = 2, .players = 3}));
}

TEST(Admission, APlayerCanQueueAgainAfterEachKindOfEnding) {
  Host host{mode(1, 2)};
  const auto enqueue = [&](Player player) {
    return host.matchmaker.enqueue({.players = std::array{player}}).value();
  };
  ASSERT_TRUE(host.matchmaker.cancel(enqueue(ann)));
  enqueue(ann);
  host.tick(0s);
  host.tick(180s);
  enqueue(ann);
  enqueue(bo);
  host.tick(181s);
  enqueue(ann);
  host.tick(182s);
  EXPECT_THAT(host.rejected, IsEmpty());
  EXPECT_EQ(host.failed.size(), 2);
  EXPECT_EQ(host.games.size(), 1);
  EXPECT_EQ(host.matchmaker.counts().tickets, 1);
}

TEST(Admission, RejectsWhatTheModeDoesNotAllow) {
  ModeRules rules = mode(2, 2);
  rules.party_max_spread = 200;
  Host host{rules};
  expect_rejection(host, host.solo(1500, {.mode = ModeId{1}}), Code::unknown_mode,
                   "no mode number 1");
  expect_rejection(host, host.party({1, 2, 3}), Code::party_too_large,
                   "a party of 3 does not fit a team of 2");
  expect_rejection(host, host.solo(1500, {.ignore_window = true}),
                   Code::window_override_not_allowed, "allow_window_override");
  expect_rejection(host, host.party({1500.1, 1300.099}), Code::party_spread_too_wide,
                   "party_max_spread");

  const TicketId at_the_limit = host.party({1500.1, 1300.1});
  host.admit(0s);
  EXPECT_THAT(host.accepted, ElementsAre(at_the_limit));
}

TEST(Admission, LimitsTicketsButNotRequeues) {
  Options options = small_options();
  options.max_tickets = 1;
  Host host{mode(5, 2), options};
  host.solo(1500);
  host.admit(0s);
  expect_rejection(host, host.solo(1500), Code::too_many_tickets, "limit of 1 waiting");
  ASSERT_TRUE(host.matchmaker.requeue({.players = std::array{ann}}));
  host.admit(0s);
  EXPECT_EQ(host.matchmaker.counts().tickets, 2);
}

TEST(Admission, LimitsPoolsAndFreesEmptyOnes) {
  Options options = small_options();
  options.max_pools = 1;
  Host host{mode(5, 2), options};
  const TicketId ranked = host.solo(1500);
  host.admit(0s);
  expect_rejection(host, host.solo(1500, {.ranked = false}), Code::too_many_pools,
                   "limit of 1 pools");

  ASSERT_TRUE(host.matchmaker.cancel(ranked));
  const TicketId casual = host.solo(1500, {.ranked = false});
  host.admit(0s);
  EXPECT_THAT(host.accepted, ElementsAre(ranked, casual));
}

TEST(Admission, KeepsThousandsOfPoolsApart) {
  constexpr std::uint64_t lobbies = 5000;
  ModeRules rules = mode(1, 2);
  rules.same = {"lobby"};
  Options options;
  options.queue_bytes = 4U << 20U;
  Host host{rules, options};
  const auto join = [&](std::uint64_t lobby) {
    const std::string name = std::to_string(lobby);
    return host.solo(1500, {.attributes = std::array{Attribute{"lobby", name}}});
  };
  std::vector<TicketId> firsts(lobbies);
  for (std::uint64_t lobby = 0; lobby < lobbies; ++lobby) firsts[lobby] = join(lobby);
  host.admit(0s);
  expect_rejection(host, host.solo(1500, {.mode = ModeId{9}}), Code::unknown_mode, "number 9");

  // Every other pool is freed just before its second ticket comes.
  std::vector<std::vector<TicketId>> expected;
  for (std::uint64_t lobby = 0; lobby < lobbies; ++lobby) {
    if (lobby % 2 == 0) {
      expected.push_back({firsts[lobby], join(lobby)});
    } else {
      ASSERT_TRUE(host.matchmaker.cancel(firsts[lobby]));
      join(lobby);
    }
  }
  host.tick(0s);
  std::vector<std::vector<TicketId>> matched;
  matched.reserve(host.games.size());
  for (const Host::Game& game : host.games) matched.push_back(game.tickets());
  std::ranges::sort(matched);
  EXPECT_EQ(matched, expected);
  EXPECT_EQ(host.matchmaker.counts().tickets, lobbies / 2);
}

TEST(Admission, RatesAPartyByTheModesMethod) {
  const auto rating_under = [](const ModeRules& rules, bool ranked) {
    Host host{rules};
    host.party({1000, 1600, 1300}, {.ranked = ranked});
    host.admit(0s);
    const std::optional<Ticket> ticket = host.matchmaker.find_ticket(PlayerId{1});
    return ticket ? ticket->rating() : 0;
  };
  ModeRules rules = mode(3, 2);
  EXPECT_EQ(rating_under(rules, true), 1600);
  EXPECT_EQ(rating_under(rules, false), 1300);
  rules.party_rating = PartyRating::weighted;
  rules.party_max_weight = 0.25;
  rules.casual_party_rating = PartyRating::max;
  EXPECT_EQ(rating_under(rules, true), 1375);
  EXPECT_EQ(rating_under(rules, false), 1600);
}

TEST(Admission, AWaitStartsNoLaterThanAdmissionAndNoEarlierThanTheLimit) {
  Host host{mode(5, 2)};
  for (const Time queued_at : {Time{3s}, Time{99s}, Time::min()})
    host.solo(1500, {.queued_at = queued_at});
  host.solo(1500);
  host.admit(7s);
  std::vector<Time> starts;
  for (std::uint64_t player = 1; player <= 4; ++player) {
    if (const auto ticket = host.matchmaker.find_ticket(PlayerId{player}))
      starts.push_back(ticket->queued_at());
  }
  EXPECT_THAT(starts, ElementsAre(Time{3s}, Time{7s}, Time{7s - limits::duration}, Time{7s}));
}

TEST(Construction, ThrowsForBadRulesOrOptions) {
  using testing::ThrowsMessage;
  EXPECT_THAT([] { Host{mode(0, 2)}; },
              ThrowsMessage<std::invalid_argument>(HasSubstr("team_size")));
  EXPECT_THAT(([] {
                Host{Rules{.modes = {mode(1, 2), mode(2, 2)}}};
              }),
              ThrowsMessage<std::invalid_argument>(HasSubstr("two modes are named")));
  EXPECT_THAT(([] {
                Host{mode(1, 2), {.queue_bytes = 1}};
              }),
              ThrowsMessage<std::invalid_argument>(HasSubstr("queue_bytes")));
}

TEST(Admission, RequeuesLeaveTheRoomForCancels) {
  Host host{mode(1, 2)};
  for (std::uint64_t player = 0; player < 5000; ++player) {
    ASSERT_TRUE(host.matchmaker.requeue({.players = std::array{Player{PlayerId{player}}}}));
  }
  EXPECT_TRUE(host.matchmaker.cancel(PlayerId{1}));
}

}  // namespace
}  // namespace muster::test
