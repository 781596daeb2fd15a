#include "matching/draft/group.hpp"

namespace muster::matching {

bool Group::allows(const Formation& formation, Duration longest_wait) const {
  if (longest_wait < formation.after) return false;
  return mode_->rules().window_rule == WindowRule::mutual ||
         bounds_.back().highest - bounds_.back().lowest <= mode_->window(longest_wait);
}

bool Group::each_member_admits(const Card& card) {
  const auto objects = [&](const Card* member) {
    return either_blocks(card, *member) ||
           (card.traits != nullptr && objecting_dimension(*mode_, card, *member) != nullptr);
  };
  if (std::ranges::any_of(cards_, objects)) return false;

  // That each two share an item does not make all share one.
  cards_.push_back(&card);
  bool shares = true;
  for (std::size_t at = 0; at < mode_->rules().dimensions.size() && shares; ++at) {
    const auto insists = [at](const Card* member) { return member->traits[at].insists; };
    shares = mode_->rules().dimensions[at].kind != DimensionRule::Kind::shared_item ||
             std::ranges::none_of(cards_, insists) || shared_item(cards_, at).has_value();
  }
  cards_.pop_back();
  return shares;
}

}  // namespace muster::matching
