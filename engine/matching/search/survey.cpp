#include "matching/search/survey.hpp"

#include <algorithm>

namespace muster::matching {

bool Survey::find(const Query& query, const Contender& anchor) {
  const auto search = [&] { return finder_.find(board_, query, anchor); };
  return deepen(query, search, search);
}

bool Survey::may_match(const Scope& scope) {
  scope.count(counts_);
  return std::ranges::any_of(scope.mode->shapes(), [&](const Shape& shape) {
    const auto search = [&] { return board_may_match(scope, shape); };
    return packer_.may_fill(*scope.mode, shape, counts_) && deepen({scope, shape}, search, search);
  });
}

bool Survey::board_may_match(const Scope& scope, const Shape& shape) {
  // A match in which the roamers are near is also one in which they are anywhere.
  const Query query{scope, shape, Roamers::anywhere, true};
  return std::ranges::any_of(board_.contenders(), [&](const Contender& anchor) {
    return finder_.find(board_, query, anchor) || finder_.gave_up();
  });
}

}  // namespace muster::matching
