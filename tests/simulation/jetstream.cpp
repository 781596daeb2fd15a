#include "server/storage/jetstream.hpp"

#include <stdexcept>

#include "simulation/platform.hpp"

// A stand-in for NATS with one replica, which loses nothing that it has acknowledged.
namespace muster::net {
namespace {

using namespace simulation;

struct Nats {
  std::map<std::uint64_t, std::string> messages;
  std::uint64_t last = 0;
  JetStream::Entry lease;
  Time lease_ends_at{};
  Duration lease_time{};

  [[nodiscard]] bool has_lease() const { return world().now() < lease_ends_at; }
} nats;

bool is_flaky(std::uint64_t one_in) {
  return world().now() < faults.nats_flaky_until && world().one_in(one_in);
}

void travel() {
  world().sleep(world().between(100us, 2ms));
  if (world().now() >= faults.nats_down_until && !is_flaky(60)) return;
  world().sleep(world().one_in(2) ? 2s : 0s);
  throw std::runtime_error{"NATS: no answer"};
}

/// The request and the answer can each be lost.
template <class Effect>
auto ask(const Effect& effect) {
  travel();
  auto answer = effect();
  travel();
  return answer;
}

}  // namespace

struct JetStream::Parts {};

// NOLINTBEGIN(readability-convert-member-functions-to-static,performance-unnecessary-value-param):
// these are the product's signatures.

JetStream::JetStream(const StorageSettings& /*settings*/, Names /*names*/) {}

JetStream::~JetStream() = default;

int JetStream::connect() {
  return ask([] { return 1; });
}

// Small, so that many batches have several parts.
std::size_t JetStream::most_payload_bytes() const {
  return 2048;
}

JetStream::Sequences JetStream::sequences() {
  return ask([] {
    return Sequences{nats.messages.empty() ? 0 : nats.messages.begin()->first, nats.last};
  });
}

// The newest message is the one that an early read misses.
std::optional<std::string> JetStream::read(std::uint64_t sequence) {
  return ask([&]() -> std::optional<std::string> {
    const auto message = nats.messages.find(sequence);
    if (message == nats.messages.end() || is_flaky(sequence == nats.last ? 2 : 200))
      return std::nullopt;
    return message->second;
  });
}

std::optional<std::uint64_t> JetStream::append(std::string_view message, std::uint64_t last) {
  return ask([&]() -> std::optional<std::uint64_t> {
    if (last != nats.last) return std::nullopt;
    nats.messages[++nats.last] = message;
    return nats.last;
  });
}

// Some requests are lost, which leaves holes behind the first message.
void JetStream::ask_to_delete(std::uint64_t sequence) {
  if (!world().one_in(300)) nats.messages.erase(sequence);
}

void JetStream::ask_for_another_leader() {}

Duration JetStream::open_bucket(Duration lifetime) {
  return ask([&] { return nats.lease_time = lifetime; });
}

std::optional<JetStream::Entry> JetStream::get() {
  return ask(
      [] { return nats.has_lease() && !is_flaky(20) ? std::optional{nats.lease} : std::nullopt; });
}

std::uint64_t JetStream::put(const std::string& value, std::uint64_t revision) {
  return ask([&] {
    if (revision != (nats.has_lease() ? nats.lease.revision : 0))
      throw std::runtime_error{"NATS: the lease has changed"};
    nats.lease = {value, nats.lease.revision + 1};
    nats.lease_ends_at = world().now() + nats.lease_time;
    return nats.lease.revision;
  });
}

// NOLINTEND(readability-convert-member-functions-to-static,performance-unnecessary-value-param)

}  // namespace muster::net
