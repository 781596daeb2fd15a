#pragma once

#include <algorithm>
#include <string_view>

namespace muster::matching {

/// Calls `visit(item)` for each item of a list such as "dust|mirage". None is empty.
template <class Visit>
void for_each_item(std::string_view list, const Visit& visit) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find('|'));
    if (!item.empty()) visit(item);
    list.remove_prefix(std::min(list.size(), item.size() + 1));
  }
}

}  // namespace muster::matching
