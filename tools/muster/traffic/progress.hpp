#pragma once

#include <chrono>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

namespace muster::cli {

/// One line on standard error that is rewritten in place, and wiped at the end. It appears only on
/// a terminal, and only once the work has taken long enough to wonder about.
class Progress {
 public:
  /// Pass false if something else writes to the terminal meanwhile.
  explicit Progress(bool wanted) : enabled_{wanted && isatty(STDERR_FILENO) == 1} {}
  ~Progress() { wipe(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `describe()` gives the line. It is called at most ten times a second.
  template <class Describe>
  void update(const Describe& describe) {
    if (!enabled_ || Clock::now() < next_update_) return;
    next_update_ = Clock::now() + std::chrono::milliseconds{100};
    fmt::print(stderr, "\r{}\x1B[K", describe());
    shown_ = true;
  }

  void wipe() {
    if (shown_) std::fputs("\r\x1B[K", stderr);
    shown_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const bool enabled_;
  Clock::time_point next_update_ = Clock::now() + std::chrono::milliseconds{250};
  bool shown_ = false;
};

}  // namespace muster::cli
