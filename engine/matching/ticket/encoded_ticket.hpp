#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "matching/ticket/ticket_record.hpp"
#include "muster/result.hpp"

namespace muster::matching {

/// Which of a record's optional parts are there, and how long it is.
struct RecordShape {
  std::uint16_t bytes = 0;
  bool has_payloads = false;
  bool has_details = false;
  bool has_avoid_lists = false;
};

/// Refuses what is wrong under any rules and whoever else waits.
[[nodiscard]] Result<RecordShape> shape_of(const TicketRequest& request);
[[nodiscard]] std::optional<Refusal> check_request(const TicketRequest& request);

/// `shape` must be the request's, and `place` aligned. It leaves the id at 0.
TicketRecord& write_record(const TicketRequest& request, RecordShape shape, CommandKind kind,
                           std::byte* place) noexcept;

/// A request as a record, on the stack.
class EncodedTicket {
 public:
  /// `request` must have passed `check_request`.
  EncodedTicket(const TicketRequest& request, CommandKind kind);

  [[nodiscard]] TicketRecord& record() { return TicketRecord::at(buffer_.data()); }

 private:
  static_assert(limits::ticket_bytes <= buckets::RecordStore::max_record_bytes);
  static_assert(limits::ticket_bytes % buckets::cache_line_bytes == 0);

  // Left uninitialised: most tickets use its first 60 bytes.
  alignas(TicketRecord) std::array<std::byte, limits::ticket_bytes> buffer_;
};

}  // namespace muster::matching
