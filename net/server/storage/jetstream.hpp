#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/config/settings.hpp"

namespace muster::net {

/// All that the project uses of NATS: one stream, and one key of a bucket. No call waits for more
/// than two seconds, and each throws `std::runtime_error` if it fails. One thread at a time.
class JetStream {
 public:
  struct Names {
    std::string stream;
    std::string subject;
    std::string bucket;
    std::string key;
  };
  struct Sequences {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };
  struct Entry {
    std::string value;
    std::uint64_t revision = 0;
  };

  /// Throws `std::invalid_argument` if a file of the settings cannot be used.
  JetStream(const StorageSettings& settings, Names names);
  ~JetStream();
  JetStream(const JetStream&) = delete;
  JetStream& operator=(const JetStream&) = delete;

  /// Makes a new connection, and the stream if it is missing. Returns its number of replicas.
  int connect();
  [[nodiscard]] std::size_t most_payload_bytes() const;

  [[nodiscard]] Sequences sequences();
  /// Empty for "no message found", which NATS also says when its own read has failed.
  [[nodiscard]] std::optional<std::string> read(std::uint64_t sequence);
  /// Returns its sequence, or nothing if the stream does not end at `last`.
  [[nodiscard]] std::optional<std::uint64_t> append(std::string_view message, std::uint64_t last);
  // These two await no answer, and do not throw.
  void ask_to_delete(std::uint64_t sequence);
  void ask_for_another_leader();

  /// Makes it if it is missing, and returns the lifetime that its entries have.
  Duration open_bucket(Duration lifetime);
  // These two need the bucket to be open on this connection.
  [[nodiscard]] std::optional<Entry> get();
  /// Only if the entry has that revision, which is 0 if it is absent. Returns the new one.
  [[nodiscard]] std::uint64_t put(const std::string& value, std::uint64_t revision);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::net
