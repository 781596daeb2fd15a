#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "muster/options.hpp"

namespace muster::matching {

/// The engine's only way to run work in parallel.
class Tasks {
 public:
  /// Runs one job at a time beside the caller. If no other thread takes it up, `wait` does.
  class Helper {
   public:
    explicit Helper(const Tasks& tasks);
    ~Helper();
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;

    /// The last job must have been waited for. A job may call `for_each`.
    void start(const std::function<void()>& job);
    /// A barrier. It returns at once if no job was started, and throws what the job threw.
    void wait();

   private:
    struct Job;

    const Tasks& tasks_;
    std::unique_ptr<Job> job_;
  };

  explicit Tasks(const Options& options);
  ~Tasks();
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;

  /// About how many bodies can run at once. No result may depend on it.
  [[nodiscard]] std::size_t concurrency() const;

  /// Calls `body(0)` to `body(count - 1)` in any order, on any threads, and returns when all have.
  /// The return is a barrier. A body may call this again.
  template <class Body>
  void for_each(std::size_t count, const Body& body) const {
    if (count > 1 && !serial_) {
      in_parallel(count, std::cref(body));
    } else {
      for (std::size_t index = 0; index < count; ++index) body(index);
    }
  }

 private:
  struct Arena;

  void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) const;

  bool serial_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace muster::matching
