#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "matching/ticket_record.hpp"
#include "matching/waiting_room.hpp"
#include "muster/options.hpp"
#include "muster/result.hpp"

namespace muster::matching {

/// A `distance` dimension for which the ticket lacks a number, or null.
[[nodiscard]] const DimensionRule* lacking_number(const Mode& mode, const TicketRecord& ticket);

/// Decides whether a ticket may wait, under the rules and beside those who already do.
class Admission {
 public:
  Admission(WaitingRoom& room, const Options& options)
      : room_{room}, max_tickets_{options.max_tickets}, max_pools_{options.max_pools} {}

  /// The half of admission that needs no state. For each ticket among `commands`, it fills in the
  /// rating and the start of the wait, and begins to fetch the players' index entries.
  void prepare(std::span<std::byte* const> commands, Time now) const;

  /// Adds a prepared ticket to the room. If it returns an objection, the room is as it was.
  [[nodiscard]] std::optional<Code> admit(const TicketRecord& ticket) {
    if (!has_known_mode(ticket)) return Code::unknown_mode;
    const Mode& mode = room_.mode_of(ticket);
    if (room_.gates().of(ticket.mode).status == Availability::Status::closed)
      return Code::mode_closed;
    if (ticket.party_size > mode.team_size()) return Code::party_too_large;
    if (!mode.allows_spread_of(ticket)) return Code::party_spread_too_wide;
    if (ticket.ignores_window && !mode.rules().allow_window_override) {
      return Code::window_override_not_allowed;
    }
    if (mode.drafts(ticket)) {
      if (const auto objection = objection_to_draft(mode, ticket)) return objection;
    }

    mode.write_pool_key(ticket, pool_key_);
    buckets::Pool* const pool = room_.pools().find(pool_key_);
    if (ticket.kind != CommandKind::requeue) {
      if (room_.size() >= max_tickets_) return Code::too_many_tickets;
      if (pool == nullptr && room_.pools().size() >= max_pools_) return Code::too_many_pools;
    }
    if (!room_.add(ticket, pool, pool_key_)) return Code::already_queued;
    return std::nullopt;
  }

  /// An objection of `admit`, in words.
  [[nodiscard]] std::string explain(Code objection, const TicketRecord& ticket) const;

 private:
  [[nodiscard]] bool has_known_mode(const TicketRecord& ticket) const {
    return room_.gates().is_in_rules(ticket.mode);
  }
  [[nodiscard]] std::optional<Code> objection_to_draft(const Mode& mode,
                                                       const TicketRecord& ticket) const;

  WaitingRoom& room_;
  const std::size_t max_tickets_;
  const std::size_t max_pools_;
  buckets::PoolKey pool_key_;
};

}  // namespace muster::matching
