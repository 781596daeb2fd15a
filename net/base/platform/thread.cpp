#include "base/platform/thread.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace muster::net {

struct Thread::Parts {
  std::mutex mutex;
  std::condition_variable woken;
  bool is_woken = false;
  std::thread thread;
};

Thread::Thread() : parts_{std::make_unique<Parts>()} {}

Thread::~Thread() {
  if (parts_->thread.joinable()) parts_->thread.join();
}

void Thread::start(std::function<void()> work) {
  parts_->thread = std::thread{std::move(work)};
}

void Thread::pause(Duration most) {
  std::unique_lock lock{parts_->mutex};
  parts_->woken.wait_for(lock, most, [this] { return parts_->is_woken; });
  parts_->is_woken = false;
}

void Thread::wake() {
  const std::scoped_lock lock{parts_->mutex};
  parts_->is_woken = true;
  parts_->woken.notify_one();
}

}  // namespace muster::net
