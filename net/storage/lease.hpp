#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "storage/nats.hpp"

namespace muster::net {

/// Says who owns a shard: an entry of a key-value bucket, which expires unless its holder writes it
/// again. It only spares the others from trying. What keeps a former owner out is the log's
/// sequence.
class Lease {
 public:
  Lease(std::string shard, const std::string& address);

  /// Opens the bucket, or makes it with this time to live. All other calls need that, until
  /// `close`.
  void open(jsCtx& jetstream, int replicas, Duration lifetime);
  void close() { bucket_.reset(); }

  /// Takes it, or else returns its holder's address.
  [[nodiscard]] std::optional<std::string> take();
  /// Throws if it is another's by now.
  void renew();
  void give_up();

 private:
  natsStatus write(const std::string& value);

  const std::string shard_;
  const std::string holder_;  // This process, and then its address.
  nats::Owned<kvStore, kvStore_Destroy> bucket_;
  Duration between_renewals_{};
  std::uint64_t revision_ = 0;
  Time renew_at_{};
};

}  // namespace muster::net
