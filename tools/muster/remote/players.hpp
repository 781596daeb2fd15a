#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "base/channel.hpp"
#include "muster/wire/events.hpp"

namespace muster::cli {

/// Made-up players, each with a connection to their `muster instance`.
class Players {
 public:
  /// It gets the instance's line, or why there was none.
  using OnAnswer = std::function<void(PlayerId player, bool is_welcome, std::string_view answer)>;

  /// From now on, SIGINT and SIGTERM only make it `is_interrupted`.
  explicit Players(OnAnswer on_answer);

  void join(const wire::Assignment& assignment);
  void leave(PlayerId player) { visits_.erase(player); }
  /// Does what can be done without waiting.
  void poll();

  [[nodiscard]] bool is_interrupted() const { return is_interrupted_; }

 private:
  struct Visit {
    std::optional<net::Channel> channel;
    bool is_answered = false;
  };

  void listen(PlayerId player);

  OnAnswer on_answer_;
  net::Loop loop_;
  std::map<PlayerId, Visit> visits_;
  bool is_interrupted_ = false;
};

}  // namespace muster::cli
