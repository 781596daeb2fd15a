#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace muster::buckets {

/// A claim word for each ticket, on which overlapping candidates bid. This is the reservation step
/// of Blelloch, Fineman, Gibbons and Shun, "Internally deterministic parallel algorithms can be
/// fast" (2012).
///
/// Invariants:
/// 1. A word only ever changes to a candidate that precedes its holder.
/// 2. `precedes` is a strict total order that does not change during a round.
/// 3. So once all bids are in, each word holds its first bidder in that order, whichever thread
///    came first, and the first candidate of all holds every word that it bid on.
///
/// Relaxed order is enough: a word publishes no other data, and the caller has a barrier between
/// describing the candidates, bidding, and reading the result.
class Claims {
 public:
  using Candidate = std::uint32_t;

  /// Makes room, and keeps the words that there are.
  void grow(std::size_t tickets) { words_.resize(std::max(tickets, words_.size()), unclaimed); }
  /// Ends a round, for a word that was bid on. One thread only.
  void release(std::size_t ticket) { words_[ticket] = unclaimed; }

  /// An atomic minimum under `precedes`. Any thread. A retry means that another bid got through.
  template <class Precedes>
  void bid(std::size_t ticket, Candidate candidate, const Precedes& precedes) {
    const std::atomic_ref<Candidate> word{words_[ticket]};
    Candidate holder = word.load(std::memory_order_relaxed);
    while ((holder == unclaimed || precedes(candidate, holder)) &&
           !word.compare_exchange_weak(holder, candidate, std::memory_order_relaxed)) {
    }
  }

  /// Only after the barrier that ends the bidding.
  [[nodiscard]] bool holds(std::size_t ticket, Candidate candidate) const {
    return words_[ticket] == candidate;
  }

 private:
  static constexpr Candidate unclaimed = std::numeric_limits<Candidate>::max();

  std::vector<Candidate> words_;
};

}  // namespace muster::buckets
