#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "muster/result.hpp"

namespace muster::matching {

enum class CommandKind : std::uint8_t {
  enqueue,
  requeue,
  cancel_ticket,
  cancel_player,
  withdraw,
  ask,
  update,  ///< A TicketRecord, whose `trace` is the id of the ticket that it replaces.
};

/// Every command but a ticket. A TicketRecord starts with the same two fields.
struct Request {
  std::uint64_t id = 0;  ///< Its stamp in the ingress.
  CommandKind kind{};
  Code cause{};               ///< For `withdraw`.
  std::uint64_t subject = 0;  ///< A ticket, a player or a tag.

  [[nodiscard]] static const Request& at(const std::byte* bytes) {
    return *std::launder(reinterpret_cast<const Request*>(bytes));
  }
};

[[nodiscard]] inline CommandKind kind_of(const std::byte* command) {
  return static_cast<CommandKind>(command[offsetof(Request, kind)]);
}

[[nodiscard]] inline bool is_ticket(CommandKind kind) {
  return kind == CommandKind::enqueue || kind == CommandKind::requeue;
}

}  // namespace muster::matching
