#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "muster/wire/core.hpp"

namespace muster::net {

/// The first outcome of each idempotency key.
///
/// Keys are written to the newer of two generations, and the older is dropped whole. So a key needs
/// no time of its own, and lives for between one and two periods.
class KeyMemory {
 public:
  /// Some is kept back from tickets, so that players can still leave and operators act.
  enum class Room : std::uint8_t { for_tickets, all };

  KeyMemory(Time now, Duration period, std::size_t most_keys)
      : period_{period}, most_keys_{most_keys}, turns_at_{now + period} {}

  void prefetch(const wire::Key& key) const;
  /// What a request with this key is answered in place of being done: its first outcome, or `busy`
  /// if there is no room to remember it.
  [[nodiscard]] std::optional<wire::Outcome> recall(const wire::Key& key, Time now,
                                                    Room room) const;
  /// In place of any outcome since the last `turn`. One that asks for a retry is forgotten instead.
  /// False if that changes nothing.
  bool remember(const wire::Key& key, const wire::Outcome& outcome);
  /// Drops the older generation, and begins one that lasts until then.
  void turn(Time until);
  [[nodiscard]] Time turns_at() const { return turns_at_; }

  enum class Age : std::uint8_t { older, newer };
  void for_each(Age age,
                const std::function<void(const wire::Key&, const wire::Outcome&)>& visit) const;

  [[nodiscard]] std::size_t size() const { return newer_.keys + older_.keys; }

 private:
  static constexpr std::size_t keys_per_listed = 8;
  /// Marks a value as a position in `outcomes`. Any other is the id of a success.
  static constexpr std::uint64_t listed = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t forgotten = ~std::uint64_t{0};

  /// These compare in two instructions, and arrays with a call.
  using Halves = std::pair<std::uint64_t, std::uint64_t>;
  struct Entry {
    Halves key;
    std::uint64_t value = forgotten;
  };

  /// The entries lie in the order of their arrival, and an index finds them. A hash map of them
  /// takes twice the memory, and misses the cache twice for each new key.
  class Entries {
   public:
    void prefetch(Halves key) const;
    /// Null if it is missing.
    [[nodiscard]] const Entry* find(Halves key) const;
    [[nodiscard]] Entry& find_or_add(Halves key);
    [[nodiscard]] const std::deque<Entry>& all() const { return all_; }

   private:
    struct Place {
      std::uint32_t hash = 0;
      std::uint32_t number = 0;  // One more than a position in `all_`, or 0 if it is free.
    };
    /// Linear probing. It is at most half full, and its size is a power of two.
    struct Table {
      std::vector<Place> places = std::vector<Place>(2);
      std::size_t used = 0;

      void grow();
    };

    /// Its own, or else the free one that it would get.
    [[nodiscard]] std::size_t place_of(Halves key, std::uint64_t hash) const;

    std::deque<Entry> all_;
    std::array<Table, 64> tables_;  // Many, so that growing one is a short pause.
  };

  struct Generation {
    Entries entries;
    std::deque<wire::Outcome> outcomes;  // Refusals, and ids that a client has made too large.
    std::size_t keys = 0;                // Those that are not forgotten.

    [[nodiscard]] std::size_t weight() const {
      return entries.all().size() + (keys_per_listed - 1) * outcomes.size();
    }
  };

  [[nodiscard]] static Halves halves_of(const wire::Key& key);

  const Duration period_;
  const std::size_t most_keys_;
  Time turns_at_;
  Generation newer_;
  Generation older_;
};

[[nodiscard]] inline bool asks_for_retry(const wire::Outcome& outcome) {
  return outcome.code == Code::busy || outcome.code == Code::shutting_down;
}

}  // namespace muster::net
