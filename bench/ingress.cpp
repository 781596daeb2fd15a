// Threads submit as fast as they can while the owner ticks, with and without a lock in their way.

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "harness.hpp"
#include "workload.hpp"

namespace muster::bench {
namespace {

constexpr std::size_t calls = 1'000'000;
/// Reading the clock takes as long as a call, so only some are timed.
constexpr std::size_t timed_one_in = 16;

struct AdmissionCounter : Listener {
  void on_accepted(const Accepted& /*event*/) override { ++accepted; }
  std::size_t accepted = 0;
};

class LockFreeDoor {
 public:
  explicit LockFreeDoor(Matchmaker& matchmaker) : matchmaker_{matchmaker} {}
  bool submit(const Player& player) {
    return static_cast<bool>(matchmaker_.enqueue({.players = {&player, 1}}));
  }
  static void let_in() {}

 private:
  Matchmaker& matchmaker_;
};

/// The usual way. The owner holds the lock only to swap the deque for an empty one. The tickets are
/// then validated and encoded on its thread, so a call does less than a lock-free one.
class LockedDoor {
 public:
  explicit LockedDoor(Matchmaker& matchmaker) : inner_{matchmaker} {}

  bool submit(const Player& player) {
    const std::scoped_lock lock{mutex_};
    waiting_.push_back(player);
    return true;
  }

  void let_in() {
    std::deque<Player> taken;
    {
      const std::scoped_lock lock{mutex_};
      taken.swap(waiting_);
    }
    for (const Player& player : taken) inner_.submit(player);
  }

 private:
  LockFreeDoor inner_;
  std::mutex mutex_;
  std::deque<Player> waiting_;
};

template <class Door>
void produce(Door& door, const Population& population, std::size_t first, std::size_t step,
             std::span<double> timings) {
  for (std::size_t ticket = first; ticket < calls; ticket += step) {
    const Player player{population.party(ticket)[0].id, population.party(ticket)[0].rating};
    const auto call = [&] { door.submit(player); };
    const std::size_t turn = ticket / step;
    if (turn % timed_one_in != 0) {
      call();
    } else {
      timings[turn / timed_one_in * step + first] = seconds_of(call);
    }
  }
}

/// The time is until all are admitted. `calls_per_second` is until the last call has returned.
template <class Door>
void ingress(benchmark::State& state) {
  const auto producers = static_cast<std::size_t>(state.range(0));
  const Population population{duel(), calls};
  Options options = population.options(calls, 1);
  options.submitting_threads = producers + 1;
  std::vector<double> timings(calls / timed_one_in + producers);
  double calling_seconds = 0;
  while (state.KeepRunning()) {
    Matchmaker matchmaker{duel().rules(), options};
    Door door{matchmaker};
    AdmissionCounter listener;
    std::atomic<bool> is_done = false;
    state.SetIterationTime(seconds_of([&] {
      const std::jthread owner{[&] {
        for (bool is_last = false; !is_last;
             std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
          is_last = is_done;
          door.let_in();
          matchmaker.tick(Time{}, listener);
        }
      }};
      calling_seconds += seconds_of([&] {
        std::vector<std::jthread> threads(producers);
        for (std::size_t at = 0; at < producers; ++at)
          threads[at] =
              std::jthread{[&, at] { produce(door, population, at, producers, timings); }};
      });
      is_done = true;
    }));
    if (listener.accepted != calls) return fail(state, "a ticket was not admitted");
  }
  state.counters["calls_per_second"] =
      static_cast<double>(calls) * static_cast<double>(state.iterations()) / calling_seconds;
  state.counters["call_p999_ns"] = 1e9 * percentile(timings, 0.999);
}

void with_producers(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("producers")->Arg(1)->Arg(2)->Arg(8)->Apply(timed_by_hand);
}

BENCHMARK(ingress<LockFreeDoor>)->Name("ingress/lock_free")->Apply(with_producers);
BENCHMARK(ingress<LockedDoor>)->Name("ingress/mutex_and_deque")->Apply(with_producers);

}  // namespace
}  // namespace muster::bench
