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
  void add(ModeId mode, QueueCounts counts) { shift(mode, pack(counts)); }
  void remove(ModeId mode, QueueCounts counts) { shift(mode, -pack(counts)); }

  /// Over the modes numbered below `modes`.
  [[nodiscard]] QueueCounts total(std::size_t modes) const {
    std::uint64_t sum = 0;
    for (std::size_t mode = 0; mode < modes; ++mode)
      sum += modes_[mode].word.load(std::memory_order_relaxed);
    return unpack(sum);
  }

  [[nodiscard]] QueueCounts of(ModeId mode) const {
    const auto index = static_cast<std::size_t>(mode);
    return unpack(index < modes_.size() ? modes_[index].word.load(std::memory_order_relaxed) : 0);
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
    bool changed = false;
  };

  static std::uint64_t pack(QueueCounts counts) {
    return counts.tickets * one_ticket + counts.players;
  }

  static QueueCounts unpack(std::uint64_t both) {
    return {.tickets = both / one_ticket, .players = both % one_ticket};
  }

  void shift(ModeId mode, std::uint64_t by) {
    PerMode& counted = modes_[static_cast<std::size_t>(mode)];
    counted.word.store(counted.word.load(std::memory_order_relaxed) + by,
                       std::memory_order_relaxed);
    if (counted.changed) return;
    counted.changed = true;
    changed_.push_back(mode);
  }

  std::vector<PerMode> modes_{limits::modes};
  std::vector<ModeId> changed_;
};

}  // namespace muster::matching
