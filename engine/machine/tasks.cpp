#include "machine/tasks.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace muster::matching {

namespace {

// So that cancelling a task group of the host's cannot cut a tick short.
constexpr auto isolated = tbb::task_group_context::isolated;

/// Marks the thread as running a task, for as long as it lives.
class Inside {
 public:
  static inline thread_local const Tasks* tasks = nullptr;

  explicit Inside(const Tasks* owner) : outer_{std::exchange(tasks, owner)} {}
  ~Inside() { tasks = outer_; }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

 private:
  const Tasks* outer_;
};

}  // namespace

/// With neither, work runs in whichever arena the caller is in.
struct Tasks::Arena {
  decltype(Options::run_in_arena) hosts;
  std::optional<tbb::task_arena> own;

  void execute(const std::function<void()>& work) {
    if (hosts) return hosts(work);
    if (own) return own->execute(work);
    work();
  }
};

Tasks::Tasks(const Options& options)
    : serial_{options.threads == 1 && !options.run_in_arena}, arena_{std::make_unique<Arena>()} {
  arena_->hosts = options.run_in_arena;
  if (options.threads > 1 && !options.run_in_arena) {
    // An arena that asks for more than the global limit makes oneTBB print a warning.
    const std::size_t allowed =
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    arena_->own.emplace(static_cast<int>(std::min(options.threads, allowed)));
  }
}

Tasks::~Tasks() = default;

std::size_t Tasks::concurrency() const {
  int threads = 1;
  const auto ask = [&] { threads = tbb::this_task_arena::max_concurrency(); };
  if (!serial_) Inside::tasks == this ? ask() : arena_->execute(ask);
  return static_cast<std::size_t>(threads);
}

void Tasks::in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) const {
  const auto task = [&](std::size_t index) {
    const Inside inside{this};
    body(index);
  };
  const auto run_all = [&] {
    tbb::task_group_context context{isolated};
    tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner{}, context);
  };
  // A task is in the arena already, and the host's way in is the owner's alone.
  Inside::tasks == this ? run_all() : arena_->execute(run_all);
}

struct Tasks::Helper::Job {
  tbb::task_group_context context{isolated};
  tbb::task_group group{context};
};

Tasks::Helper::Helper(const Tasks& tasks) : tasks_{tasks} {}

// A job is left only after `std::bad_alloc`, and then a second exception tells nothing new.
Tasks::Helper::~Helper() {
  try {
    wait();
  } catch (...) {
    return;
  }
}

void Tasks::Helper::start(const std::function<void()>& job) {
  if (tasks_.serial_) return job();
  job_ = std::make_unique<Job>();
  tasks_.arena_->execute([&] {
    job_->group.run([this, job] {
      const Inside inside{&tasks_};
      job();
    });
  });
}

void Tasks::Helper::wait() {
  if (const std::unique_ptr<Job> job = std::move(job_)) {
    tasks_.arena_->execute([&] { job->group.wait(); });
  }
}

}  // namespace muster::matching
