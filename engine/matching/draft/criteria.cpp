#include "matching/draft/criteria.hpp"

#include <array>
#include <cmath>

namespace muster::matching {
namespace {

bool agree(const DimensionRule& rule, const Card& one, const Card& other, std::size_t dimension) {
  const Trait& ours = one.traits[dimension];
  const Trait& theirs = other.traits[dimension];
  if (!ours.insists && !theirs.insists) return true;
  if (rule.kind == DimensionRule::Kind::shared_item) {
    return shared_item(std::array{&one, &other}, dimension).has_value();
  }
  if (rule.kind != DimensionRule::Kind::distance) return ours.text == theirs.text;

  // Decimal fractions are not exact in binary, and the bound is inclusive.
  constexpr double rounding = 1e-9;
  const double distance = std::abs(ours.number - theirs.number) - rounding;
  return (!ours.insists || distance <= ours.distance) &&
         (!theirs.insists || distance <= theirs.distance);
}

}  // namespace

const DimensionRule* objecting_dimension(const Mode& mode, const Card& one, const Card& other) {
  for (std::size_t dimension = 0; const DimensionRule& rule : mode.rules().dimensions) {
    if (!agree(rule, one, other, dimension++)) return &rule;
  }
  return nullptr;
}

std::optional<std::string_view> shared_item(std::span<const Card* const> cards,
                                            std::size_t dimension) {
  const auto chooser = std::ranges::find_if(
      cards, [&](const Card* card) { return !card->traits[dimension].is_any; });
  if (chooser == cards.end()) return std::string_view{};
  for (const std::string_view item : (*chooser)->traits[dimension].items) {
    const auto accepts = [&](const Card* card) {
      const Trait& trait = card->traits[dimension];
      return trait.is_any || std::ranges::count(trait.items, item) > 0;
    };
    if (std::ranges::all_of(cards, accepts)) return item;
  }
  return std::nullopt;
}

}  // namespace muster::matching
