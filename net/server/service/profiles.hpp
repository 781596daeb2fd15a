#pragma once

#include <set>
#include <unordered_map>

#include "muster/profiles.hpp"

namespace muster::net {

/// Every profile, and which have changed since storage last asked.
struct Profiles final : ProfileStore {
  [[nodiscard]] std::optional<Profile> get(PlayerId player) const override {
    const auto profile = all.find(player);
    return profile == all.end() ? std::nullopt : std::optional{profile->second};
  }
  void set(PlayerId player, const Profile& profile) override {
    all[player] = profile;
    if (is_stored) changed.insert(player);
  }
  void erase(PlayerId player) override {
    if (all.erase(player) > 0 && is_stored) changed.insert(player);
  }

  std::unordered_map<PlayerId, Profile> all;
  std::set<PlayerId> changed;
  bool is_stored = false;
};

}  // namespace muster::net
