#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "setting.hpp"

namespace muster::config {

/// One key of a table, and how it is read into the struct that stands for the table.
template <class Owner>
struct Key {
  std::string_view name;
  void (*read)(const Setting&, Owner&);
};

template <class Value>
void read(const Setting& setting, Value& value) {
  setting.read(value);
}

/// Reads a key into `field`. Overloads of `read` for other types are found in this namespace.
template <auto field, class Owner>
void into(const Setting& setting, Owner& owner) {
  read(setting, owner.*field);
}

/// `what` names the table, for the message about an unknown key.
template <class Owner, std::size_t count>
void read_key(const Setting& setting, const std::array<Key<Owner>, count>& keys,
              std::string_view what, Owner& owner) {
  std::array<std::string_view, count> names{};
  std::ranges::transform(keys, names.begin(), &Key<Owner>::name);
  keys[setting.key_among(names, what)].read(setting, owner);
}

template <class Owner, std::size_t count>
void read_table(const Setting& table, const std::array<Key<Owner>, count>& keys,
                std::string_view what, Owner& owner) {
  for (const Setting& setting : table.table()) read_key(setting, keys, what, owner);
}

}  // namespace muster::config
