#include "commands/selftest.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/rules_file.hpp"
#include "muster/self_test.hpp"

namespace muster::cli {
namespace {

std::size_t failures_of(std::string_view name, const std::shared_ptr<const Policy>& policy) {
  fmt::print("{}\n", name);
  std::size_t failures = 0;
  for (const auto& [check, failure] : self_test(policy)) {
    if (failure.empty()) {
      fmt::print("  ok      {}\n", check);
    } else {
      fmt::print("  FAILED  {}: {}\n", check, printable(failure));
      ++failures;
    }
  }
  return failures;
}

std::vector<std::shared_ptr<const Policy>> policies_of(const std::string& plugin) {
  std::vector<std::shared_ptr<const Policy>> policies;
  const Rules rules = load_rules_file(std::nullopt, {&plugin, 1}).rules;
  for (const ModeRules& mode : rules.modes) {
    const std::shared_ptr<const Policy>& policy = mode.plugins.policy;
    if (policy && std::ranges::count(policies, policy) == 0) policies.push_back(policy);
  }
  if (policies.empty())
    throw InputError{plugin + ": it gives no policy to any of the default modes"};
  return policies;
}

}  // namespace

void selftest(const std::vector<std::string>& plugins) {
  std::size_t failures = plugins.empty() ? failures_of("The greedy window policy", nullptr) : 0;
  for (const std::string& plugin : plugins) {
    for (const auto& policy : policies_of(plugin)) failures += failures_of(plugin, policy);
  }
  if (failures > 0) throw std::runtime_error{fmt::format("failed checks: {}", failures)};
}

}  // namespace muster::cli
