#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "muster/limits.hpp"
#include "muster/types.hpp"

namespace muster::matching {

/// How many tickets and players wait. The owner writes, and any thread reads.
///
/// Both numbers share a word, so a reader never sees half a change. There is one writer and the
/// word publishes nothing else, so a relaxed load and store do without a locked instruction.
class QueueCounter {
 public:
  void add(ModeId mode, QueueCounts counts) { shift(changing(mode).word, pack(counts)); }
  void remove(ModeId mode, QueueCounts counts) { shift(changing(mode).word, -pack(counts)); }

  // A ticket with variants counts once in all, and once in each of its modes. `sign` is 1 or -1.
  void shift_original(std::size_t players, int sign) {
    shift(originals_, signed_ticket(players, sign));
  }
  void shift_variant(ModeId mode, std::size_t players, int sign) {
    shift(changing(mode).variants, signed_ticket(players, sign));
  }

  /// Over the modes numbered below `modes`.
  [[nodiscard]] QueueCounts total(std::size_t modes) const {
    std::uint64_t sum = originals_.load(std::memory_order_relaxed);
    for (std::size_t mode = 0; mode < modes; ++mode)
      sum += modes_[mode].word.load(std::memory_order_relaxed);
    return unpack(sum);
  }

  [[nodiscard]] QueueCounts of(ModeId mode) const {
    const auto index = static_cast<std::size_t>(mode);
    if (index >= modes_.size()) return {};
    return unpack(modes_[index].word.load(std::memory_order_relaxed) +
                  modes_[index].variants.load(std::memory_order_relaxed));
  }

  /// The owner only. Calls `visit(mode)`, in order, for each mode changed since the last call.
  template <class Visit>
  void take_changed(const Visit& visit) {
    std::ranges::sort(changed_);
    for (const ModeId mode : changed_) {
      modes_[static_cast<std::size_t>(mode)].changed = false;
      visit(mode);
    }
    changed_.clear();
  }

 private:
  // 30 million parties of 128 are under 2^32 players.
  static constexpr std::uint64_t one_ticket = std::uint64_t{1} << 32U;

  struct PerMode {
    std::atomic<std::uint64_t> word{0};
    std::atomic<std::uint64_t> variants{0};
    bool changed = false;
  };

  static std::uint64_t pack(QueueCounts counts) {
    return counts.tickets * one_ticket + counts.players;
  }

  static QueueCounts unpack(std::uint64_t both) {
    return {.tickets = both / one_ticket, .players = both % one_ticket};
  }

  static std::uint64_t signed_ticket(std::size_t players, int sign) {
    return sign > 0 ? pack({1, players}) : -pack({1, players});
  }

  static void shift(std::atomic<std::uint64_t>& word, std::uint64_t by) {
    word.store(word.load(std::memory_order_relaxed) + by, std::memory_order_relaxed);
  }

  PerMode& changing(ModeId mode) {
    PerMode& counted = modes_[static_cast<std::size_t>(mode)];
    if (!counted.changed) [[unlikely]] {
      counted.changed = true;
      changed_.push_back(mode);
    }
    return counted;
  }

  std::atomic<std::uint64_t> originals_{0};
  std::vector<PerMode> modes_{limits::modes};
  std::vector<ModeId> changed_;
};

}  // namespace muster::matching
