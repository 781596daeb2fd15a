#include "matching/intake/ingress.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <limits>
#include <new>
#include <ranges>
#include <utility>

namespace muster::matching {

using enum std::memory_order;

// The first and the last page can be part used, and commands of the usual sizes leave a few lines
// of each page as padding.
Ingress::Ingress(std::size_t bytes, std::size_t threads)
    : capacity_lines_{static_cast<std::int64_t>(bytes / buckets::cache_line_bytes)},
      prepared_((bytes + bytes / 128) / sizeof(Page::bytes) + 2 + threads) {
  assert(least_bytes <= bytes && bytes <= most_bytes);
  passed_.reserve(prepared_.size());
  for (Page& page : std::views::reverse(prepared_)) free_.push_back(&page);
  recycle();
}

Ingress::~Ingress() {
  const auto free_if_added = [this](const Page* page) {
    if (!is_prepared(page)) delete page;
  };
  std::ranges::for_each(directory_, free_if_added);
  std::ranges::for_each(passed_, free_if_added);
}

Ingress::Place Ingress::reserve(std::size_t lines, Access access) {
  assert(0 < lines && lines <= page_lines);
  const std::int64_t limit = limit_for(access);
  for (Stamp next = next_stamp_.load(relaxed);;) {
    const std::size_t left = page_lines - next % page_lines;
    const Stamp stamp = lines <= left ? next : next + left;
    // Acquire: the directory has lost the pages that were passed. Signed: `next` may be stale.
    if (static_cast<std::int64_t>(next + lines - retired_below_.load(acquire)) > limit ||
        static_cast<std::int64_t>(stamp - passed_below_.load(acquire)) >=
            static_cast<std::int64_t>(directory_pages * page_lines))
      return {};

    // Invariant 5: while the counter stands at `next`, no drain passes these pages.
    Page* const first = page_for(next, next);
    Page* const page = stamp == next ? first : page_for(stamp, next);
    if (first == nullptr || page == nullptr) [[unlikely]] {
      if (const Stamp now = next_stamp_.load(relaxed); std::exchange(next, now) != now) continue;
      return {};  // Out of memory.
    }
    // Release: invariant 1. Whoever reads this stamp, or a later one, sees all earlier pushes.
    if (!next_stamp_.compare_exchange_weak(next, stamp + lines, release, relaxed)) continue;

    if (stamp != next) {
      retired_below_.fetch_add(left, relaxed);
      first->length(next).store(static_cast<Length>(padding | left), release);
    }
    if (access == Access::exempt)
      exempt_lines_.fetch_add(static_cast<std::int64_t>(lines), release);
    // The next push's compare-and-swap would otherwise wait for this one's stores to miss.
    for (std::size_t line = 0; line < lines; ++line)
      buckets::prefetch_ahead_of<16>(page->line(stamp + line));
    return {page, stamp};
  }
}

std::int64_t Ingress::limit_for(Access access) const {
  if (access == Access::ordinary)
    return capacity_lines_ - std::min<std::int64_t>(capacity_lines_ / 16, 16384);
  if (access == Access::exempt) return std::numeric_limits<std::int64_t>::max();
  return capacity_lines_ + exempt_lines_.load(acquire);
}

// Adds the page if it is missing. Null without memory, or if the counter has left `expected`.
inline Ingress::Page* Ingress::page_for(Stamp stamp, Stamp expected) {
  Page* page = entry_of(stamp).load(acquire);
  if (page != nullptr || next_stamp_.load(relaxed) != expected) [[likely]]
    return page;
  std::unique_ptr<Page> added{new (std::nothrow) Page};
  if (added && entry_of(stamp).compare_exchange_strong(page, added.get(), acq_rel, acquire))
    return added.release();
  return page;
}

void Ingress::begin_drain() {
  // Acquire, and before the horizon: all of these lines are below it.
  exempt_below_horizon_ = exempt_lines_.load(acquire);
  horizon_ = next_stamp_.load(acquire);
  old_gaps_.assign(gaps_.rbegin(), gaps_.rend());
  gaps_.clear();
}

Ingress::Backlog Ingress::backlog() {
  const Stamp first = frontier_ - frontier_ % page_lines;
  backlog_.clear();
  for (Stamp stamp = first; stamp < horizon_; stamp += page_lines)
    backlog_.push_back(entry_of(stamp).load(acquire)->line(0));
  return {first, backlog_};
}

bool Ingress::take(Batch& batch, std::size_t most) {
  batch.commands.clear();
  batch.stamps.clear();
  while (!old_gaps_.empty() && batch.stamps.size() < most) {
    take_from(old_gaps_.back(), batch, most);
    if (old_gaps_.back().begin == old_gaps_.back().end) old_gaps_.pop_back();
  }
  while (frontier_ < horizon_ && batch.stamps.size() < most) {
    Run run{entry_of(frontier_).load(acquire), frontier_,
            std::min(horizon_, frontier_ - frontier_ % page_lines + page_lines)};
    take_from(run, batch, most);
    frontier_ = run.begin;
  }
  return !batch.stamps.empty();
}

// Moves the run's beginning past what it takes, and past any gaps.
void Ingress::take_from(Run& run, Batch& batch, std::size_t most) {
  Page& page = *run.page;
  Stamp stamp = run.begin;
  for (Stamp ahead = stamp; ahead < run.end; ahead += buckets::cache_line_bytes / sizeof(Length))
    buckets::prefetch(&page.length(ahead));
  std::size_t count = batch.stamps.size();
  std::size_t lines = 0;
  most = std::min(most, count + (run.end - stamp));
  batch.commands.resize(most);
  batch.stamps.resize(most);
  for (const Stamp end = run.end; stamp < end && count < most;) {
    const Length length = page.length(stamp).load(acquire);
    if (length == 0) [[unlikely]] {
      // Its push may publish at any moment, but no other command begins among its lines.
      if (gaps_.empty() || gaps_.back().page != &page || gaps_.back().end != stamp)
        gaps_.push_back({&page, stamp, stamp});
      gaps_.back().end = ++stamp;
    } else if (length >= padding) [[unlikely]] {
      stamp += length % padding;
    } else {
      batch.commands[count] = page.line(stamp);
      batch.stamps[count++] = stamp;
      stamp += length;
      lines += length;
    }
  }
  assert(stamp <= run.end);
  run.begin = stamp;
  taken_lines_ += lines;
  batch.commands.resize(count);
  batch.stamps.resize(count);
}

void Ingress::end_drain() {
  assert(old_gaps_.empty() && frontier_ == horizon_);
  retired_below_.fetch_add(std::exchange(taken_lines_, 0), release);
  exempt_lines_.fetch_sub(exempt_below_horizon_, release);
}

void Ingress::recycle() {
  pass_pages();
  std::erase_if(passed_, [this](Page* page) {
    if (std::ranges::count(gaps_, page, &Run::page) > 0) return false;
    if (is_prepared(page)) {
      std::construct_at(&page->lengths);
      free_.push_back(page);
    } else {
      delete page;
    }
    return true;
  });
  // In the order of their addresses, as the processor fetches ahead in that.
  std::ranges::sort(free_, std::greater{});
  const Stamp first = passed_below_.load(relaxed);
  supplied_below_ = std::max(supplied_below_, first);
  for (; !free_.empty() && supplied_below_ - first < directory_pages * page_lines;
       supplied_below_ += page_lines) {
    Page* none = nullptr;  // Or else a push has had to add one.
    if (entry_of(supplied_below_).compare_exchange_strong(none, free_.back(), release, relaxed))
      free_.pop_back();
  }
}

void Ingress::pass_pages() {
  const Stamp end = frontier_ - frontier_ % page_lines;
  Stamp stamp = passed_below_.load(relaxed);
  if (stamp == end) return;
  for (std::size_t pages = 0; stamp < end && pages < directory_pages;
       ++pages, stamp += page_lines) {
    if (Page* const page = entry_of(stamp).exchange(nullptr, acquire)) passed_.push_back(page);
  }
  passed_below_.store(end, release);
}

bool Ingress::is_prepared(const Page* page) const {
  const std::less<> is_before;
  return !is_before(page, prepared_.data()) && is_before(page, std::to_address(prepared_.end()));
}

void Ingress::skip_to(Stamp stamp) {
  if (stamp <= frontier_) return;
  assert(next_stamp() == frontier_);
  retired_below_ += stamp - frontier_;
  next_stamp_ = frontier_ = horizon_ = stamp;
  recycle();
}

}  // namespace muster::matching
