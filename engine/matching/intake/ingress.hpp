#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "buckets/large_memory.hpp"
#include "buckets/record_store.hpp"

namespace muster::matching {

/// Carries commands from any thread to the owner: lock-free, bounded, and in order.
///
/// One counter numbers an endless row of cache lines, which lie in pages that are used again and
/// again. A push takes the next lines, writes its command there, and then publishes its length. The
/// number of its first line is its *stamp*. The owner reads a command where it was written.
///
/// Invariants:
/// 1. If A returned before B was pushed, A has the lower stamp, and A is published by the time that
///    anyone can see the counter pass B's stamp.
/// 2. A drain reads the counter first, and takes only stamps below that reading. By 1, it has every
///    command that must precede one which it takes.
/// 3. Lower lines that are unpublished belong to a push in progress, which nothing has to follow
///    yet. The drain goes past that *gap*, and a later drain looks there before all else.
/// 4. Lines handed out, less lines retired, never exceed the capacity, `Access::exempt` aside.
///    Commands retire only when a drain ends, so a drain is bounded however fast others push.
/// 5. A page is in the directory from before a push takes a line of it until a drain has passed it.
///    It is used again only when it has no gap.
class Ingress {
 public:
  using Stamp = std::uint64_t;

  /// How much of the queue a command may use.
  enum class Access : std::uint8_t { ordinary, reserve, exempt };

  /// Commands in order. Their bytes are aligned and writable, and stay so until `recycle`.
  struct Batch {
    std::vector<std::byte*> commands;
    std::vector<Stamp> stamps;
  };

  /// The lines of a drain, its old gaps aside. The first page begins with the line `first`.
  struct Backlog {
    Stamp first = 0;
    std::span<std::byte* const> pages;
  };

  static constexpr std::size_t least_bytes = std::size_t{64} << 10U;
  static constexpr std::size_t most_bytes = std::size_t{1000} << 20U;

  /// There is a spare page for each of `threads`, in case it stalls in a push.
  Ingress(std::size_t bytes, std::size_t threads);
  ~Ingress();
  Ingress(const Ingress&) = delete;
  Ingress& operator=(const Ingress&) = delete;

  /// Any thread. Calls `write(place, stamp)` for a command of 1 byte to 32 KiB, which must not
  /// throw. Empty if there is no room.
  template <class Write>
  [[nodiscard]] std::optional<Stamp> push(std::size_t bytes, Access access, const Write& write) {
    const std::size_t lines = (bytes + buckets::cache_line_bytes - 1) / buckets::cache_line_bytes;
    const auto [page, stamp] = reserve(lines, access);
    if (page == nullptr) return std::nullopt;
    write(page->line(stamp), stamp);
    page->length(stamp).store(static_cast<Length>(lines), std::memory_order_release);
    return stamp;
  }

  /// Any thread. Every stamp so far is less.
  [[nodiscard]] Stamp next_stamp() const { return next_stamp_.load(std::memory_order_relaxed); }

  // The owner only. A drain is `begin_drain`, `take` until that is false, and `end_drain`. It takes
  // at least every command whose push had returned.

  void begin_drain();
  /// Only before the first `take`.
  [[nodiscard]] Backlog backlog();
  /// Refills `batch` with up to `most` commands. False if none was left.
  [[nodiscard]] bool take(Batch& batch, std::size_t most);
  /// Gives the commands' room back. Until `recycle`, a push that needs that room allocates it.
  void end_drain();
  /// Says that the commands taken so far are no longer read.
  void recycle();

  /// The lines from here to `horizon` have yet to be taken.
  [[nodiscard]] Stamp frontier() const { return frontier_; }
  [[nodiscard]] Stamp horizon() const { return horizon_; }
  [[nodiscard]] std::size_t prepared_pages() const { return prepared_.size(); }

  /// Makes the next stamp at least `stamp`. Only while the queue is empty and nobody pushes.
  void skip_to(Stamp stamp);

 private:
  using Length = std::uint16_t;
  static constexpr std::size_t page_lines = buckets::RecordStore::lines_per_page;
  /// So many pages, 2 GiB, can await a drain, whatever their `Access`.
  static constexpr std::size_t directory_pages = 32768;
  /// In a length: no command fitted these last lines of the page.
  static constexpr Length padding = 0x8000;

  struct alignas(buckets::cache_line_bytes) Page {
    std::array<std::byte, page_lines * buckets::cache_line_bytes> bytes{};
    /// By line: those of the command that was published there, or else 0.
    std::array<std::atomic<Length>, page_lines> lengths{};

    [[nodiscard]] std::byte* line(Stamp stamp) {
      return &bytes[stamp % page_lines * buckets::cache_line_bytes];
    }
    [[nodiscard]] std::atomic<Length>& length(Stamp stamp) { return lengths[stamp % page_lines]; }
  };
  struct Place {
    Page* page = nullptr;
    Stamp stamp = 0;
  };
  /// Lines of one page.
  struct Run {
    Page* page = nullptr;
    Stamp begin = 0;
    Stamp end = 0;
  };

  [[nodiscard]] Place reserve(std::size_t lines, Access access);
  [[nodiscard]] std::int64_t limit_for(Access access) const;
  [[nodiscard]] std::atomic<Page*>& entry_of(Stamp stamp) {
    return directory_[stamp / page_lines % directory_pages];
  }
  [[nodiscard]] Page* page_for(Stamp stamp, Stamp expected);
  void take_from(Run& run, Batch& batch, std::size_t most);
  void pass_pages();
  /// If not, a push added it, and it is freed after one use.
  [[nodiscard]] bool is_prepared(const Page* page) const;

  const std::int64_t capacity_lines_;
  buckets::LargeVector<Page> prepared_;
  std::vector<std::atomic<Page*>> directory_{directory_pages};
  alignas(buckets::cache_line_bytes) std::atomic<Stamp> next_stamp_{1};
  alignas(buckets::cache_line_bytes) std::atomic<Stamp> retired_below_{1};
  std::atomic<Stamp> passed_below_{0};         // The first line of the directory's first page.
  std::atomic<std::int64_t> exempt_lines_{0};  // Not yet retired. They take no room from cancels.

  // The owner's.
  alignas(buckets::cache_line_bytes) Stamp frontier_ = 1;
  Stamp horizon_ = 1;
  Stamp supplied_below_ = 0;   // The directory has had a page for every line below.
  std::vector<Run> gaps_;      // In order.
  std::vector<Run> old_gaps_;  // Those that this drain has yet to look at. The next is last.
  std::vector<Page*> passed_;
  std::vector<Page*> free_;
  std::vector<std::byte*> backlog_;
  // Of this drain.
  std::size_t taken_lines_ = 0;
  std::int64_t exempt_below_horizon_ = 0;
};

}  // namespace muster::matching
