#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "muster/limits.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// A bit for each DatacenterId.
using DatacenterSet = std::uint64_t;
inline constexpr DatacenterSet all_datacenters = ~DatacenterSet{0};

[[nodiscard]] constexpr DatacenterSet set_of(DatacenterId datacenter) {
  return DatacenterSet{1} << static_cast<unsigned>(datacenter);
}

/// The set must not be empty.
[[nodiscard]] constexpr DatacenterId first_of(DatacenterSet datacenters) {
  return static_cast<DatacenterId>(std::countr_zero(datacenters));
}

/// Numbers names for good. The owner writes, and any thread reads without a lock: an entry's text
/// is written once, before the release of `size_` that shows it.
class NameTable {
 public:
  explicit NameTable(std::size_t capacity) : entries_(capacity) {}

  /// Only among the names of the last `use`.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// Empty for a number that was never given out.
  [[nodiscard]] std::string_view operator[](std::size_t number) const {
    return number < size() ? entries_[number].name : std::string_view{};
  }
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }
  /// `name` must have been in a `use`.
  [[nodiscard]] std::size_t number_of(std::string_view name) const;

  [[nodiscard]] bool has_room_for(std::span<const std::string_view> names) const;
  /// Numbers those of `names` that are new, and retires all others.
  void use(std::span<const std::string_view> names);
  [[nodiscard]] std::vector<std::string_view> all() const;
  void clear() { size_ = 0; }

 private:
  struct Entry {
    std::string name;
    std::atomic<bool> in_use{false};
  };

  std::vector<Entry> entries_;
  std::atomic<std::size_t> size_{0};
};

/// The names behind ModeId, RoleId and DatacenterId.
struct Catalog {
  /// `rules` must be valid. After an error, nothing has changed.
  [[nodiscard]] std::optional<RulesError> adopt(const Rules& rules);

  NameTable modes{limits::modes};
  NameTable roles{limits::role_names};
  NameTable datacenters{limits::datacenters};
};

}  // namespace muster::matching
