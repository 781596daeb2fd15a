// Stands in for engine/machine/tasks.cpp under ThreadSanitizer, which cannot see how a stock
// oneTBB orders its tasks. The same bodies run on plain threads, with the same barriers and no
// others.

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

#include "machine/tasks.hpp"

namespace muster::matching {

struct Tasks::Arena {
  std::size_t threads;
};

Tasks::Tasks(const Options& options)
    : serial_{options.threads == 1},
      arena_{std::make_unique<Arena>(Arena{options.threads == 0 ? 2 : options.threads})} {}

Tasks::~Tasks() = default;

std::size_t Tasks::concurrency() const {
  return arena_->threads;
}

void Tasks::in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) const {
  const std::size_t stride = std::min(count, arena_->threads);
  std::vector<std::jthread> threads;
  for (std::size_t first = 0; first < stride; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t index = first; index < count; index += stride) body(index);
    });
  }
}

struct Tasks::Helper::Job {
  std::future<void> done;
};

Tasks::Helper::Helper(const Tasks& tasks) : tasks_{tasks}, job_{std::make_unique<Job>()} {}

Tasks::Helper::~Helper() = default;

void Tasks::Helper::start(const std::function<void()>& job) {
  if (tasks_.serial_) return job();
  job_->done = std::async(std::launch::async, job);
}

void Tasks::Helper::wait() {
  if (job_->done.valid()) job_->done.get();
}

}  // namespace muster::matching
