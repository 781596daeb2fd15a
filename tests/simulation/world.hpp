#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "muster/types.hpp"

// A simulation of whole servers, their clients and their game servers, on virtual time. It links
// the product's own code, and defines the functions of net/base/platform, the log and JetStream in
// place of the product's. Every thread is a fiber of one real thread, and every choice comes from
// one generator, so a seed replays exactly.
namespace muster::simulation {

using namespace std::chrono_literals;

struct Machine {
  Duration clock_ahead{};
};

struct Fiber;

struct Process {
  std::string name;
  Machine* machine = nullptr;
  bool is_alive = true;
  std::vector<Fiber*> fibers{};  ///< The first is its main thread.
  std::vector<std::function<void()>> on_exit{};
};

/// One exists at a time, and is never taken apart: a seed runs in a process of its own. So a killed
/// process can simply never run again.
class World {
 public:
  World(std::uint64_t seed, bool is_verbose);
  [[nodiscard]] static World& get();

  /// Until `finish` or `fail` ends the real process.
  [[noreturn]] void run();
  [[noreturn]] static void finish();
  [[noreturn]] void fail(const std::string& fault) const;
  void require(bool is_so, const std::string& fault) const {
    if (!is_so) fail(fault);
  }
  /// Prints it, in a replay.
  void tell(std::string_view what) const;
  [[nodiscard]] bool is_verbose() const { return is_verbose_; }

  [[nodiscard]] Time now() const { return now_; }
  /// Work takes time, or a loop that always has some would stop the clock.
  void spend(Duration time) { now_ += time; }
  /// It runs outside every fiber, so it must not wait.
  void after(Duration time, std::function<void()> event);

  [[nodiscard]] std::uint64_t below(std::uint64_t end) { return random_() % end; }
  [[nodiscard]] bool one_in(std::uint64_t chances) { return below(chances) == 0; }
  [[nodiscard]] Duration between(Duration least, Duration most);

  Process& start_process(std::string name, Machine& machine, std::function<void()> main);
  static void end_process(Process& process);
  Fiber& start_fiber(Process& process, std::function<void()> work);
  /// A fiber that is held does not run, whatever wakes it.
  void hold(Fiber& fiber, bool is_held);
  void wake(Fiber& fiber);

  // From a fiber.

  [[nodiscard]] Fiber& fiber() const { return *running_; }
  [[nodiscard]] Process& process() const;
  /// Until then, or until it is woken.
  void wait_until(Time time);
  void sleep(Duration time);

  /// Hears of each line that a server logs.
  std::function<void(const Process&, std::string_view event)> on_log;

 private:
  void resume(Fiber& fiber, std::uint64_t wait);
  void suspend();
  static void enter();

  const std::uint64_t seed_;
  const bool is_verbose_;
  std::mt19937_64 random_;
  Time now_{1h};
  std::multimap<Time, std::function<void()>> events_;
  std::deque<Process> processes_;
  Fiber* running_ = nullptr;
};

[[nodiscard]] inline World& world() {
  return World::get();
}

}  // namespace muster::simulation
