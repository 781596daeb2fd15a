#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "matching/ticket/ticket_record.hpp"
#include "muster/result.hpp"

namespace muster::matching {

/// What is wrong with `request` under any rules and whoever else waits.
[[nodiscard]] std::optional<Refusal> check_request(const TicketRequest& request);

/// A request as a record, on the stack.
class EncodedTicket {
 public:
  /// `request` must have passed `check_request`.
  EncodedTicket(const TicketRequest& request, CommandKind kind);

  [[nodiscard]] TicketRecord& record() { return TicketRecord::at(buffer_.data()); }
  [[nodiscard]] std::span<std::byte> bytes() { return {buffer_.data(), record().bytes}; }

 private:
  static_assert(limits::ticket_bytes <= buckets::RecordStore::max_record_bytes);

  // The ingress reads on to a whole cell.
  static constexpr std::size_t buffer_bytes = limits::ticket_bytes + buckets::cache_line_bytes;

  // Left uninitialised: most tickets use its first 60 bytes.
  alignas(TicketRecord) std::array<std::byte, buffer_bytes> buffer_;
};

}  // namespace muster::matching
