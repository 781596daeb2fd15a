#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "buckets/large_memory.hpp"

namespace muster::matching {

/// Carries commands from any thread to the owner: lock-free, bounded, and in order.
///
/// The queue underneath has a lane for each thread, and keeps order only within a lane. So a
/// command travels as one or more cells, each stamped from one counter, and the owner puts them in
/// order.
///
/// Invariants:
/// 1. If A returned before B was pushed, A has the lower stamp, and A is in the queue by the time
///    that anyone can see the counter pass B's stamp.
/// 2. A drain reads the counter, empties the queue, and applies only stamps below that reading. By
///    1, it has every command that must precede one which it applies.
/// 3. A lower stamp that is still missing belongs to a push in progress, which nothing has to
///    follow yet. The drain goes past it, and a later drain applies it before all else.
/// 4. Stamps handed out, less cells retired, never exceed the capacity, `Access::exempt` aside.
///    Cells retire only when a drain ends, so a drain is bounded however fast others push.
class Ingress {
 public:
  using Stamp = std::uint64_t;

  /// How much of the queue a command may use.
  enum class Access : std::uint8_t { ordinary, reserve, exempt };

  /// Gets commands in order. Their bytes are aligned, writable, and valid during the call.
  using Apply = std::function<void(std::span<std::byte* const> commands)>;

  static constexpr std::size_t least_bytes = std::size_t{64} << 10U;
  static constexpr std::size_t most_bytes = std::size_t{1000} << 20U;

  Ingress(std::size_t bytes, std::size_t threads);
  ~Ingress();
  Ingress(const Ingress&) = delete;
  Ingress& operator=(const Ingress&) = delete;

  /// Any thread. Empty if there is no room. The command, of 9 bytes to 32 KiB, arrives with its
  /// stamp in place of its first 8 bytes. The rest is read in pieces of 56 bytes, so the memory
  /// up to the end of the last piece must be readable.
  [[nodiscard]] std::optional<Stamp> push(std::span<const std::byte> command, Access access);

  /// The owner only. Applies at least every command whose push has returned.
  void drain(const Apply& apply);

  /// Any thread. Every stamp so far is less.
  [[nodiscard]] Stamp next_stamp() const { return next_stamp_.load(std::memory_order_relaxed); }

  /// The owner only. The next drain starts at about this stamp.
  [[nodiscard]] Stamp frontier() const { return frontier_; }

  /// Makes the next stamp at least `stamp`. Only while the queue is empty and nobody pushes.
  void skip_to(Stamp stamp);

 private:
  struct Cell {
    static constexpr std::size_t body_bytes = 56;
    static constexpr Stamp most_cells = 1024;

    /// The cell's stamp, and the number of cells in its command. 0 where a cell has not arrived.
    std::uint64_t label;
    std::array<std::byte, body_bytes> body;

    [[nodiscard]] Stamp stamp() const { return label / most_cells; }
    [[nodiscard]] std::size_t cells() const { return label % most_cells; }
  };
  struct QueuedCell;
  class CellReader;
  struct Lanes;

  [[nodiscard]] std::optional<Stamp> reserve(std::size_t cells, Access access);
  [[nodiscard]] std::int64_t limit_for(Access access) const;
  void hold(std::span<const Cell> cells);
  [[nodiscard]] std::span<Cell> held() { return std::span{window_}.subspan(window_head_); }
  void apply_stragglers(const Apply& apply);
  void apply_held(Stamp horizon, const Apply& apply);
  std::size_t advance(std::span<Cell> cells, Stamp horizon, const Apply& apply);
  std::size_t apply_run(std::span<Cell> cells, Stamp first, const Apply& apply);

  const std::int64_t capacity_cells_;
  const std::unique_ptr<Lanes> lanes_;
  alignas(buckets::cache_line_bytes) std::atomic<Stamp> next_stamp_{1};
  alignas(buckets::cache_line_bytes) std::atomic<Stamp> retired_below_{1};
  std::atomic<std::int64_t> exempt_cells_{0};  // Not yet retired. They take no room from cancels.

  // The owner's. window_[window_head_ + n] is the place of the cell stamped frontier_ + n.
  alignas(buckets::cache_line_bytes) Stamp frontier_ = 1;
  buckets::LargeVector<Cell> window_;
  std::size_t window_head_ = 0;
  std::vector<Cell> stragglers_;
  std::size_t missing_cells_ = 0;  // Stamps below frontier_ that have not been applied.
  std::size_t applied_cells_ = 0;  // In this drain.
  buckets::LargeVector<Cell> batch_;
  std::vector<std::byte*> commands_;
};

}  // namespace muster::matching
