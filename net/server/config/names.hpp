#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

namespace muster::net {

/// With each accent joined to its letter (Unicode's NFC), so that what looks equal is equal. Text
/// that is not UTF-8 stays as it is.
[[nodiscard]] std::string composed(std::string_view text);

/// As one of `items` spells that name, which may be in the other Unicode form. If none has it, the
/// name itself.
template <class Items, class NameOf = std::identity>
[[nodiscard]] std::string spelt_as_in(const Items& items, std::string_view name,
                                      NameOf name_of = {}) {
  if (std::ranges::find(items, name, name_of) != items.end()) return std::string{name};
  const auto item = std::ranges::find(items, composed(name), [&](const auto& each) {
    return composed(std::invoke(name_of, each));
  });
  return item == items.end() ? std::string{name} : std::invoke(name_of, *item);
}

}  // namespace muster::net
