#pragma once

#include <exception>

#include "muster/events.hpp"

namespace muster::matching {

/// Calls the listener for one `tick` or `admit`. It holds back what the listener throws, so that
/// the engine is never left halfway through a change.
class Reporter {
 public:
  explicit Reporter(Listener& listener) : listener_{listener} {}

  template <class Event>
  void report(void (Listener::*handler)(const Event&), const Event& event) {
    try {
      (listener_.*handler)(event);
    } catch (...) {
      if (!first_exception_) first_exception_ = std::current_exception();
    }
  }

  void rethrow_first_exception() const {
    if (first_exception_) std::rethrow_exception(first_exception_);
  }

 private:
  Listener& listener_;
  std::exception_ptr first_exception_;
};

}  // namespace muster::matching
