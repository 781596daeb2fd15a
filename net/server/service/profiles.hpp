#pragma once

#include <array>
#include <set>
#include <unordered_map>

#include "base/numbers.hpp"
#include "muster/profiles.hpp"

namespace muster::net {

/// Every profile, and which have changed since storage last asked.
class Profiles final : public ProfileStore {
 public:
  using Table = std::unordered_map<PlayerId, Profile>;
  /// Many, so that growing or reading one is a short pause.
  static constexpr std::size_t table_count = 256;

  [[nodiscard]] std::optional<Profile> get(PlayerId player) const override {
    const Table& table = tables_[table_of(player)];
    const auto profile = table.find(player);
    return profile == table.end() ? std::nullopt : std::optional{profile->second};
  }
  void set(PlayerId player, const Profile& profile) override {
    if (tables_[table_of(player)].insert_or_assign(player, profile).second) ++size_;
    if (is_stored) changed.insert(player);
  }
  void erase(PlayerId player) override {
    if (tables_[table_of(player)].erase(player) == 0) return;
    --size_;
    if (is_stored) changed.insert(player);
  }

  [[nodiscard]] bool contains(PlayerId player) const {
    return tables_[table_of(player)].contains(player);
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Table& table(std::size_t number) const { return tables_.at(number); }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Table& table : tables_) {
      for (const auto& [player, profile] : table) visit(player, profile);
    }
  }

  std::set<PlayerId> changed;
  bool is_stored = false;

 private:
  // The shares differ, so that the tables do not all grow at the same moment.
  [[nodiscard]] static std::size_t table_of(PlayerId player) {
    const std::uint64_t mixed = number_of(player) * 0x9E3779B97F4A7C15U >> 48U;
    return (mixed + (mixed * mixed >> 16U)) >> 9U;
  }

  std::array<Table, table_count> tables_;
  std::size_t size_ = 0;
};

}  // namespace muster::net
