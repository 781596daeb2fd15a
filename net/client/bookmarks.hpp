#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "muster/wire/core.hpp"
#include "muster/wire/frame.hpp"

namespace muster::net {

/// What a client must say on a new connection, to go on where its last one ended.
class Bookmarks {
 public:
  void note_request(std::uint32_t id, std::string_view frame) {
    unanswered_[++sent_] = {id, std::string{frame}};
  }
  /// Answers come in the order of their requests.
  void note_answer(const wire::Frame& answer);
  void forget_watch(std::uint32_t id) { watches_.erase(id); }

  /// The caller has been handed events of the present connection.
  void note_events(std::uint64_t epoch) {
    events_epoch_ = epoch;
    is_behind_ = false;
  }
  /// False if it is for a connection that has ended. On this one it would acknowledge other events.
  [[nodiscard]] bool note_ack(std::uint64_t sequence);
  void note_gap() { has_gap_ = true; }
  /// Once for each time that events may have been missed.
  [[nodiscard]] bool take_gap() { return std::exchange(has_gap_, false); }

  /// The subscription, as a request with this unused id; the watches; and all that is unanswered.
  [[nodiscard]] std::string frames_to_resume(std::uint32_t id);

 private:
  // Ids and frames, in the order of sending.
  std::map<std::uint64_t, std::pair<std::uint32_t, std::string>> unanswered_;
  std::uint64_t sent_ = 0;
  std::map<std::uint32_t, std::string> watches_;
  std::optional<wire::Subscribe> subscription_;
  std::uint32_t resubscribed_as_ = 0;
  std::uint64_t events_epoch_ = 0;
  bool is_behind_ = false;  // The caller's latest events came through an earlier connection.
  bool has_gap_ = false;
};

}  // namespace muster::net
