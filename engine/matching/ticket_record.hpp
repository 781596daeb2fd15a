#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/command.hpp"
#include "matching/points.hpp"
#include "muster/limits.hpp"
#include "muster/result.hpp"
#include "muster/ticket.hpp"

namespace muster::matching {

/// The head of a ticket's bytes, which are the same in the ingress and in the store:
///
///     TicketRecord | player ids | player ratings | payloads, if any | attributes
///
/// Payloads (the ticket's, then each player's) and attributes (name, value, name, ...) are strings
/// behind a 16-bit length. A plain solo ticket fits one cache line, and a party of six two.
struct TicketRecord {
  /// In `queued_at`, until admission: the wait begins then.
  static constexpr Time on_admission = Time::max();

  TicketId id;
  CommandKind kind;
  std::uint8_t party_size;
  ModeId mode;
  std::uint16_t bytes;
  bool ranked : 1;
  bool ignores_window : 1;
  bool has_trace : 1;
  bool has_payloads : 1;
  Rating rating;         ///< Set by admission.
  buckets::PoolId pool;  ///< Set by admission.
  Time queued_at;
  TraceId trace;
  PartyId party;

  [[nodiscard]] static TicketRecord& at(std::byte* bytes) {
    return *std::launder(reinterpret_cast<TicketRecord*>(bytes));
  }
  [[nodiscard]] static const TicketRecord& at(const std::byte* bytes) {
    return *std::launder(reinterpret_cast<const TicketRecord*>(bytes));
  }

  /// Copies whole cache lines, which must be readable here and writable there.
  TicketRecord& copy_to(std::byte* place) const {
    const auto* const from = reinterpret_cast<const std::byte*>(this);
    std::memcpy(place, from, buckets::cache_line_bytes);
    for (std::size_t done = buckets::cache_line_bytes; done < bytes;
         done += buckets::cache_line_bytes) {
      std::memcpy(place + done, from + done, buckets::cache_line_bytes);
    }
    return at(place);
  }

  [[nodiscard]] Ticket view() const { return Ticket{*this}; }
  [[nodiscard]] buckets::Seniority seniority() const {
    return {to_ns(queued_at), static_cast<std::uint64_t>(id)};
  }

  [[nodiscard]] std::span<const PlayerId> players() const {
    return {reinterpret_cast<const PlayerId*>(this + 1), party_size};
  }
  [[nodiscard]] std::span<const Rating> player_ratings() const {
    return {reinterpret_cast<const Rating*>(players().data() + party_size), party_size};
  }

  [[nodiscard]] Player player(std::size_t index) const;
  [[nodiscard]] std::string_view payload() const;
  [[nodiscard]] std::string_view attribute(std::string_view name) const;
  [[nodiscard]] std::vector<Attribute> attributes() const;
};

static_assert(offsetof(TicketRecord, kind) == offsetof(Request, kind));
static_assert(sizeof(TicketRecord) + sizeof(PlayerId) + sizeof(Rating) <= 64);

/// What is wrong with `request` under any rules and whoever else waits.
[[nodiscard]] std::optional<Refusal> check_request(const TicketRequest& request);

/// A request as a record, on the stack.
class EncodedTicket {
 public:
  static constexpr std::size_t max_bytes =
      sizeof(TicketRecord) + 2 + limits::ticket_payload_bytes +
      limits::party_size * (sizeof(PlayerId) + sizeof(Rating) + 2 + limits::player_payload_bytes) +
      limits::attributes * (2 + limits::name_bytes + 2 + limits::attribute_value_bytes);
  static_assert(max_bytes <= buckets::RecordStore::max_record_bytes);

  /// `request` must have passed `check_request`.
  EncodedTicket(const TicketRequest& request, CommandKind kind);

  [[nodiscard]] TicketRecord& record() { return TicketRecord::at(buffer_.data()); }
  [[nodiscard]] std::span<std::byte> bytes() { return {buffer_.data(), record().bytes}; }

 private:
  // Left uninitialised: most tickets use its first 60 bytes. The ingress reads on to a whole cell.
  alignas(TicketRecord) std::array<std::byte, max_bytes + buckets::cache_line_bytes> buffer_;
};

}  // namespace muster::matching
