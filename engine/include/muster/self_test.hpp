#pragma once

#include <memory>
#include <string>
#include <vector>

#include "muster/plugins.hpp"

namespace muster {

struct SelfTestCheck {
  std::string name;
  std::string failure;  ///< Empty if it passed.
};

/// Plays made-up traffic through a policy in 1v1, 2v2, 5v5 and a free-for-all, and checks that it
/// is fit to be used. Null tests the greedy window policy. Any thread.
[[nodiscard]] std::vector<SelfTestCheck> self_test(const std::shared_ptr<const Policy>& policy);

}  // namespace muster
