#include "matching/intake/admission.hpp"

#include <utility>

namespace muster::matching {

std::string_view reason_for_closure(Code code) {
  return code == Code::mode_closed ? "the mode is closed"
                                   : "every data centre that the ticket could play in is closed";
}

Code Admission::refile(Slot slot) {
  RecordCopy copy{store_[slot]};
  TicketRecord& ticket = *copy;
  ticket.kind = CommandKind::requeue;
  prepare(ticket, ticket.queued_at);
  if (const Code objection = judge(ticket, false); objection != accepted) return objection;
  store_.mode_of(ticket).write_pool_key(ticket, pool_key_);
  buckets::Pool* const pool = store_.pools().find(pool_key_);
  store_.refile(slot, ticket, pool != nullptr ? *pool : store_.pools().add(pool_key_));
  return accepted;
}

Code Admission::restore(TicketRecord& ticket, Time now) {
  assert(ticket.kind == CommandKind::requeue);
  prepare(ticket, now);
  const Code objection = judge(ticket, true);
  if (objection == accepted) return add_to_pool(ticket);
  if (static_cast<std::size_t>(ticket.mode) >= store_.modes().size()) return objection;
  return store_.add_unfiled(ticket) ? accepted : refuse_as_queued();
}

void Admission::prefetch_pools(std::span<std::byte* const> commands) {
  if (!store_.pools().is_large()) return;
  pool_hashes_.clear();
  for (const std::byte* command : commands) {
    if (!is_ticket(kind_of(command))) continue;
    const TicketRecord& ticket = TicketRecord::at(command);
    if (!has_known_mode(ticket)) continue;
    store_.mode_of(ticket).write_pool_key(ticket, pool_key_);
    pool_hashes_.push_back(pool_key_.hash());
  }
  store_.pools().prefetch(pool_hashes_);
}

Code Admission::judge_and_admit(TicketRecord& ticket) {
  const Code objection = judge(ticket, false);
  return objection == accepted ? add_to_pool(ticket) : objection;
}

Code Admission::judge(const TicketRecord& ticket, bool is_stored) {
  using std::to_string;
  const auto refuse_as_closed = [this](Code code) {
    return refuse({code, std::string{reason_for_closure(code)}});
  };
  if (!has_known_mode(ticket)) {
    return refuse({Code::unknown_mode,
                   "the rules have no mode number " + to_string(static_cast<int>(ticket.mode))});
  }
  const Mode& mode = store_.mode_of(ticket);
  if (store_.availability().of(ticket.mode).status == Availability::Status::closed)
    return refuse_as_closed(Code::mode_closed);
  if (auto objection = mode.objection_to(ticket)) return refuse(std::move(*objection));
  if (ticket.has_player_attributes && !is_stored) {
    if (auto objection = mode.same().objection_to(ticket)) return refuse(std::move(*objection));
  }
  if (store_.availability().strands(mode, ticket)) return refuse_as_closed(Code::datacenter_closed);
  return accepted;
}

Code Admission::add_to_pool(TicketRecord& ticket) {
  using std::to_string;
  const Mode& mode = store_.mode_of(ticket);
  mode.write_pool_key(ticket, pool_key_);
  buckets::Pool* pool = store_.pools().find(pool_key_);
  if (ticket.kind != CommandKind::requeue) {
    if (store_.size() >= max_tickets_) {
      return refuse({Code::too_many_tickets,
                     "the limit of " + to_string(max_tickets_) + " waiting tickets is reached"});
    }
    if (pool == nullptr && store_.pools().size() >= max_pools_) {
      return refuse(
          {Code::too_many_pools, "the limit of " + to_string(max_pools_) + " pools is reached"});
    }
  }
  if (pool == nullptr) {
    if (store_.holds_any(ticket.players())) return refuse_as_queued();
    pool = &store_.pools().add(pool_key_);
  }
  if (!store_.add(ticket, *pool)) return refuse_as_queued();
  if (mode.is_plain(ticket)) remember_accepted(mode, ticket, *pool);
  return accepted;
}

void Admission::remember_accepted(const Mode& mode, const TicketRecord& ticket,
                                  buckets::Pool& pool) {
  const ModeRules& rules = mode.rules();
  const bool has_party_rules = rules.party_max_spread > 0 || rules.full_party_only_vs_full_party;
  if ((has_party_rules && ticket.party_size > 1) ||
      (!rules.same.empty() && (ticket.has_details || ticket.has_player_attributes)))
    return;
  last_accepted_.most_players = has_party_rules ? 1 : mode.team_size();
  last_accepted_.traits = ticket.traits();
  last_accepted_.pool = &pool;
  if (rules.same.empty()) return last_accepted_.strings.reset();
  // With payloads, the strings are as good as never the same.
  if (ticket.has_payloads) return forget_last_accepted();
  last_accepted_.strings = ticket.plain_strings();
}

Code Admission::refuse(Objection objection) {
  reason_ = std::move(objection.reason);
  return objection.code;
}

Code Admission::refuse_as_queued() {
  return refuse({Code::already_queued, "a player of this ticket is already queued"});
}

}  // namespace muster::matching
