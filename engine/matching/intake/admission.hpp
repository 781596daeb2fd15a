#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "matching/intake/screening.hpp"
#include "matching/intake/ticket_store.hpp"
#include "matching/intake/variant_builder.hpp"
#include "matching/ticket/ticket_record.hpp"
#include "muster/options.hpp"
#include "muster/result.hpp"

namespace muster::matching {

/// Decides whether a ticket may wait, under the rules and beside those who already do.
class Admission {
 public:
  Admission(TicketStore& store, const ActiveRules& rules, const Options& options)
      : store_{store},
        variant_builder_{rules},
        max_tickets_{options.max_tickets},
        max_pools_{options.max_pools} {}

  /// Adds a prepared ticket to the store, and returns `accepted`. After an objection, the store is
  /// as it was.
  [[nodiscard]] Code admit(TicketRecord& ticket);
  static constexpr Code accepted{};

  /// The same for one that has passed its screening.
  [[nodiscard]] [[gnu::always_inline]] Code admit(const Arrival& arrival, Screening& screening,
                                                  std::size_t destination) {
    Screening::Destination& place = screening.destinations()[destination];
    if (!place.is_named || place.pools_freed != store_.pools().freed() ||
        store_.size() >= max_tickets_ || store_.availability().has_closures()) [[unlikely]] {
      const Code objection = make_way(arrival, screening.key(destination), place);
      if (objection != accepted) return objection;
    }
    return store_.add(arrival, *place.pool) ? accepted : refuse_as_queued();
  }

  /// Files an unfiled ticket under the rules in force. After an objection it is still unfiled.
  [[nodiscard]] Code refile(Slot slot);
  /// Prepares and admits a ticket that is to take the place of the one in `slot`. After an
  /// objection, that one waits on as it was.
  [[nodiscard]] Code replace(Slot slot, TicketRecord& ticket);
  /// The code of a closure that leaves a filed ticket nowhere to play, or else `accepted`.
  [[nodiscard]] Code closure_of(Slot slot);
  /// The same for a stored ticket. One that does not fit the rules is left unfiled, for their
  /// review. An earlier release may have accepted it though its players disagree on `same`, and
  /// then it keeps its place.
  [[nodiscard]] Code restore(TicketRecord& ticket, Time now);

  /// The last objection, in words.
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  [[nodiscard]] Code make_way(const Arrival& arrival, const buckets::PoolKey& key,
                              Screening::Destination& place);
  /// It leaves the ticket's variants in `variants_`, if it is to wait as such.
  [[nodiscard]] Code judge(const TicketRecord& ticket, bool is_stored);
  [[nodiscard]] Code judge_variants(const TicketRecord& ticket);
  [[nodiscard]] Code closure_of(const TicketRecord& ticket);
  [[nodiscard]] Code objection_to_growth(const TicketRecord& ticket, bool is_in_new_pool);
  [[nodiscard]] Code add_variants(TicketRecord& ticket);
  [[nodiscard]] Code add_to_pool(TicketRecord& ticket);
  /// Adds the pool if it is null, unless the ticket cannot join it.
  [[nodiscard]] Code open_pool(const TicketRecord& ticket, const buckets::PoolKey& key,
                               buckets::Pool*& pool);
  [[nodiscard]] bool has_known_mode(const TicketRecord& ticket) const {
    return store_.availability().is_in_rules(ticket.mode);
  }
  [[nodiscard]] Code refuse(Objection objection);
  [[nodiscard]] Code refuse_as_queued();

  TicketStore& store_;
  VariantBuilder variant_builder_;
  std::span<RecordCopy> variants_;
  const std::size_t max_tickets_;
  const std::size_t max_pools_;
  buckets::PoolKey pool_key_;
  std::string reason_;
};

}  // namespace muster::matching
