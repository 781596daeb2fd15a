#pragma once

#include "machine/first_exception.hpp"
#include "muster/events.hpp"

namespace muster::matching {

/// Calls the listener for one `tick` or `admit`. It holds back what the listener throws, so that
/// the engine is never left halfway through a change.
class Reporter {
 public:
  explicit Reporter(Listener& listener) : listener_{listener} {}

  template <class Event>
  void report(void (Listener::*handler)(const Event&), const Event& event) {
    thrown_.catch_from([&] { (listener_.*handler)(event); });
  }

  void rethrow_first_exception() const { thrown_.rethrow(); }

 private:
  Listener& listener_;
  machine::FirstException thrown_;
};

}  // namespace muster::matching
