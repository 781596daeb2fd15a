#include "commands/demo.hpp"

#include <cstdio>
#include <filesystem>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "remote/connect.hpp"
#include "remote/figures.hpp"
#include "remote/players.hpp"
#include "server/background_server.hpp"

namespace muster::cli {
namespace {

using namespace std::chrono_literals;
using net::number_of;

constexpr std::uint64_t demo_parties = 4;
constexpr std::uint64_t games_per_round = demo_parties / 2;

/// One warm server for two matches, so that each round shows a warm and a cold start.
Rules demo_rules() {
  Rules rules{.tick_interval = 250ms,
              .modes = {{.name = "2v2", .team_size = 2, .recent_opponent_time = {}}}};
  rules.warm_pool = {.enabled = true, .cooldown = 500ms, .keep = {{.mode = "2v2", .size = 1}}};
  return rules;
}

net::Settings demo_settings(Duration game_time) {
  return {.spawn = {.command = {std::filesystem::read_symlink("/proc/self/exe"), "instance",
                                "--log-level", "error", "--game-seconds",
                                fmt::format("{}", net::seconds_of(game_time))}},
          .limits = {.drain_time = 3s}};
}

/// A backend with four parties, which tells what it sees.
class Story {
 public:
  explicit Story(const DemoArguments& arguments)
      : arguments_{arguments},
        server_{demo_rules(), demo_settings(arguments.game_time)},
        client_{value_of(Client::connect({server_.address()}))} {
    value_of(client_.call(wire::Subscribe{"demo"}));
  }

  void play() {
    tell("Muster listens on {}, and for game servers on {}", server_.address(),
         server_.controller_address());
    await_warm_server();
    for (std::uint64_t party = 0; party < demo_parties; ++party) form_party(party);
    play_round(wire::PartyAction::Action::start_matching, "queues for 2v2");
    await_warm_server();
    play_round(wire::PartyAction::Action::rematch, "wants a rematch");

    const wire::Status status = value_of(client_.call(wire::GetStatus{}));
    const auto total = [&status](std::string_view name) {
      return static_cast<std::uint64_t>(metric_of(status, name));
    };
    tell("Done. The server stops, and so do its game servers\n");
    print_figures({{"games_finished", games_finished_},
                   {"warm_claims", total("muster_warm_claims_total")},
                   {"cold_spawns", total("muster_cold_spawns_total")},
                   {"ratings_changed", ratings_changed_}},
                  arguments_.as_json);
  }

 private:
  static PlayerId leader_of(std::uint64_t party) { return PlayerId{2 * party + 1}; }

  template <class... Values>
  void tell(fmt::format_string<Values...> line, Values&&... values) const {
    std::FILE* const out = arguments_.as_json ? stderr : stdout;
    fmt::print(out, "{:5.1f} s  {}\n", net::seconds_of(net::steady_now() - start_),
               fmt::format(line, std::forward<Values>(values)...));
    std::fflush(out);
  }

  void await(const std::function<bool()>& is_done) {
    while (!is_done()) {
      if (players_.is_interrupted()) throw std::runtime_error{"the demo was interrupted"};
      if (net::steady_now() - start_ > 2 * arguments_.game_time + 24s)
        throw std::runtime_error{"the demo did not finish in time"};
      handle_events(client_, 10ms, [this](const auto& event) { this->hear(event); });
      players_.poll();
    }
  }

  void await_warm_server() {
    await([this] {
      return metric_of(value_of(client_.call(wire::GetStatus{})), "muster_idle_instances") > 0;
    });
    tell("The warm pool has a game server ready");
  }

  std::uint64_t act(wire::PartyAction action) {
    action.key = new_key();
    return require_success(value_of(client_.call(action)));
  }

  void form_party(std::uint64_t number) {
    using enum wire::PartyAction::Action;
    const PlayerId leader = leader_of(number);
    const PlayerId guest{number_of(leader) + 1};
    const PartyId party{act({.action = create, .player = {leader}, .wish = {"2v2"}})};
    act({.action = invite, .player = {leader}, .other = guest});
    act({.action = accept, .player = {guest}, .party = party});
    for (const PlayerId member : {leader, guest}) act({.action = ready, .player = {member}});
    tell("Player {} invites player {} to party {}, and both are ready", number_of(leader),
         number_of(guest), number_of(party));
  }

  void play_round(wire::PartyAction::Action action, std::string_view in_words) {
    for (std::uint64_t party = 0; party < demo_parties; ++party) {
      act({.action = action, .player = {leader_of(party)}});
      tell("Party {} {}", party + 1, in_words);
    }
    const std::uint64_t games = games_finished_ + games_per_round;
    await([&] { return games_finished_ == games && players_released_ == 4 * games; });
  }

  /// Short, as the server's ids are not.
  std::size_t label(MatchId match) {
    return labels_.try_emplace(match, labels_.size() + 1).first->second;
  }

  void hear(const wire::Match& match) {
    const auto side = [&match](std::size_t team) {
      return fmt::format("party {} (rated {:.0f})",
                         number_of(match.teams.at(team).tickets.at(0).party),
                         match.teams.at(team).rating);
    };
    tell("Match {}: {} against {}", label(match.id), side(0), side(1));
  }

  void hear(const wire::ReadyCheck& check) {
    for (const PlayerId player : check.players)
      require_success(value_of(client_.call(
          wire::Answer{new_key(), wire::Answer::Action::accept, player, check.match})));
    tell("Match {}: all {} players accept the ready check", label(check.match),
         check.players.size());
  }

  void hear(const wire::Assignment& assignment) {
    if (std::exchange(last_assigned_, assignment.match) != assignment.match)
      tell("Match {}: assigned to game server {}, at {}:{}", label(assignment.match),
           number_of(assignment.instance), assignment.address, assignment.port);
    match_of_[assignment.player] = assignment.match;
    players_.join(assignment);
  }

  void hear_game_server(PlayerId player, bool is_welcome, std::string_view answer) {
    if (!is_welcome)
      throw std::runtime_error{fmt::format("a game server turned a player away: {}", answer)};
    if (++joined_[match_of_.at(player)] == 4)
      tell("Match {}: all have shown their tokens, and play", label(match_of_.at(player)));
  }

  void hear(const wire::GameEnded& game) {
    if (game.reason != EndReason::completed)
      throw std::runtime_error{"a game ended without a result"};
    ++games_finished_;
    tell("Match {}: the {} team wins", label(game.match),
         game.result.winner == 0 ? "first" : "second");
  }

  void hear(const wire::RatingsChanged& changed) {
    std::vector<std::string> changes;
    for (const auto& [player, before, after] : changed.updates) {
      changes.push_back(
          fmt::format("player {} {:.0f} ({:+.0f})", number_of(player), after, after - before));
      if (after != before) ++ratings_changed_;
    }
    tell("Match {}: {}", label(changed.match), fmt::join(changes, ", "));
  }

  void hear(const wire::Released& released) {
    ++players_released_;
    players_.leave(released.player);
  }

  static void hear(const wire::MatchAborted& aborted) {
    throw std::runtime_error{
        fmt::format("a match was aborted with code {}", number_of(aborted.code))};
  }

  static void hear(const auto& /*another kind*/) {}

  const DemoArguments& arguments_;
  const Time start_ = net::steady_now();
  // Before the server, so that no signal can end the process while it has children.
  Players players_{[this](PlayerId player, bool is_welcome, std::string_view answer) {
    hear_game_server(player, is_welcome, answer);
  }};
  net::BackgroundServer server_;
  Client client_;
  std::map<MatchId, std::size_t> labels_;
  std::map<PlayerId, MatchId> match_of_;
  std::map<MatchId, int> joined_;
  MatchId last_assigned_{};
  std::uint64_t games_finished_ = 0;
  std::uint64_t players_released_ = 0;
  std::uint64_t ratings_changed_ = 0;
};

}  // namespace

void demo(const DemoArguments& arguments) {
  Story{arguments}.play();
}

}  // namespace muster::cli
