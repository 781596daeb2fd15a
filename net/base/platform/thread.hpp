#pragma once

#include <functional>
#include <memory>

#include "muster/types.hpp"

namespace muster::net {

/// A thread that can pause until another wakes it.
class Thread {
 public:
  Thread();
  /// Waits for its end.
  ~Thread();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  /// Once.
  void start(std::function<void()> work);
  /// From the thread itself. It ends early if `wake` has been called since the last pause.
  void pause(Duration most);
  void wake();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
