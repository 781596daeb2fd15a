#pragma once

#include <exception>

namespace muster::machine {

/// Holds back what a host's code throws, so that no change is left halfway.
class FirstException {
 public:
  template <class Step>
  void catch_from(const Step& step) {
    try {
      step();
    } catch (...) {
      if (!first_) first_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (first_) std::rethrow_exception(first_);
  }

 private:
  std::exception_ptr first_;
};

}  // namespace muster::machine
