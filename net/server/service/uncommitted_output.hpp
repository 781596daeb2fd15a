#pragma once

#include <cassert>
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
template <class Output>
class UncommittedOutput {
 public:
  /// The output for what depends on that commit. Numbers never fall.
  [[nodiscard]] Output& until(std::uint64_t commit) {
    assert(outputs_.empty() || outputs_.back().first <= commit);
    if (outputs_.empty() || outputs_.back().first != commit)
      outputs_.emplace_back(commit, Output{});
    return outputs_.back().second;
  }

  /// Calls `send(output)` for those that may go, while that empties them.
  template <class Send>
  void release(std::uint64_t durable, const Send& send) {
    for (; !outputs_.empty() && outputs_.front().first <= durable; outputs_.pop_front()) {
      send(outputs_.front().second);
      if (!outputs_.front().second.empty()) return;
    }
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t size = 0;
    for (const auto& [commit, output] : outputs_) size += output.size();
    return size;
  }

 private:
  std::deque<std::pair<std::uint64_t, Output>> outputs_;
};

}  // namespace muster::net
