#include "matching/intake/ingress.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include <gtest/gtest.h>

namespace muster::matching {
namespace {

/// A command of varying length, whose every word can be checked.
struct Message {
  Ingress::Stamp stamp = 0;
  std::uint64_t sender = 0;
  std::uint64_t number = 0;
  std::uint64_t follows = 0;  ///< The stamp of some command that had returned before this began.
  std::array<std::uint64_t, 40> filling{};

  [[nodiscard]] std::size_t words() const { return number * 7 % 32; }
  [[nodiscard]] std::size_t bytes() const { return offsetof(Message, filling) + 8 * words(); }
};

std::optional<Ingress::Stamp> push(Ingress& ingress, Message message,
                                   Ingress::Access access = Ingress::Access::ordinary) {
  return ingress.push(message.bytes(), access, [&](std::byte* place, Ingress::Stamp stamp) {
    message.stamp = stamp;
    std::memcpy(place, &message, message.bytes());
  });
}

template <class Visit>
void drain(Ingress& ingress, const Visit& visit) {
  ingress.begin_drain();
  for (Ingress::Batch batch; ingress.take(batch, 100);)
    std::ranges::for_each(batch.commands, visit);
  ingress.recycle();
  ingress.end_drain();
}

std::vector<Ingress::Stamp> drain_stamps(Ingress& ingress) {
  std::vector<Ingress::Stamp> stamps;
  drain(ingress, [&](const std::byte* command) {
    std::memcpy(&stamps.emplace_back(), command, sizeof(Ingress::Stamp));
  });
  return stamps;
}

class Receiver {
 public:
  Receiver(Ingress& ingress, std::size_t senders) : ingress_{ingress}, next_numbers_(senders) {}

  void drain() {
    matching::drain(ingress_, [this](const std::byte* command) { receive(command); });
  }

  [[nodiscard]] const std::vector<std::uint64_t>& received() const { return next_numbers_; }

 private:
  void receive(const std::byte* command) {
    Message message;
    std::memcpy(static_cast<void*>(&message), command, offsetof(Message, filling));
    std::memcpy(static_cast<void*>(&message), command, message.bytes());
    ASSERT_EQ(message.number, next_numbers_.at(message.sender)++);
    ASSERT_EQ(std::ranges::count(message.filling, message.number + 1), message.words());
    applied_.resize(std::max<std::size_t>(applied_.size(), message.stamp + 1));
    ASSERT_TRUE(message.follows == 0 || applied_.at(message.follows));
    ASSERT_FALSE(applied_[message.stamp]);
    applied_[message.stamp] = true;
  }

  Ingress& ingress_;
  std::vector<std::uint64_t> next_numbers_;
  std::vector<bool> applied_;
};

void send(Ingress& ingress, std::size_t sender, std::uint64_t count,
          std::atomic<Ingress::Stamp>& last_returned) {
  for (std::uint64_t number = 0; number < count;) {
    Message message{.sender = sender, .number = number, .follows = last_returned};
    std::fill_n(message.filling.begin(), message.words(), number + 1);
    if (const auto stamp = push(ingress, message)) {
      last_returned = *stamp;
      ++number;
    } else {
      std::this_thread::yield();
    }
  }
}

// With more threads than cores, some are preempted between taking a stamp and pushing.
TEST(Ingress, DeliversEachCommandOnceWholeAndAfterAllThatItFollows) {
  constexpr std::size_t senders = 8;
  constexpr std::uint64_t each = 30'000;
  Ingress ingress{std::size_t{1} << 20U, 2};
  Receiver receiver{ingress, senders};
  std::atomic<Ingress::Stamp> last_returned = 0;
  std::atomic<std::size_t> running = senders;
  std::vector<std::jthread> threads;
  for (std::size_t sender = 0; sender < senders; ++sender) {
    threads.emplace_back([&, sender] {
      send(ingress, sender, each, last_returned);
      --running;
    });
  }
  while (running > 0) receiver.drain();
  receiver.drain();
  EXPECT_EQ(receiver.received(), std::vector(senders, each));
}

TEST(Ingress, TakesMoreThreadsThanItWasPreparedFor) {
  constexpr std::size_t senders = 40;
  Ingress ingress{Ingress::least_bytes, 1};
  std::atomic<Ingress::Stamp> last_returned = 0;
  std::vector<std::jthread> threads;
  for (std::size_t sender = 0; sender < senders; ++sender) {
    threads.emplace_back([&, sender] { send(ingress, sender, 3, last_returned); });
  }
  threads.clear();
  Receiver receiver{ingress, senders};
  receiver.drain();
  EXPECT_EQ(receiver.received(), std::vector<std::uint64_t>(senders, 3));
}

TEST(Ingress, LeavesWhatIsPushedDuringADrainForTheNext) {
  Ingress ingress{Ingress::least_bytes, 1};
  ASSERT_TRUE(push(ingress, {}));
  for (int round = 0; round < 3; ++round) {
    std::size_t applied = 0;
    drain(ingress, [&](const std::byte* /*command*/) {
      ++applied;
      EXPECT_TRUE(push(ingress, {}));
    });
    EXPECT_EQ(applied, 1);
  }
}

TEST(Ingress, GoesPastAStalledPushAndKeepsItsPageUntilItArrives) {
  Ingress ingress{Ingress::least_bytes, 1};
  const auto stalled =
      ingress.push(200, Ingress::Access::ordinary, [&](std::byte* place, Ingress::Stamp stamp) {
        std::memcpy(place, &stamp, sizeof stamp);
        for (int others = 0; others < 20'000; ++others) {
          const std::vector pushed{push(ingress, {.number = 3}).value()};
          ASSERT_EQ(drain_stamps(ingress), pushed);
        }
      });
  const auto next = push(ingress, {});
  EXPECT_EQ(drain_stamps(ingress), (std::vector{stalled.value(), next.value()}));
  EXPECT_TRUE(drain_stamps(ingress).empty());
}

TEST(Ingress, TakesExemptCommandsFarBeyondItsCapacityAndStillHasRoomForCancels) {
  Ingress ingress{Ingress::least_bytes, 1};
  for (int round = 0; round < 2; ++round) {
    std::vector<Ingress::Stamp> pushed;
    for (std::uint64_t number = 0; number < 20'000; ++number)
      pushed.push_back(push(ingress, {.number = number}, Ingress::Access::exempt).value());
    EXPECT_FALSE(push(ingress, {}));
    pushed.push_back(push(ingress, {}, Ingress::Access::reserve).value());
    EXPECT_EQ(drain_stamps(ingress), pushed);
  }
}

TEST(Ingress, HasRoomForTheLargestCommandWhereverItsPageEnds) {
  Ingress ingress{Ingress::least_bytes, 1};
  for (Ingress::Stamp start = 500; start < 1'000'000'000; start = 3 * start + 2000) {
    ingress.skip_to(start);
    const auto stamp =
        ingress.push(32768, Ingress::Access::ordinary, [](std::byte* place, Ingress::Stamp own) {
          std::memset(place, 1, 32768);
          std::memcpy(place, &own, sizeof own);
        });
    ASSERT_GE(stamp.value(), start);
    EXPECT_EQ(drain_stamps(ingress), std::vector{*stamp});
  }
}

}  // namespace
}  // namespace muster::matching
