#include "matching/rules/active_rules.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace muster::matching {

ActiveRules::ActiveRules(Rules rules) {
  if (const auto error = propose(std::move(rules))) throw std::invalid_argument{error->message};
  enact();
}

std::optional<RulesError> ActiveRules::propose(Rules rules) {
  if (auto error = validate(rules)) return error;
  if (auto error = catalog_.adopt(rules)) return error;
  proposal_ = std::move(rules);
  return std::nullopt;
}

std::vector<bool> ActiveRules::modes_to_change() const {
  std::vector<bool> changes;
  changes.reserve(modes_.size());
  for (const Mode& mode : modes_)
    changes.push_back(std::ranges::count(proposal_->modes, mode.rules()) == 0);
  return changes;
}

void ActiveRules::enact() {
  rules_ = std::exchange(proposal_, std::nullopt).value();
  // Rules that were replaced before they came into force have numbered their modes too.
  while (modes_.size() < catalog_.modes.size()) {
    modes_.emplace_back(ModeRules{.name = std::string{catalog_.modes[modes_.size()]}}, catalog_);
  }

  std::vector<ModeId> ids;
  for (const ModeRules& mode : rules_.modes) {
    const std::size_t number = catalog_.modes.number_of(mode.name);
    if (modes_[number].rules() != mode) modes_[number] = Mode{mode, catalog_};
    ids.push_back(static_cast<ModeId>(number));
  }
  DatacenterSet datacenters = 0;
  for (const std::string& name : rules_.datacenters) {
    datacenters |= set_of(static_cast<DatacenterId>(catalog_.datacenters.number_of(name)));
  }
  availability_.use(ids, datacenters);
}

}  // namespace muster::matching
