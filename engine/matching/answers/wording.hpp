#pragma once

#include <span>
#include <string>
#include <string_view>

#include "matching/rules/mode.hpp"
#include "muster/answers.hpp"

// The phrases of an explanation that belong to no one rule.
namespace muster::matching {

/// Such as "5v5, ranked, region=oce".
[[nodiscard]] std::string pool_name(const Mode& mode, const TicketRecord& ticket);

/// Such as "29.5 s", rounded up to a millisecond.
[[nodiscard]] std::string in_seconds(Duration duration);

/// Such as "needs 1 tank, 2 more players".
[[nodiscard]] std::string in_words(std::span<const Explanation::Need> needs, const Mode& mode);

[[nodiscard]] std::size_t removed_by(const Explanation& why, std::string_view rule);

/// Such as "ping removes 7", for the rule that is the cause.
[[nodiscard]] std::string removal_in_words(const Explanation& why);

struct VariantAnswer {
  const Mode* mode = nullptr;
  std::size_t variant = 0;
  Explanation why{};
};

/// The answer for the variant that matches soonest, or else for the first. With several modes, its
/// summary has a part for each.
[[nodiscard]] Explanation join(std::vector<VariantAnswer> answers);

}  // namespace muster::matching
