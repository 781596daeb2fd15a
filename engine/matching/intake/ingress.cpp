#include "matching/intake/ingress.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <limits>
#include <new>
#include <utility>

#include <concurrentqueue/concurrentqueue.h>

namespace muster::matching {

constexpr std::size_t batch_cells = 512;

// NOLINTBEGIN(readability-identifier-naming): moodycamel chooses these names.
struct LaneTraits : moodycamel::ConcurrentQueueDefaultTraits {
  // A lane's index of blocks is allocated on its thread's first push. This one can address the
  // largest queue, so it never has to grow.
  static constexpr std::size_t BLOCK_SIZE = 1024;
  static constexpr std::size_t IMPLICIT_INITIAL_INDEX_SIZE = 16384;

  // Touches the memory, so that a push takes no page fault.
  static void* malloc(std::size_t bytes) noexcept {
    try {
      return std::memset(buckets::allocate_large(bytes), 0, bytes);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }
  static void free(void* memory) noexcept { buckets::free_large(memory); }
};
// NOLINTEND(readability-identifier-naming)

/// A cell in the queue. It is made where it will lie, and fetches the lines after its own: the next
/// push's compare-and-swap would otherwise wait for this one's stores to miss the cache.
struct Ingress::QueuedCell : Cell {
  QueuedCell(std::uint64_t cell_label, const std::byte* cell_body) noexcept {
    label = cell_label;
    std::memcpy(body.data(), cell_body, body_bytes);
    buckets::prefetch_ahead_of(this);
  }
  QueuedCell(QueuedCell&& other) noexcept : Cell{other} { buckets::prefetch_ahead_of<8>(this); }
};

struct Ingress::Lanes {
  static_assert(sizeof(QueuedCell) == buckets::cache_line_bytes);
  static_assert(most_bytes / sizeof(Cell) <
                LaneTraits::BLOCK_SIZE * (LaneTraits::IMPLICIT_INITIAL_INDEX_SIZE - 2));

  // A lane can hold a part-read block and a part-written one.
  Lanes(std::size_t cells, std::size_t threads)
      : queue{cells + 2 * threads * LaneTraits::BLOCK_SIZE} {}

  moodycamel::ConcurrentQueue<QueuedCell, LaneTraits> queue;
  moodycamel::ConsumerToken consumer{queue};
};

/// An input iterator that cuts a command into cells.
class Ingress::CellReader {
 public:
  CellReader(const std::byte* body, Stamp stamp, std::size_t cells)
      : body_{body}, label_{stamp * Cell::most_cells + cells} {}

  QueuedCell operator*() const noexcept { return {label_, body_}; }

  CellReader& operator++() noexcept {
    body_ += Cell::body_bytes;
    label_ += Cell::most_cells;
    return *this;
  }

  CellReader operator++(int) noexcept { return std::exchange(*this, ++CellReader{*this}); }

 private:
  const std::byte* body_;
  std::uint64_t label_;
};

Ingress::Ingress(std::size_t bytes, std::size_t threads)
    : capacity_cells_{static_cast<std::int64_t>(bytes / sizeof(Cell))},
      lanes_{std::make_unique<Lanes>(bytes / sizeof(Cell), threads)},
      batch_(batch_cells),
      commands_(batch_cells) {
  assert(least_bytes <= bytes && bytes <= most_bytes);
}

Ingress::~Ingress() = default;

std::optional<Ingress::Stamp> Ingress::push(std::span<const std::byte> command, Access access) {
  const std::span<const std::byte> body = command.subspan(sizeof(Stamp));
  const std::size_t cells = (body.size() + Cell::body_bytes - 1) / Cell::body_bytes;
  const std::optional<Stamp> stamp = reserve(cells, access);
  if (!stamp) return std::nullopt;

  // Both calls take blocks that were allocated up front, for as long as there are any.
  const CellReader reader{body.data(), *stamp, cells};
  if (cells == 1 ? lanes_->queue.enqueue(*reader) : lanes_->queue.enqueue_bulk(reader, cells)) {
    return stamp;
  }
  // Out of memory. The stamps stay missing for ever, which invariant 3 allows.
  retired_below_.fetch_add(cells, std::memory_order_relaxed);
  return std::nullopt;
}

std::optional<Ingress::Stamp> Ingress::reserve(std::size_t cells, Access access) {
  const std::int64_t limit = limit_for(access);
  Stamp stamp = next_stamp_.load(std::memory_order_relaxed);
  do {
    // Acquire: the blocks of retired cells are free again. Signed: `stamp` may be out of date.
    const Stamp retired_below = retired_below_.load(std::memory_order_acquire);
    if (static_cast<std::int64_t>(stamp + cells - retired_below) > limit) return std::nullopt;
    // Release: invariant 1. Whoever reads this stamp, or a later one, sees all earlier pushes.
  } while (!next_stamp_.compare_exchange_weak(stamp, stamp + cells, std::memory_order_release,
                                              std::memory_order_relaxed));
  if (access == Access::exempt) {
    exempt_cells_.fetch_add(static_cast<std::int64_t>(cells), std::memory_order_release);
  }
  return stamp;
}

std::int64_t Ingress::limit_for(Access access) const {
  if (access == Access::ordinary)
    return capacity_cells_ - std::min<std::int64_t>(capacity_cells_ / 16, 16384);
  if (access == Access::exempt) return std::numeric_limits<std::int64_t>::max();
  return capacity_cells_ + exempt_cells_.load(std::memory_order_acquire);
}

void Ingress::drain(const Apply& apply) {
  // Acquire, and before the horizon: all of these cells are below it.
  const std::int64_t exempt_cells = exempt_cells_.load(std::memory_order_acquire);
  const Stamp horizon = next_stamp_.load(std::memory_order_acquire);
  while (const std::size_t count =
             lanes_->queue.try_dequeue_bulk(lanes_->consumer, batch_.data(), batch_.size())) {
    // While nothing is missing before them, commands need not wait for the queue to be empty. A
    // burst is then applied from the batch, with its cells still in the cache.
    std::span<Cell> cells = std::span{batch_}.first(count);
    if (missing_cells_ == 0 && held().empty())
      cells = cells.subspan(advance(cells, horizon, apply));
    hold(cells);
    if (missing_cells_ == 0) apply_held(horizon, apply);
  }

  apply_stragglers(apply);
  for (apply_held(horizon, apply); frontier_ < horizon; apply_held(horizon, apply)) {
    ++frontier_;  // Invariant 3.
    ++missing_cells_;
    if (!held().empty()) ++window_head_;
  }
  retired_below_.fetch_add(std::exchange(applied_cells_, 0), std::memory_order_release);
  exempt_cells_.fetch_sub(exempt_cells, std::memory_order_release);
}

void Ingress::skip_to(Stamp stamp) {
  if (stamp <= frontier_) return;
  assert(next_stamp() == frontier_);
  retired_below_ += stamp - frontier_;
  next_stamp_ = frontier_ = stamp;
}

void Ingress::hold(std::span<const Cell> cells) {
  for (const Cell& cell : cells) {
    if (cell.stamp() < frontier_) {
      stragglers_.push_back(cell);
      continue;
    }
    const std::size_t place = window_head_ + (cell.stamp() - frontier_);
    if (place >= window_.size()) window_.resize(place + 1);
    window_[place] = cell;
  }
}

void Ingress::apply_stragglers(const Apply& apply) {
  std::ranges::sort(stragglers_, {}, &Cell::label);
  for (std::span<Cell> rest = stragglers_; !rest.empty();) {
    rest = rest.subspan(apply_run(rest, rest.front().stamp(), apply));
  }
  missing_cells_ -= stragglers_.size();
  stragglers_.clear();
}

// Applies the held commands up to the first that is missing.
void Ingress::apply_held(Stamp horizon, const Apply& apply) {
  while (const std::size_t applied = advance(held(), horizon, apply)) window_head_ += applied;
  if (2 * window_head_ >= window_.size()) {
    window_.erase(window_.begin(), window_.begin() + static_cast<std::ptrdiff_t>(window_head_));
    window_head_ = 0;
  }
}

// Applies the commands at the front of `cells` that follow on from the frontier, and moves it.
std::size_t Ingress::advance(std::span<Cell> cells, Stamp horizon, const Apply& apply) {
  const std::size_t below_horizon = std::min<std::size_t>(cells.size(), horizon - frontier_);
  const std::size_t applied = apply_run(cells.first(below_horizon), frontier_, apply);
  frontier_ += applied;
  return applied;
}

// Applies up to a batch of whole commands, while their stamps count up from `first`. The cells of
// each are joined where they lie. Returns the number of cells.
std::size_t Ingress::apply_run(std::span<Cell> cells, Stamp first, const Apply& apply) {
  std::size_t at = 0;
  std::size_t commands = 0;
  while (at < cells.size() && commands < batch_cells && cells[at].stamp() == first + at) {
    const Stamp stamp = first + at;
    const std::size_t count = cells[at].cells();
    auto* const command = reinterpret_cast<std::byte*>(&cells[at]);
    if (count > 1) {
      // A batch can end in the middle of a command.
      if (at + count > cells.size() || cells[at + count - 1].stamp() != stamp + count - 1) break;
      for (std::size_t part = 1; part < count; ++part) {
        const auto body = cells[at + part].body;
        std::memcpy(command + sizeof stamp + part * body.size(), body.data(), body.size());
      }
    }
    std::memcpy(command, &stamp, sizeof stamp);
    commands_[commands++] = command;
    at += count;
  }
  if (commands > 0) apply(std::span{commands_}.first(commands));
  applied_cells_ += at;
  return at;
}

}  // namespace muster::matching
