#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "server/storage/durable_log.hpp"
#include "server/storage/lease.hpp"

namespace muster::net {
namespace {

class NatsLog final : public DurableLog {
 public:
  NatsLog(const StorageSettings& settings, const NodeAddress& address)
      : stream_{"MUSTER_" + settings.shard},
        nats_{settings, {stream_, "muster.log." + settings.shard, "muster_leases", settings.shard}},
        lease_{nats_, address, settings.lease_time} {}

  [[nodiscard]] std::string name() const override { return "the stream " + stream_; }

  // The rest is for NATS's own headers.
  [[nodiscard]] std::size_t most_part_bytes() const override {
    return std::clamp<std::size_t>(nats_.most_payload_bytes(), 512, (1U << 19U) + 256) - 256;
  }

  void rewind() override {
    last_ = 0;
    first_kept_ = 0;
    replicas_ = nats_.connect();
    lease_.reconnect();
  }

  // One request for each message keeps up, as the owner also waits for each.
  void read(const Visit& visit) override {
    const auto [first, last] = nats_.sequences();
    if (last < last_) throw std::runtime_error{"the stream has become shorter"};
    if (newest_ && last > *newest_) lease_.note_rival();
    newest_ = last;
    // A reader that starts at the first message misses nothing.
    if (last_ > 0 && last_ + 1 < first && !visit(std::nullopt)) return;
    for (last_ = std::max(last_ + 1, first) - 1; last_ < last; ++last_) {
      if (!visit(nats_.read(last_ + 1))) return;
    }
  }

  [[nodiscard]] bool is_remote() const override { return true; }
  // The replicas of NATS 2.9 can come to differ when leaders are killed in quick succession.
  [[nodiscard]] bool turn_to_another_copy() override {
    if (replicas_ > 1) nats_.ask_for_another_leader();
    return replicas_ > 1;
  }

  [[nodiscard]] std::optional<NodeAddress> claim() override { return lease_.take(); }
  void renew_claim() override {
    lease_.renew();
    trim(32);
  }
  void give_up_claim() override { lease_.give_up(); }

  void append(std::span<const Part> parts, Changes /*changes*/) override {
    for (const Part& part : parts) {
      lease_.renew();
      publish(message_.assign(part.header).append(part.bytes));
      trim(4);
    }
  }

  [[nodiscard]] std::uint64_t end() const override { return last_ + 1; }
  void release_before(std::uint64_t position) override {
    next_to_trim_ = std::max<std::uint64_t>(nats_.sequences().first, 1);
    first_kept_ = position;
  }
  // A request to delete can be lost, so it asks again for what is still there.
  [[nodiscard]] bool wipe_released() override {
    if (next_to_trim_ >= first_kept_) release_before(first_kept_);
    const bool is_done = next_to_trim_ >= first_kept_;
    trim(32);
    return is_done;
  }

 private:
  // A purge would be quicker, but when NATS 2.9 replays one after a restart, it takes the snapshot
  // too. If a request is lost, the log is only longer than it need be.
  void trim(int most) {
    for (; most > 0 && next_to_trim_ < first_kept_; --most) nats_.ask_to_delete(next_to_trim_++);
  }

  // The fence: it is stored only if it follows the last message that this one knows.
  void publish(const std::string& message) {
    newest_ = last_ + 1;  // It may be stored even if no answer comes.
    const std::optional<std::uint64_t> sequence = nats_.append(message, last_);
    if (!sequence) {
      lease_.note_rival();
      throw std::runtime_error{"another node has written to the log"};
    }
    last_ = *sequence;
  }

  const std::string stream_;
  JetStream nats_;
  Lease lease_;
  std::uint64_t last_ = 0;  // The sequence of the last message that was read or appended.
  std::optional<std::uint64_t> newest_;  // Any message after it is news from another writer.
  int replicas_ = 0;
  std::uint64_t next_to_trim_ = 0;
  std::uint64_t first_kept_ = 0;
  std::string message_;
};

}  // namespace

std::unique_ptr<DurableLog> open_nats_log(const StorageSettings& settings,
                                          const NodeAddress& address) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (settings.shard.empty() || settings.shard.size() > 64 ||
      !std::ranges::all_of(settings.shard, is_plain))
    throw std::invalid_argument{"a shard's name has 1 to 64 letters, digits, - and _"};
  return std::make_unique<NatsLog>(settings, address);
}

}  // namespace muster::net
