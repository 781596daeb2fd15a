// Among thousands of pools, a small one is only a list, and has all its phases at once. As long as
// the tickets of a band do not come to suit each other by waiting, it must end as it would among a
// few.

#include <array>
#include <deque>
#include <random>
#include <set>
#include <string>
#include <tuple>

#include <gtest/gtest.h>

#include "support/game.hpp"

namespace muster::test {
namespace {

/// Lobbies of up to a few dozen tickets, which are shared out among some matchmakers.
class Lobbies : public Listener {
 public:
  static constexpr std::size_t count = 2800;
  /// Its time, whether it is a match, and its players.
  using Ending = std::tuple<Duration, bool, std::set<PlayerId>>;

  explicit Lobbies(std::size_t matchmakers) {
    Rules rules{.modes = {mode(2, 2), mode(2, 2), mode(1, 2)}};
    rules.modes[1].roles = {{"tank", 1}, {"damage", 1}};
    for (char name = 'a'; ModeRules & each : rules.modes) {
      each.name = std::string(1, name++);
      each.same = {"lobby"};
      each.priority_after = 3s;
      each.max_wait = 9s;
    }
    while (matchmakers_.size() < matchmakers) {
      matchmakers_.emplace_back(rules, Options{.threads = 2, .queue_bytes = std::size_t{4} << 20U});
    }
  }

  void play(Duration now, std::size_t arrivals) {
    for (; arrivals > 0; --arrivals) arrive();
    for (Matchmaker& matchmaker : matchmakers_) matchmaker.tick(Time{now}, *this);
  }
  [[nodiscard]] std::size_t waiting_by_rating() {
    std::size_t tickets = 0;
    for (Matchmaker& matchmaker : matchmakers_) {
      for (const RatingCount& some : matchmaker.counts_by_rating(100)) tickets += some.tickets;
    }
    return tickets;
  }

  void on_match_found(const Match& match) override {
    std::set<PlayerId> players;
    for (const Ticket& ticket : match.tickets) players.insert(ticket.players().front());
    endings.emplace(match.time - Time{}, true, players);
  }
  void on_match_failed(const MatchFailed& event) override {
    endings.emplace(event.time - Time{}, false, std::set{event.ticket.players().front()});
  }

  std::set<Ending> endings;

 private:
  void arrive() {
    const std::size_t lobby = random_() % (random_() % 20 == 0 ? 20 : count);
    const std::string name = "a lobby called " + std::to_string(lobby);
    const std::uint64_t player = next_player_ += 2;
    const double rating = 1300 + static_cast<double>(random_() % 400);
    const std::array role{static_cast<RoleId>(random_() % 2)};
    const std::array duo{Player{.id = PlayerId{player}, .rating = rating, .roles = role},
                         Player{.id = PlayerId{player + 1}, .rating = rating}};
    const std::array rival{PlayerId{std::exchange(last_in_[lobby], player)}};
    Matchmaker& matchmaker = matchmakers_[lobby % matchmakers_.size()];
    ASSERT_TRUE(
        matchmaker.enqueue({.mode = static_cast<ModeId>(lobby % 3),
                            .players = std::span{duo}.first(random_() % 5 == 0 ? 2 : 1),
                            .attributes = std::array{Attribute{"lobby", name}},
                            .blocked = std::span{rival}.first(random_() % 9 == 0 ? 1 : 0)}));
    ASSERT_TRUE(random_() % 9 != 0 || matchmaker.cancel(rival.front()));
  }

  std::deque<Matchmaker> matchmakers_;
  std::mt19937_64 random_{5};
  std::uint64_t next_player_ = 0;
  std::array<std::uint64_t, count> last_in_{};
};

TEST(ManyPools, EndAsTheyWouldAmongFew) {
  Lobbies together{1};
  Lobbies apart{2};
  for (Lobbies* lobbies : {&together, &apart}) {
    lobbies->play(0s, 10'000);
    for (const Duration now : {1s, 4s, 6s}) lobbies->play(now, 1000);
  }
  EXPECT_GT(together.waiting_by_rating(), Lobbies::count);
  EXPECT_EQ(together.waiting_by_rating(), apart.waiting_by_rating());
  for (Lobbies* lobbies : {&together, &apart}) {
    for (const Duration now : {9s, 20s}) lobbies->play(now, 0);
  }
  EXPECT_EQ(together.waiting_by_rating(), 0);
  EXPECT_TRUE(together.endings == apart.endings);
}

}  // namespace
}  // namespace muster::test
