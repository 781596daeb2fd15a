#include "remote/players.hpp"

#include <csignal>
#include <string>
#include <utility>

namespace muster::cli {

Players::Players(OnAnswer on_answer) : on_answer_{std::move(on_answer)} {
  loop_.on_signals({SIGINT, SIGTERM}, [this](int /*signal*/) { is_interrupted_ = true; });
}

void Players::join(const wire::Assignment& assignment) {
  leave(assignment.player);
  std::optional<net::Channel>& channel = visits_[assignment.player].channel;
  channel.emplace(loop_.stream_to({assignment.address, assignment.port}),
                  [this, player = assignment.player] { listen(player); });
  std::string line = assignment.token + "\n";
  channel->write(line);
}

void Players::listen(PlayerId player) {
  constexpr std::size_t longest_answer = 1024;
  auto& [channel, is_answered] = visits_.at(player);
  const std::string_view input = channel->input().bytes();
  const std::size_t end = input.find('\n');
  const bool is_over =
      channel->error() || channel->has_input_ended() || input.size() > longest_answer;
  if (end == std::string_view::npos && !is_over) return channel->read();
  if (std::exchange(is_answered, true)) return;
  on_answer_(player, input.starts_with("welcome"),
             input.empty() ? "no answer" : input.substr(0, end));
}

void Players::poll() {
  while (loop_.run_one({})) {
  }
}

}  // namespace muster::cli
