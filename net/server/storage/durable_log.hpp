#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "server/config/settings.hpp"
#include "server/telemetry/log.hpp"
#include "server/telemetry/metrics.hpp"

namespace muster::net {

/// Another program holds the store. Nothing was done, and the same call may be made again.
class StoreLocked : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where others reach a node. Either is empty if it is not known.
struct NodeAddress {
  std::string protocol{};  ///< HOST:PORT.
  std::string api{};       ///< A URL without a path.
};

/// Where the parts of batches are kept, in order. Every call may block, and throws
/// `std::runtime_error` if it fails; `store::Unreadable` means that this copy is of no use. One
/// thread at a time.
class DurableLog {
 public:
  /// A piece of a batch, behind its header.
  struct Part {
    std::string header;
    std::string_view bytes;
  };
  /// The records for a log that keeps tables beside it.
  struct Changes {
    std::string_view batch{};    ///< What the parts hold. Empty if they are of a snapshot.
    std::string_view history{};  ///< What no part holds, as a table keeps it.
  };
  /// It gets a part with its header in front, or nothing for one that should be there and is not.
  using Visit = std::function<bool(std::optional<std::string_view> part)>;

  virtual ~DurableLog() = default;

  /// For messages. It has no secret.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t most_part_bytes() const = 0;

  /// The next `read` starts at the oldest part.
  virtual void rewind() = 0;
  /// Visits the parts that are new since the last call, while `visit` returns true.
  virtual void read(const Visit& visit) = 0;

  /// Whether what it lacks now may yet come back.
  [[nodiscard]] virtual bool is_remote() const { return false; }
  /// After a bad read: has another replica serve, if there is one. It does not throw.
  [[nodiscard]] virtual bool turn_to_another_copy() { return false; }

  /// Becomes the only writer, or else returns the address of the one who is.
  [[nodiscard]] virtual std::optional<NodeAddress> claim() = 0;
  /// A writer calls it at least every second.
  virtual void renew_claim() = 0;
  virtual void give_up_claim() = 0;

  /// Returns once they are durable. It fails if another has appended since this one last read or
  /// did.
  virtual void append(std::span<const Part> parts, Changes changes) = 0;
  /// Where the next part will lie.
  [[nodiscard]] virtual std::uint64_t end() const = 0;
  /// The parts before that are no longer needed. Later calls delete them, a few at a time.
  virtual void release_before(std::uint64_t position) = 0;
  /// Takes a short step towards leaving nothing of the released parts. True once that is so.
  [[nodiscard]] virtual bool wipe_released() = 0;
};

/// Locks the folder, and throws if another has it or its format is unknown.
[[nodiscard]] std::unique_ptr<DurableLog> open_sqlite_log(const StorageSettings& settings,
                                                          const Log& log, Metrics& metrics);
/// It connects when it is first used. Others are told `address` while it is the writer. Throws
/// `std::invalid_argument` for settings that cannot work.
[[nodiscard]] std::unique_ptr<DurableLog> open_nats_log(const StorageSettings& settings,
                                                        const NodeAddress& address);

}  // namespace muster::net
