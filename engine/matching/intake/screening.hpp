#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/intake/ingress.hpp"
#include "matching/intake/ticket_store.hpp"

namespace muster::matching {

/// A batch of commands, and the part of their admission that depends on no other command. What is
/// left for the owner needs none of a ticket's own bytes, which may be in another core's cache.
class alignas(buckets::cache_line_bytes) Screening {
 public:
  static constexpr std::size_t most_commands = 2048;

  /// What records and placements say of their pool.
  struct PoolName {
    buckets::Bands* bands = nullptr;  ///< Null if it is missing.
    buckets::PoolId id = 0;
    bool is_shared = false;  ///< See `Placement::shares_pool`.

    bool operator==(const PoolName&) const = default;
  };
  /// The pool that some of the tickets will join.
  struct Destination {
    buckets::Pool* pool = nullptr;
    std::uint64_t pools_freed = 0;  ///< When `pool` was found.
    PoolName name;
    bool is_named = false;  ///< Whether `name` is that of `pool`.
    bool is_used = false;   ///< By a ticket that `find_pools` has yet to see.
  };

  struct Result {
    std::uint16_t destination = 0;
    CommandKind kind{};
    /// 0 unless it is a ticket that the rules accept as it is, with no variants.
    std::uint8_t players = 0;
  };

  /// The owner fills this.
  [[nodiscard]] Ingress::Batch& batch() { return batch_; }

  /// Prepares the tickets, judges them and works out their places. Of `store`, it reads only what
  /// no drain changes, and so it takes the pools to be as they were for the last batch.
  void run(const TicketStore& store, Time now);
  /// Corrects that. Nothing may change the table meanwhile.
  void find_pools(const buckets::PoolTable& pools);

  /// By command.
  [[nodiscard]] std::span<const Result> results() const { return results_; }

  // Of the tickets whose results have players, in their order.
  [[nodiscard]] TicketStore::PlayerEntries players() const {
    return std::span{players_}.first(player_count_);
  }
  [[nodiscard]] std::span<Placement> placements() { return std::span{placements_}.first(passed_); }
  [[nodiscard]] std::span<const std::uint8_t> stripes() const {
    return std::span{stripes_}.first(passed_);
  }
  /// Whether some of those have no slot in place.
  [[nodiscard]] bool has_copies() const { return has_copies_; }

  [[nodiscard]] std::span<Destination> destinations() { return destinations_; }
  [[nodiscard]] const buckets::PoolKey& key(std::size_t destination) const {
    return keys_[destination].key;
  }

 private:
  struct Key {
    buckets::PoolKey key;
    std::vector<std::uint64_t> words;  // The same, as it takes less time to make and compare.
  };

  void judge_all(const TicketStore& store, Time now);
  [[nodiscard]] std::uint16_t destination_of(const Mode& mode, const TicketRecord& ticket);
  [[nodiscard]] std::uint16_t add_destination(const Mode& mode, const TicketRecord& ticket,
                                              std::span<const std::uint64_t> words);
  /// Returns the ticket's stripe.
  [[nodiscard]] std::uint8_t name_pool(std::size_t destination, TicketRecord& ticket,
                                       Placement& placement) const;
  void rename_pools();

  Ingress::Batch batch_;
  std::vector<Result> results_;
  // These three have spares.
  std::vector<buckets::HashIndex::Pair> players_;
  std::vector<Placement> placements_;
  std::vector<std::uint8_t> stripes_;
  std::size_t player_count_ = 0;
  std::size_t passed_ = 0;
  bool has_copies_ = false;

  // By destination. They last from batch to batch, while they are few.
  std::vector<Key> keys_;  // With spares, which keep their memory.
  std::vector<buckets::HashIndex::Hash> key_hashes_;
  std::vector<Destination> destinations_;
  /// Open addressing: one more than a destination's number.
  std::vector<std::uint16_t> table_;
};

/// Fills in the rating and the start of the wait.
inline void prepare(TicketRecord& ticket, const TicketStore& store, Time now) {
  ticket.queued_at = std::max(now - limits::duration, std::min(ticket.queued_at, now));
  if (ticket.party_size == 1 && !ticket.has_details) {
    ticket.rating = ticket.player_ratings().front();
  } else if (store.availability().is_in_rules(ticket.mode)) {
    ticket.rating = store.mode_of(ticket).rating_of(ticket);
  }
}

}  // namespace muster::matching
