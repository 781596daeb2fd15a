// A tick leaves the tickets of a rush where they were submitted, and screens them on other threads.
// Nothing that a host sees may depend on that.

#include <array>
#include <map>
#include <random>
#include <string>

#include <gmock/gmock.h>

#include "matching/engine.hpp"
#include "support/host.hpp"

namespace muster::test {
namespace {

constexpr std::size_t rush_tickets = 12'000;

Options roomy(std::size_t threads) {
  return {.threads = threads, .queue_bytes = std::size_t{4} << 20U};
}

ModeRules by_region() {
  ModeRules rules = mode(2, 2);
  rules.same = {"region"};
  return rules;
}

std::string payload_of(std::uint64_t player) {
  return std::string(40, 'p') + std::to_string(player);
}

/// Some are alone in their regions, and so wait on. Some are refused, cancelled or changed.
void submit_rush(Host& host, std::mt19937_64& random) {
  for (std::size_t count = 0; count < rush_tickets; ++count) {
    const std::uint64_t player =
        random() % 50 == 0 ? 1 + random() % host.next_player : host.next_player++;
    const std::string region = std::to_string(random() % 20 == 0 ? random() % 3000 : random() % 3);
    const std::string payload = payload_of(player);
    const std::array players{Player{.id = PlayerId{player},
                                    .rating = static_cast<double>(1400 + random() % 200),
                                    .payload = payload}};
    const std::array attributes{Attribute{"region", region}, Attribute{"min_rating", "1410"}};
    const std::array recent{PlayerId{1 + random() % host.next_player}};
    TicketRequest request{.players = players,
                          .attributes = std::span{attributes}.first(random() % 200 == 0 ? 2 : 1),
                          .recent = recent};
    const TicketId ticket = host.matchmaker.enqueue(request).value();
    request.recent = {};
    if (random() % 100 == 0) std::ignore = host.matchmaker.update(ticket, request).value();
    if (random() % 30 == 0) std::ignore = host.matchmaker.cancel(PlayerId{player - 3}).value();
  }
}

void expect_whole(const Matchmaker& matchmaker) {
  const std::vector<Ticket> waiting = matchmaker.tickets_after({}, 10 * rush_tickets);
  EXPECT_EQ(waiting.size(), matchmaker.counts().tickets);
  for (const Ticket& ticket : waiting) {
    const PlayerId player = ticket.players().front();
    ASSERT_EQ(ticket.player(0).payload, payload_of(static_cast<std::uint64_t>(player)));
    ASSERT_EQ(matchmaker.find_ticket(player).value().id(), ticket.id());
  }
}

std::vector<std::vector<TicketId>> play(std::size_t threads, bool admits_first) {
  Host host{by_region(), roomy(threads)};
  host.explains_timeouts = false;
  std::mt19937_64 random{7};
  for (const Duration now : {0s, 1s, 12s}) {
    submit_rush(host, random);
    if (admits_first) host.admit(now);
    host.tick(now);
    EXPECT_GT(host.matchmaker.counts().tickets, 100);
    expect_whole(host.matchmaker);
  }
  for (Duration now = 15s; now < 1h; now *= 2) host.tick(now);
  EXPECT_EQ(host.matchmaker.counts().tickets, 0);
  EXPECT_EQ(host.accepted.size(), 4 * host.games.size() + host.failed.size());

  std::vector<std::vector<TicketId>> endings{host.accepted, {}};
  for (const auto& failure : host.failed) endings[1].push_back(failure.ticket);
  for (const auto& game : host.games) endings.push_back(game.tickets());
  return endings;
}

TEST(Rush, EndsAsIfItHadBeenAdmittedFirstOnOneThread) {
  const auto expected = play(1, true);
  EXPECT_TRUE(play(1, false) == expected);
  EXPECT_TRUE(play(4, false) == expected);
}

TEST(Rush, AListenerSeesEachTicketAddedInTurnAndItsClosureHoldsAtOnce) {
  struct Closer : Host {
    using Host::Host;
    void on_accepted(const Accepted& event) override {
      accepted.push_back(event.ticket.id());
      EXPECT_EQ(matchmaker.counts().tickets, accepted.size());
      if (accepted.size() == 10'000)
        matchmaker.set_availability(ModeId{}, {Availability::Status::closed});
    }
  };
  Closer host{mode(1, 2), roomy(2)};
  for (int ticket = 0; ticket < 20'000; ++ticket) host.solo(1500);
  host.tick(0s);
  EXPECT_EQ(host.accepted.size(), 10'000);
  ASSERT_EQ(host.rejected.size(), 10'000);
  EXPECT_EQ(host.rejected.front().code, Code::mode_closed);
}

/// Duos of few players, so that most clash. It keeps its own list of who waits.
class Clashes : public Listener {
 public:
  static constexpr std::uint64_t players = 30'000;

  /// Some are copied for their rating range, and the gatekeeper refuses those who are rated 0.
  void submit() {
    const std::uint64_t first = random_() % players;
    const double rating = random_() % 20 == 0 ? 0 : static_cast<double>(1000 + random_() % 1000);
    const std::array duo{Player{PlayerId{first}, rating},
                         Player{PlayerId{(first + 1 + random_() % 9) % players}, rating}};
    const std::array range{Attribute{"max_rating", "3000"}};
    ASSERT_TRUE(matchmaker.enqueue(
        {.players = duo, .attributes = std::span{range}.first(random_() % 20 == 0 ? 1 : 0)}));
    ASSERT_TRUE(random_() % 4 != 0 || matchmaker.cancel(duo[random_() % 2].id));
  }

  void on_accepted(const Accepted& event) override {
    for (const PlayerId player : event.ticket.players())
      ASSERT_TRUE(waiting.emplace(player, event.ticket.id()).second);
    const PlayerId other{random_() % players};
    const std::optional<Ticket> found = matchmaker.find_ticket(other);
    ASSERT_EQ(found ? found->id() : TicketId{},
              waiting.contains(other) ? waiting[other] : TicketId{});
  }
  void on_rejected(const Rejected& event) override {
    if (event.code == Code::cooldown) return;
    ++clashes;
    ASSERT_TRUE(std::ranges::any_of(event.ticket.players(),
                                    [this](PlayerId player) { return waiting.contains(player); }));
  }
  void on_match_failed(const MatchFailed& event) override { forget(event.ticket); }
  void on_match_found(const Match& match) override {
    for (const Ticket& ticket : match.tickets) forget(ticket);
  }

  Matchmaker matchmaker{Rules{.modes = {mode(2, 2)}}, options()};
  std::map<PlayerId, TicketId> waiting;
  std::size_t clashes = 0;

 private:
  static Options options() {
    return {.threads = 4,
            .queue_bytes = std::size_t{8} << 20U,
            .gatekeeper = [](Time /*now*/, const Ticket& ticket) {
              return ticket.rating() == 0 ? Verdict{Refusal{Code::cooldown, "no"}} : Verdict{};
            }};
  }
  void forget(const Ticket& ticket) {
    for (const PlayerId player : ticket.players()) ASSERT_EQ(waiting.erase(player), 1);
  }

  std::mt19937_64 random_{3};
};

TEST(Rush, TheFirstTicketOfAPlayerWinsAndNoLookUpFindsOneThatIsYetToBeAdmitted) {
  Clashes host;
  for (int ticket = 0; ticket < 36'000; ++ticket) host.submit();
  host.matchmaker.tick(Time{}, host);
  EXPECT_GT(host.clashes, 10'000);
  EXPECT_LT(host.waiting.size(), 100);
  EXPECT_EQ(matching::Engine::of(host.matchmaker).store().index_sizes().players,
            host.waiting.size());
}

TEST(Rush, TasksAddQueuesToTheBandsOfOnePool) {
  Host host{mode(2, 2), roomy(4)};
  for (int ticket = 0; ticket < 2000; ++ticket) host.solo(1000 + ticket % 50 * 10);
  host.admit(0s);
  for (int ticket = 0; ticket < 6000; ++ticket) host.parties({2}, 1000 + ticket % 50 * 10);
  host.tick(0s);
  EXPECT_EQ(host.games.size(), 3500);
}

TEST(Rush, AListenerCanFillTheQueueAgainWhileItsMatchesAreRead) {
  struct Refiller : Host {
    using Host::Host;
    void on_match_found(const Match& match) override {
      for (const Ticket& ticket : match.tickets) {
        if (match.time == Time{}) solo(2000);
        EXPECT_EQ(ticket.rating(), match.time == Time{} ? 1500 : 2000);
        ++seated;
      }
    }
    std::size_t seated = 0;
  };
  Refiller host{mode(1, 2), roomy(2)};
  for (int ticket = 0; ticket < 60'000; ++ticket) host.solo(1500);
  host.tick(0s);
  host.tick(1s);
  EXPECT_EQ(host.seated, 120'000);
}

// Pairs of rivals stand next to each other, so counting would put each pair into one match.
TEST(Rush, RivalsInADenseBandAllPlayAndNeverEachOther) {
  for (const bool are_blocked : {false, true}) {
    Host host{mode(1, 2), roomy(2)};
    std::vector<std::vector<TicketId>> rivals;
    for (int pair = 0; pair < 500; ++pair) {
      const std::array next{PlayerId{host.next_player + 1}};
      TicketRequest request;
      if (pair % 7 == 0) (are_blocked ? request.blocked : request.recent) = next;
      const std::vector tickets{host.solo(1500, request), host.solo(1500)};
      if (pair % 7 == 0) rivals.push_back(tickets);
    }
    host.tick(0s);
    EXPECT_EQ(host.games.size(), 500);
    for (const auto& game : host.games) EXPECT_EQ(std::ranges::count(rivals, game.tickets()), 0);
  }
}

}  // namespace
}  // namespace muster::test
