#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/storage/durable_log.hpp"
#include "server/storage/jetstream.hpp"

namespace muster::net {

/// Says who owns a shard: an entry of a key-value bucket, which expires unless its holder writes it
/// again. It only spares the others from trying: what keeps them out is the log's sequence. The
/// bucket has elections and faults of its own, so while it fails, whoever writes the log goes on.
class Lease {
 public:
  /// `lifetime` is for the bucket, if this has to make it.
  Lease(JetStream& nats, const NodeAddress& address, Duration lifetime);

  /// Call it for each new connection. Only the first time, it throws if the bucket fails.
  void reconnect();

  /// Takes it, or else returns its holder's address.
  [[nodiscard]] std::optional<NodeAddress> take();
  void renew();
  void give_up();

  /// Another has written to the log, and so counts as the holder until it has long been silent.
  void note_rival();

 private:
  enum class Entry : std::uint8_t { unreadable, absent_or_ours, given_up, anothers };

  void open_bucket();
  [[nodiscard]] Entry read();
  bool write(const std::string& value);

  JetStream& nats_;
  const std::string holder_;  // "PROCESS,API ADDRESS". Earlier releases know only the space.
  Duration lifetime_;
  bool has_ever_opened_ = false;
  bool is_open_ = false;
  std::uint64_t revision_ = 0;  // 0 if there is no entry.
  bool is_held_ = false;
  Time renew_at_{};
  std::optional<Time> rival_heard_at_;  // Empty until one is heard, and from taking the lease on.
  NodeAddress rivals_address_;
};

}  // namespace muster::net
