#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace muster::config {

/// The one of `words` that `written` is most likely a slip for, if any is near enough.
[[nodiscard]] std::optional<std::string_view> nearest_word(std::string_view written,
                                                           std::span<const std::string_view> words);

}  // namespace muster::config
