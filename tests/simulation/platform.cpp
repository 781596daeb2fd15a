#include "simulation/platform.hpp"

#include <csignal>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "base/platform/clocks.hpp"
#include "base/platform/process.hpp"
#include "base/platform/random.hpp"
#include "base/platform/thread.hpp"
#include "server/telemetry/log.hpp"

namespace muster::net {
namespace {

using namespace simulation;

std::vector<Process*> children;

Process& child_of(pid_t id) {
  return *children.at(static_cast<std::size_t>(id) - 1);
}

}  // namespace

Time steady_now() {
  return world().now();
}

std::uint64_t wall_us() {
  constexpr std::chrono::seconds a_day_in_2027{1'800'000'000};
  const Duration since_1970 =
      a_day_in_2027 + world().now().time_since_epoch() + world().process().machine->clock_ahead;
  return static_cast<std::uint64_t>(since_1970 / 1us);
}

void sleep_for(Duration time) {
  world().sleep(time);
}

void fill_randomly(std::span<std::byte> bytes) {
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(world().below(256));
}

struct Thread::Parts {
  Fiber* fiber = nullptr;
  Fiber* joiner = nullptr;
  bool is_woken = false;
};

Thread::Thread() : parts_{std::make_unique<Parts>()} {}

Thread::~Thread() {
  parts_->joiner = &world().fiber();
  while (parts_->fiber != nullptr) world().wait_until(Time::max());
}

void Thread::start(std::function<void()> work) {
  parts_->fiber = &world().start_fiber(world().process(), [this, work = std::move(work)] {
    work();
    parts_->fiber = nullptr;
    if (parts_->joiner != nullptr) world().wake(*parts_->joiner);
  });
}

void Thread::pause(Duration most) {
  if (!parts_->is_woken) world().wait_until(world().now() + most);
  parts_->is_woken = false;
}

void Thread::wake() {
  parts_->is_woken = true;
  if (parts_->fiber != nullptr) world().wake(*parts_->fiber);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the product's signature.
pid_t start_process(std::vector<std::string> /*arguments*/, std::vector<std::string> variables) {
  children.push_back(&world().start_process(
      fmt::format("game {}", children.size() + 1), *world().process().machine,
      [all = std::move(variables)] { spawned_program(all); }));
  return static_cast<pid_t>(children.size());
}

bool has_exited(pid_t child) {
  return !child_of(child).is_alive;
}

void signal_group(pid_t child, int /*signal*/) {
  World::end_process(child_of(child));
}

int kill_and_reap(pid_t child) {
  signal_group(child, SIGKILL);
  return 0;
}

ForkedResult run_forked(const std::function<std::string()>& function) {
  return [bytes = function(), done_at = world().now() + world().between(0s, 2s),
          fails = world().one_in(20)] {
    if (world().now() < done_at) return std::optional<std::string_view>{};
    if (fails) throw std::runtime_error{"the forked process was killed"};
    return std::optional<std::string_view>{bytes};
  };
}

struct Log::Writer {};

Log::Log(Level least) : least_{least} {}

Log::~Log() = default;

void Log::write(Level level, std::string_view event, Fields fields) const {
  if (!shows(level)) return;
  world().on_log(world().process(), event);
  if (!world().is_verbose()) return;
  std::string line{event};
  for (const Field& field : fields)
    std::visit([&](const auto& value) { line += fmt::format(" {}={}", field.name, value); },
               field.value);
  world().tell(line);
}

}  // namespace muster::net
