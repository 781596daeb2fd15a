#include "matching/draft/plugin_calls.hpp"

#include <algorithm>

namespace muster::matching {

void Opinions::start(Dimensions dimensions, std::span<const Card* const> cards) {
  dimensions_ = dimensions;
  cards_ = cards;
  if (matter()) accepted_.assign(cards.size(), {});
}

bool Opinions::accepts(std::size_t card, std::size_t other) {
  std::vector<bool>& accepted = accepted_[card];
  if (accepted.empty()) {
    candidates_.clear();
    origins_.clear();
    for (std::size_t at = 0; at < cards_.size(); ++at) {
      if (at == card) continue;
      candidates_.push_back(candidate_of(*cards_[at]));
      origins_.push_back(at);
    }
    for (const auto& dimension : dimensions_) narrow(*dimension, *cards_[card]);
    accepted.resize(cards_.size());
    for (const std::size_t at : origins_) accepted[at] = true;
  }
  return accepted[other];
}

void Opinions::narrow(const Dimension& dimension, const Card& card) {
  if (candidates_.empty()) return;
  Selection chosen = fault_.guard(
      dimension.name(), [&] { return dimension.accept(candidate_of(card), candidates_); });
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  if (!chosen.empty() && chosen.back() >= candidates_.size()) {
    fault_.note(dimension.name(), "it accepted a position past its candidates");
    chosen.clear();
  }
  for (std::size_t kept = 0; const std::size_t at : chosen) {
    candidates_[kept] = candidates_[at];
    origins_[kept++] = origins_[at];
  }
  candidates_.erase(candidates_.begin() + std::ssize(chosen), candidates_.end());
  origins_.resize(chosen.size());
}

}  // namespace muster::matching
