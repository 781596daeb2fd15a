#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <stdexcept>
#include <utility>

#include "machine/first_exception.hpp"
#include "muster/types.hpp"

namespace muster::machine {

/// Holds a machine's events until its state is whole again, so that a listener may call it back.
template <class Listener>
class Outbox {
 public:
  explicit Outbox(Listener& listener) : listener_{listener} {}

  template <class Event>
  void post(void (Listener::*handler)(const Event&), std::type_identity_t<Event> event) {
    events_.emplace_back(
        [handler, event = std::move(event)](Listener& listener) { (listener.*handler)(event); });
  }

  /// Delivers all, unless an outer call is doing so. Then it throws the first exception again.
  void flush() {
    if (std::exchange(is_flushing_, true)) return;
    FirstException thrown;
    for (; !events_.empty(); events_.pop_front())
      thrown.catch_from([this] { events_.front()(listener_); });
    is_flushing_ = false;
    thrown.rethrow();
  }

 private:
  Listener& listener_;
  std::deque<std::function<void(Listener&)>> events_;
  bool is_flushing_ = false;
};

/// The time that a machine was last handed. It never goes back.
class Clock {
 public:
  void advance(Time now) {
    if (now < Time{-max_time_offset} || now > Time{max_time_offset}) {
      throw std::out_of_range{"the time is further than max_time_offset from Time{}"};
    }
    now_ = std::max(now_, now);
  }
  [[nodiscard]] Time now() const { return now_; }

 private:
  Time now_{-max_time_offset};
};

}  // namespace muster::machine
