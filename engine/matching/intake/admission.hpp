#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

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

  /// The half of admission that needs no state. It fills in the rating and the start of the wait,
  /// and begins to fetch the players' index entries.
  void prepare(TicketRecord& ticket, Time now) const {
    store_.prefetch_players(ticket);
    ticket.queued_at = std::max(now - limits::duration, std::min(ticket.queued_at, now));
    if (ticket.party_size == 1 && !ticket.has_details) {
      ticket.rating = ticket.player_ratings().front();
    } else if (has_known_mode(ticket)) {
      ticket.rating = store_.mode_of(ticket).rating_of(ticket);
    }
  }

  /// Begins to fetch the pools that the tickets among `commands` would join, if there are many.
  void prefetch_pools(std::span<std::byte* const> commands);

  /// Adds a prepared ticket to the store, and returns `accepted`. After an objection, the store is
  /// as it was.
  [[nodiscard]] [[gnu::always_inline]] Code admit(TicketRecord& ticket) {
    if (!is_like_last_accepted(ticket) || store_.size() >= max_tickets_)
      return judge_and_admit(ticket);
    return store_.add(ticket, *last_accepted_.pool) ? accepted : refuse_as_queued();
  }
  static constexpr Code accepted{};

  /// Call it whenever a pool may have gone, or a rule or an availability has changed.
  void forget_last_accepted() { last_accepted_.most_players = 0; }

  /// Files an unfiled ticket under the rules in force. After an objection it is still unfiled.
  [[nodiscard]] Code refile(Slot slot);
  /// Both halves, for a ticket that is to take the place of the one in `slot`. After an objection,
  /// that one waits on as it was.
  [[nodiscard]] Code replace(Slot slot, TicketRecord& ticket);
  /// The code of a closure that leaves a filed ticket nowhere to play, or else `accepted`.
  [[nodiscard]] Code closure_of(Slot slot);
  /// Both halves, for a stored ticket. One that does not fit the rules is left unfiled, for their
  /// review. An earlier release may have accepted it though its players disagree on `same`, and
  /// then it keeps its place.
  [[nodiscard]] Code restore(TicketRecord& ticket, Time now);

  /// The last objection, in words.
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  /// A ticket that was judged in full and accepted. One with the same traits and strings, and at
  /// most `most_players`, would pass the same tests and join the same pool, so it skips them.
  struct LastAccepted {
    std::size_t most_players = 0;
    std::uint64_t traits = 0;
    std::optional<std::string> strings{};  // If they decide the pool.
    buckets::Pool* pool = nullptr;
  };

  [[nodiscard]] bool is_like_last_accepted(const TicketRecord& ticket) const {
    return ticket.party_size <= last_accepted_.most_players &&
           ticket.traits() == last_accepted_.traits &&
           (!last_accepted_.strings || ticket.plain_strings() == *last_accepted_.strings);
  }
  /// It leaves the ticket's variants in `variants_`, if it is to wait as such.
  [[nodiscard]] Code judge(const TicketRecord& ticket, bool is_stored);
  [[nodiscard]] Code judge_variants(const TicketRecord& ticket);
  [[nodiscard]] Code closure_of(const TicketRecord& ticket);
  [[nodiscard]] Code objection_to_growth(const TicketRecord& ticket, bool is_in_new_pool);
  [[nodiscard]] Code add_variants(TicketRecord& ticket);
  [[nodiscard]] Code judge_and_admit(TicketRecord& ticket);
  [[nodiscard]] Code add_to_pool(TicketRecord& ticket);
  void remember_accepted(const Mode& mode, const TicketRecord& ticket, buckets::Pool& pool);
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
  std::vector<buckets::HashIndex::Hash> pool_hashes_;
  LastAccepted last_accepted_;
  std::string reason_;
};

}  // namespace muster::matching
