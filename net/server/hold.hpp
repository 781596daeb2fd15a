#pragma once

#include <cstdint>
#include <deque>
#include <utility>

namespace muster::net {

/// How far the log has come, in commits of the present epoch.
struct Commits {
  /// That which holds the latest change. What is said now may depend on it.
  std::uint64_t needed = 0;
  std::uint64_t durable = 0;
};

/// What must not leave the server before a commit is durable, in the order in which it was said.
template <class Parcel>
class Hold {
 public:
  /// The parcel for what depends on that commit. Numbers never fall.
  [[nodiscard]] Parcel& until(std::uint64_t commit) {
    if (parcels_.empty() || parcels_.back().first != commit)
      parcels_.emplace_back(commit, Parcel{});
    return parcels_.back().second;
  }

  /// Calls `send(parcel)` for those that may go, while that empties them.
  template <class Send>
  void release(std::uint64_t durable, const Send& send) {
    for (; !parcels_.empty() && parcels_.front().first <= durable; parcels_.pop_front()) {
      send(parcels_.front().second);
      if (!parcels_.front().second.empty()) return;
    }
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t size = 0;
    for (const auto& [commit, parcel] : parcels_) size += parcel.size();
    return size;
  }

 private:
  std::deque<std::pair<std::uint64_t, Parcel>> parcels_;
};

}  // namespace muster::net
