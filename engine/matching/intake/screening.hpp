#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/intake/ingress.hpp"
#include "matching/intake/ticket_store.hpp"

namespace muster::matching {

/// A batch of commands, and the part of their admission that depends on no waiting ticket. Any one
/// thread can do that part while the owner admits other batches. What is left for the owner needs
/// none of a ticket's own bytes, which may be in another core's cache.
class alignas(buckets::cache_line_bytes) Screening {
 public:
  static constexpr std::size_t most_commands = 1024;

  /// The pool that some of the tickets will join, as the owner last found it.
  struct Destination {
    buckets::PoolKey key;
    std::vector<std::uint64_t> words;  ///< The same key.
    buckets::Pool* pool = nullptr;
    std::uint64_t pools_freed = 0;  ///< When `pool` was found.
    buckets::PoolId found_id = 0;
    buckets::PoolId written_id = 0;  ///< What this batch's records have as their pool.
  };

  struct Result {
    std::uint16_t destination = 0;
    std::uint16_t bytes = 0;
    CommandKind kind{};
    /// 0 unless it is a ticket that the rules accept as it is, with no variants.
    std::uint8_t players = 0;
    bool has_values = false;  ///< See `Mode::compiles`.
  };

  /// The owner fills this.
  [[nodiscard]] Ingress::Batch& batch() { return batch_; }

  /// Prepares the tickets, and judges them. Of `store`, it reads only what no drain changes.
  void run(const TicketStore& store, Time now);

  /// By command.
  [[nodiscard]] std::span<const Result> results() const { return results_; }
  /// Of the players that the results count, in their order.
  [[nodiscard]] std::span<const buckets::HashIndex::Hash> player_hashes() const { return players_; }
  [[nodiscard]] Destination& destination(std::size_t number) { return destinations_[number]; }
  /// By destination.
  [[nodiscard]] std::span<const buckets::HashIndex::Hash> key_hashes() const { return key_hashes_; }

 private:
  [[nodiscard]] Result judge(const TicketStore& store, TicketRecord& ticket);
  [[nodiscard]] std::uint16_t destination_of(const Mode& mode, const TicketRecord& ticket);
  [[nodiscard]] std::uint16_t add_destination(const Mode& mode, const TicketRecord& ticket);

  Ingress::Batch batch_;
  std::vector<Result> results_;
  std::vector<buckets::HashIndex::Hash> players_;
  // These last from batch to batch, while they are few.
  std::vector<Destination> destinations_;  // With spares, which keep their memory.
  std::vector<buckets::HashIndex::Hash> key_hashes_;
  // Open addressing over keys as words, which take less time to make and compare than their texts.
  std::array<std::uint16_t, 4 * most_commands> table_{};  // One more than a destination's number.
  std::vector<std::uint64_t> words_;                      // Of one ticket.
  std::vector<std::string_view> values_;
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
