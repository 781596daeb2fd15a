#include "matching/intake/admission.hpp"

#include <utility>

namespace muster::matching {

Code Admission::refile(Slot slot) {
  RecordCopy copy{store_[slot]};
  TicketRecord& ticket = *copy;
  ticket.kind = CommandKind::requeue;
  prepare(ticket, store_, ticket.queued_at);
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
  prepare(ticket, store_, old.queued_at);
  if (const Code objection = judge(ticket, false); objection != accepted) return objection;
  store_.withdraw(slot);
  store_.flush_queues();  // The two have one seniority.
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
  prepare(ticket, store_, now);
  const Code objection = judge(ticket, true);
  if (objection == accepted) return add_to_pool(ticket);
  if (static_cast<std::size_t>(ticket.mode) >= store_.modes().size()) return objection;
  return store_.add_unfiled(ticket) ? accepted : refuse_as_queued();
}

// Since the screening, the pool may have been opened or freed, and the mode closed.
Code Admission::make_way(const Arrival& arrival, const buckets::PoolKey& key,
                         Screening::Destination& place) {
  TicketRecord& ticket = *arrival.ticket;
  if (place.pool == nullptr || place.pools_freed != store_.pools().freed()) {
    place.pool = store_.pools().find(key);
    place.pools_freed = store_.pools().freed();
    place.is_named = false;
  }
  Code objection = closure_of(ticket);
  if (objection == accepted) objection = open_pool(ticket, key, place.pool);
  if (objection != accepted) return objection;
  ticket.pool = place.pool->id;
  arrival.placement->bands = &place.pool->bands;
  return accepted;
}

Code Admission::admit(TicketRecord& ticket) {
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
  store_.mode_of(ticket).write_pool_key(ticket, pool_key_);
  buckets::Pool* pool = store_.pools().find(pool_key_);
  if (const Code objection = open_pool(ticket, pool_key_, pool); objection != accepted)
    return objection;
  return store_.add(ticket, *pool) ? accepted : refuse_as_queued();
}

Code Admission::open_pool(const TicketRecord& ticket, const buckets::PoolKey& key,
                          buckets::Pool*& pool) {
  const Code objection = objection_to_growth(ticket, pool == nullptr);
  if (objection != accepted || pool != nullptr) return objection;
  if (store_.holds_any(ticket.players())) return refuse_as_queued();
  pool = &store_.pools().add(key);
  return accepted;
}

Code Admission::refuse(Objection objection) {
  reason_ = std::move(objection.reason);
  return objection.code;
}

Code Admission::refuse_as_queued() {
  return refuse({Code::already_queued, "a player of this ticket is already queued"});
}

}  // namespace muster::matching
