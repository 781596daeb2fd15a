#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace muster::cli {

/// Numbers distinct values from 0, in the order in which they first appear.
template <class Value>
class Interner {
 public:
  std::size_t operator()(const Value& value) {
    if (last_ < values_.size() && values_[last_] == value) return last_;
    const auto [entry, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(value);
    return last_ = entry->second;
  }

  [[nodiscard]] const std::vector<Value>& values() const& { return values_; }
  [[nodiscard]] std::vector<Value> values() && { return std::move(values_); }

 private:
  absl::flat_hash_map<Value, std::size_t> numbers_;
  std::vector<Value> values_;
  std::size_t last_ = 0;
};

}  // namespace muster::cli
