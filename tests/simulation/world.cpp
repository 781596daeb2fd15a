#include "simulation/world.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <cxxabi.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/numbers.hpp"

// AddressSanitizer has to be told of each change of stack. Without it, these are null.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace muster::simulation {

struct Context {
  ucontext_t registers{};
  const void* stack = nullptr;
  std::size_t size = 0;
  /// The runtime's list of exceptions that are being handled, which it keeps for each real thread.
  std::array<char, sizeof(void*) + sizeof(unsigned)> exceptions{};
};

namespace {

constexpr std::size_t stack_bytes = std::size_t{1} << 20U;

World* the_world = nullptr;
Context scheduler;

void switch_context(Context& from, Context& to) {
  void* const exceptions = abi::__cxa_get_globals();
  std::memcpy(from.exceptions.data(), exceptions, from.exceptions.size());
  std::memcpy(exceptions, to.exceptions.data(), to.exceptions.size());
  void* frames = nullptr;
  const bool is_sanitized = __sanitizer_start_switch_fiber != nullptr;
  if (is_sanitized) __sanitizer_start_switch_fiber(&frames, to.stack, to.size);
  swapcontext(&from.registers, &to.registers);
  if (is_sanitized) __sanitizer_finish_switch_fiber(frames, nullptr, nullptr);
}

}  // namespace

struct Fiber {
  Process& process;
  std::function<void()> work;
  Context context{};
  std::uint64_t waits = 0;  ///< A wake for an earlier wait is void.
  bool is_held = false;
  bool is_due = false;
  bool is_done = false;
};

World::World(std::uint64_t seed, bool is_verbose)
    : seed_{seed}, is_verbose_{is_verbose}, random_{seed} {
  the_world = this;
}

World& World::get() {
  return *the_world;
}

void World::run() {
  while (!events_.empty()) {
    const auto event = events_.extract(events_.begin());
    now_ = std::max(now_, event.key());
    event.mapped()();
  }
  fail("everything waits for ever");
}

void World::finish() {
  std::fflush(stdout);
  std::_Exit(EXIT_SUCCESS);
}

void World::fail(const std::string& fault) const {
  fmt::print("Seed {}, at {:.3f} s: {}\n", seed_, net::seconds_of(now_ - Time{1h}), fault);
  std::fflush(stdout);
  std::_Exit(EXIT_FAILURE);
}

void World::tell(std::string_view what) const {
  if (is_verbose_)
    fmt::print("{:10.6f} {:<10} {}\n", net::seconds_of(now_ - Time{1h}),
               running_ == nullptr ? "" : process().name, what);
}

void World::after(Duration time, std::function<void()> event) {
  events_.emplace(now_ + time, std::move(event));
}

Duration World::between(Duration least, Duration most) {
  return least + Duration{below(static_cast<std::uint64_t>((most - least).count()) + 1)};
}

Process& World::start_process(std::string name, Machine& machine, std::function<void()> main) {
  Process& process = processes_.emplace_back(Process{std::move(name), &machine});
  start_fiber(process, [&process, main = std::move(main)] {
    main();
    end_process(process);
  });
  return process;
}

void World::end_process(Process& process) {
  process.is_alive = false;
  for (const auto& close : std::exchange(process.on_exit, {})) close();
}

Fiber& World::start_fiber(Process& process, std::function<void()> work) {
  Fiber& fiber = *process.fibers.emplace_back(new Fiber{process, std::move(work)});
  void* const stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  fiber.context.stack = stack;
  fiber.context.size = stack_bytes;
  getcontext(&fiber.context.registers);
  fiber.context.registers.uc_stack = {stack, 0, stack_bytes};
  makecontext(&fiber.context.registers, enter, 0);
  wake(fiber);
  return fiber;
}

void World::enter() {
  if (__sanitizer_finish_switch_fiber != nullptr)
    __sanitizer_finish_switch_fiber(nullptr, &scheduler.stack, &scheduler.size);
  World& self = get();
  try {
    self.fiber().work();
  } catch (const std::exception& fault) {
    self.fail(self.process().name + " ended with: " + fault.what());
  }
  self.fiber().is_done = true;
  self.suspend();
}

void World::hold(Fiber& fiber, bool is_held) {
  fiber.is_held = is_held;
  if (!is_held && std::exchange(fiber.is_due, false)) wake(fiber);
}

void World::wake(Fiber& fiber) {
  if (&fiber != running_) after({}, [this, &fiber] { resume(fiber, fiber.waits); });
}

void World::resume(Fiber& fiber, std::uint64_t wait) {
  if (wait != fiber.waits || fiber.is_done || !fiber.process.is_alive) return;
  fiber.is_due = fiber.is_held;
  if (fiber.is_held) return;
  ++fiber.waits;
  running_ = &fiber;
  switch_context(scheduler, fiber.context);
  running_ = nullptr;
}

void World::suspend() {
  switch_context(running_->context, scheduler);
}

Process& World::process() const {
  return running_->process;
}

void World::wait_until(Time time) {
  if (time != Time::max())
    events_.emplace(time,
                    [&waiting = fiber(), wait = fiber().waits] { get().resume(waiting, wait); });
  suspend();
}

void World::sleep(Duration time) {
  for (const Time end = now_ + time; now_ < end;) wait_until(end);
}

}  // namespace muster::simulation
