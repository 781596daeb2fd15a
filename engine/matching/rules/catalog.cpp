#include "matching/rules/catalog.hpp"

#include <algorithm>

namespace muster::matching {

std::size_t NameTable::number_of(std::string_view name) const {
  const auto known = std::span{entries_}.first(size());
  return static_cast<std::size_t>(std::ranges::find(known, name, &Entry::name) - known.begin());
}

std::optional<std::size_t> NameTable::find(std::string_view name) const {
  const auto known = std::span{entries_}.first(size());
  const auto entry = std::ranges::find(known, name, &Entry::name);
  if (entry == known.end() || !entry->in_use.load(std::memory_order_relaxed)) return std::nullopt;
  return entry - known.begin();
}

bool NameTable::has_room_for(std::span<const std::string_view> names) const {
  const auto is_new = [this](std::string_view name) { return number_of(name) == size(); };
  return size() + static_cast<std::size_t>(std::ranges::count_if(names, is_new)) <= entries_.size();
}

void NameTable::use(std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    if (number_of(name) < size()) continue;
    entries_[size()].name = name;
    size_.store(size() + 1, std::memory_order_release);
  }
  for (Entry& entry : std::span{entries_}.first(size())) {
    entry.in_use.store(std::ranges::count(names, entry.name) > 0, std::memory_order_relaxed);
  }
}

std::vector<std::string_view> NameTable::all() const {
  std::vector<std::string_view> names;
  for (const Entry& entry : std::span{entries_}.first(size())) names.emplace_back(entry.name);
  return names;
}

std::optional<RulesError> Catalog::adopt(const Rules& rules) {
  std::vector<std::string_view> mode_names;
  std::vector<std::string_view> role_names;
  for (const ModeRules& mode : rules.modes) {
    mode_names.emplace_back(mode.name);
    for (const Role& role : mode.roles) {
      if (std::ranges::count(role_names, role.name) == 0) role_names.emplace_back(role.name);
    }
  }
  const std::vector<std::string_view> places(rules.datacenters.begin(), rules.datacenters.end());

  const auto too_many = [](const std::string& key, std::size_t limit) {
    return RulesError{.message = "a matchmaker can know " + std::to_string(limit) + " names of " +
                                 key + " in its life, under all its rules together",
                      .key = key};
  };
  if (!modes.has_room_for(mode_names)) return too_many("modes", limits::modes);
  if (!roles.has_room_for(role_names)) return too_many("roles", limits::role_names);
  if (!datacenters.has_room_for(places)) return too_many("datacenters", limits::datacenters);
  modes.use(mode_names);
  roles.use(role_names);
  datacenters.use(places);
  return std::nullopt;
}

}  // namespace muster::matching
