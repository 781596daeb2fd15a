#include "matching/intake/admission.hpp"

#include <utility>

namespace muster::matching {

Code Admission::refile(Slot slot) {
  RecordCopy copy{store_[slot]};
  TicketRecord& ticket = *copy;
  ticket.kind = CommandKind::requeue;
  prepare(ticket, ticket.queued_at);
  if (const Code objection = judge(ticket, false); objection != accepted) return objection;
  variants_.empty() ? store_.refile(slot, ticket, store_.pool_for(ticket))
                    : store_.refile(slot, ticket, variants_);
  return accepted;
}

Code Admission::replace(Slot slot, TicketRecord& ticket) {
  const TicketRecord& old = store_[slot];
  if (!std::ranges::is_permutation(old.players(), ticket.players()))
    return refuse({Code::other_ticket, "an update must have the players of the ticket"});
  ticket.id = old.id;
  ticket.queued_at = old.queued_at;
  ticket.trace = old.view().trace();
  ticket.party = old.party;
  prepare(ticket, old.queued_at);
  if (const Code objection = judge(ticket, false); objection != accepted) return objection;
  store_.withdraw(slot);
  store_.flush_queues();  // The two have one seniority.
  forget_last_accepted();
  return add_to_pool(ticket);
}

Code Admission::closure_of(Slot slot) {
  Code code = accepted;
  for (const Slot queued : store_.queued_as(slot)) {
    code = closure_of(store_[queued]);
    if (code == accepted) break;
  }
  return code;
}

Code Admission::closure_of(const TicketRecord& ticket) {
  if (store_.availability().of(ticket.mode).status == Availability::Status::closed)
    return refuse({Code::mode_closed, "the mode is closed"});
  if (!store_.availability().strands(store_.mode_of(ticket), ticket)) return accepted;
  return refuse(
      {Code::datacenter_closed, "every data centre that the ticket could play in is closed"});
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
  variants_ = {};
  if (variant_builder_.may_vary(ticket)) return judge_variants(ticket);
  if (!has_known_mode(ticket)) {
    return refuse({Code::unknown_mode, "the rules have no mode number " +
                                           std::to_string(static_cast<int>(ticket.mode))});
  }
  const Mode& mode = store_.mode_of(ticket);
  const Code closure = closure_of(ticket);
  if (closure == Code::mode_closed) return closure;
  if (auto objection = mode.objection_to(ticket)) return refuse(std::move(*objection));
  if (ticket.has_player_attributes && !is_stored) {
    if (auto objection = mode.same().objection_to(ticket)) return refuse(std::move(*objection));
  }
  return closure;
}

// A variant waits in a closed mode too, in case that opens, as long as another can play.
Code Admission::judge_variants(const TicketRecord& ticket) {
  if (auto objection = variant_builder_.build(ticket)) return refuse(std::move(*objection));
  const std::span<RecordCopy> variants = variant_builder_.variants();
  const TicketRecord& first = *variants.front();
  if (variants.size() > 1 || first.mode != ticket.mode ||
      !std::ranges::equal(first.player_ratings(), ticket.player_ratings()) ||
      !std::ranges::equal(first.details(), ticket.details(), {}, &PlayerDetails::role_ids,
                          &PlayerDetails::role_ids))
    variants_ = variants;
  Code code = accepted;
  for (const RecordCopy& variant : variants) {
    code = closure_of(*variant);
    if (code == accepted) break;
  }
  return code;
}

Code Admission::objection_to_growth(const TicketRecord& ticket, bool is_in_new_pool) {
  using std::to_string;
  if (ticket.kind != CommandKind::enqueue) return accepted;
  if (store_.size() >= max_tickets_) {
    return refuse({Code::too_many_tickets,
                   "the limit of " + to_string(max_tickets_) + " waiting tickets is reached"});
  }
  if (!is_in_new_pool || store_.pools().size() < max_pools_) return accepted;
  return refuse(
      {Code::too_many_pools, "the limit of " + to_string(max_pools_) + " pools is reached"});
}

Code Admission::add_variants(TicketRecord& ticket) {
  const auto is_in_new_pool = [this](const RecordCopy& variant) {
    store_.mode_of(*variant).write_pool_key(*variant, pool_key_);
    return store_.pools().find(pool_key_) == nullptr;
  };
  const Code objection =
      objection_to_growth(ticket, std::ranges::any_of(variants_, is_in_new_pool));
  if (objection != accepted) return objection;
  return store_.add(ticket, variants_) ? accepted : refuse_as_queued();
}

Code Admission::add_to_pool(TicketRecord& ticket) {
  if (!variants_.empty()) return add_variants(ticket);
  const Mode& mode = store_.mode_of(ticket);
  mode.write_pool_key(ticket, pool_key_);
  buckets::Pool* pool = store_.pools().find(pool_key_);
  if (const Code objection = objection_to_growth(ticket, pool == nullptr); objection != accepted)
    return objection;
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
