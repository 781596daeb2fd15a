#pragma once

#include <deque>
#include <string>
#include <vector>

#include "muster/matchmaker.hpp"
#include "muster/muster.h"

namespace muster::c {

/// Keeps one tick's events, for callers that cannot easily be called back.
class EventQueue final : public Listener {
 public:
  explicit EventQueue(const Matchmaker& names) : names_{names} {}

  [[nodiscard]] bool has_untaken() const { return taken_ < events_.size(); }
  /// Ends the life of their text.
  void clear();
  void take() { ++taken_; }
  /// The one that `take` will pass.
  [[nodiscard]] const muster_event& next() const { return events_.at(taken_).event; }
  /// Of the one that was taken last, or null.
  [[nodiscard]] const muster_seat* seat(std::size_t index) const;

  void on_rejected(const Rejected& event) override {
    add_ending(event.ticket, event.code, event.reason);
  }
  void on_match_failed(const MatchFailed& event) override {
    add_ending(event.ticket, event.cause, event.reason);
  }
  void on_match_found(const Match& match) override;

 private:
  struct Kept {
    muster_event event;
    std::size_t first_seat;
  };

  void add_ending(const Ticket& ticket, Code cause, std::string_view reason);
  void add_seat(const Ticket& ticket, std::size_t position, std::string_view role,
                std::size_t team);
  [[nodiscard]] const char* keep(std::string_view text);

  const Matchmaker& names_;
  std::vector<Kept> events_;
  std::vector<muster_seat> seats_;
  std::deque<std::string> texts_;
  std::size_t taken_ = 0;
};

}  // namespace muster::c
