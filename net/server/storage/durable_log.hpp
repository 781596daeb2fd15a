#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/config/settings.hpp"

namespace muster::net {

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
  struct Entry {
    std::span<const Part> parts;
    std::string_view batch;  ///< All of it.
    bool is_snapshot = false;
  };

  virtual ~DurableLog() = default;

  /// For messages. It has no secret.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t most_part_bytes() const = 0;

  /// The next `read` starts at the oldest part.
  virtual void rewind() = 0;
  /// Visits the parts that are new since the last call, each with its header in front, while
  /// `visit` returns true.
  virtual void read(const std::function<bool(std::string_view part)>& visit) = 0;

  /// After `store::Unreadable`: has another replica serve, if there is one. It does not throw.
  [[nodiscard]] virtual bool turn_to_another_copy() { return false; }

  /// Becomes the only writer, or else returns the address of the one who is, empty if unknown.
  [[nodiscard]] virtual std::optional<std::string> claim() = 0;
  /// A writer calls it at least every second.
  virtual void renew_claim() = 0;
  virtual void give_up_claim() = 0;

  /// Returns once it is durable. It fails if another has appended since this one last read or did.
  /// A snapshot replaces all before it.
  virtual void append(const Entry& entry) = 0;
};

/// Locks the folder, and throws if another has it or its format is unknown.
[[nodiscard]] std::unique_ptr<DurableLog> open_sqlite_log(const StorageSettings& settings);
/// It connects when it is first used. Others are told `address` while it is the writer. Throws
/// `std::invalid_argument` for settings that cannot work.
[[nodiscard]] std::unique_ptr<DurableLog> open_nats_log(const StorageSettings& settings,
                                                        const std::string& address);

}  // namespace muster::net
