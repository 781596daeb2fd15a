#include <array>
#include <chrono>
#include <iostream>

#include <muster/matchmaker.hpp>

namespace {

class Announcer : public muster::Listener {
  void on_match_found(const muster::Match& match) override {
    std::cout << match.teams[0].rating << " plays " << match.teams[1].rating << '\n';
  }
};

}  // namespace

int main() {
  muster::Matchmaker matchmaker{muster::Rules::defaults()};
  const muster::ModeId duel = matchmaker.find_mode("1v1").value_or(muster::ModeId{});

  for (const muster::Player& player : {muster::Player{.id = muster::PlayerId{1}, .rating = 1500},
                                       muster::Player{.id = muster::PlayerId{2}, .rating = 1540}}) {
    const auto ticket = matchmaker.enqueue({.mode = duel, .players = std::array{player}});
    if (!ticket) std::cerr << ticket.error().message << '\n';
  }

  Announcer announcer;
  matchmaker.tick(std::chrono::steady_clock::now(), announcer);
}
