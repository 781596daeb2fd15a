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

class Receiver {
 public:
  Receiver(Ingress& ingress, std::size_t senders) : ingress_{ingress}, next_numbers_(senders) {}

  void drain() {
    ingress_.drain([this](std::span<std::byte* const> commands) {
      for (const std::byte* command : commands) receive(command);
    });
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
    const auto bytes = std::as_bytes(std::span{&message, 1}).first(message.bytes());
    if (const auto stamp = ingress.push(bytes, Ingress::Access::ordinary)) {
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
  Ingress ingress{std::size_t{8} << 20U, senders};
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
  const Message message;
  const auto push = [&] {
    return ingress.push(std::as_bytes(std::span{&message, 1}).first(32), Ingress::Access::ordinary);
  };
  ASSERT_TRUE(push());
  for (int drain = 0; drain < 3; ++drain) {
    std::size_t applied = 0;
    ingress.drain([&](std::span<std::byte* const> commands) {
      applied += commands.size();
      EXPECT_TRUE(push());
    });
    EXPECT_EQ(applied, 1);
  }
}

}  // namespace
}  // namespace muster::matching
