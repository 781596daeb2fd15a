#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "matching/rules/layout.hpp"
#include "matching/rules/requirements.hpp"
#include "muster/limits.hpp"

namespace muster::matching {

[[nodiscard]] inline bool is_valid_name(const std::string& name) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  return !name.empty() && name.size() <= limits::name_bytes &&
         std::ranges::none_of(name, is_control);
}

/// What a list of names must do and does not, or nothing.
template <class Items, class Name = std::identity>
std::string problem_with_names(const Items& items, std::size_t most, Name name = {}) {
  if (items.size() > most) return "name at most " + std::to_string(most);
  for (const auto& item : items) {
    const std::string& text = std::invoke(name, item);
    if (!is_valid_name(text)) return "hold names of 1 to 64 printable bytes";
    if (text.find('|') != std::string::npos) return "hold no name with a |";
    if (std::ranges::count(items, text, name) > 1) return "name \"" + text + "\" only once";
  }
  return {};
}

class ModeCheck : public Requirements {
 public:
  explicit ModeCheck(const ModeRules& rules) : Requirements{rules.name} {}

  void require_points(double value, const std::string& key) {
    require(std::isfinite(value) && value >= 0, key, "be a finite number, 0 or more");
  }

  void require_duration(Duration value, const std::string& key) {
    require(value >= Duration::zero() && value <= limits::duration, key, "be from 0 to 1000000000");
  }

  template <class Items, class Name = std::identity>
  void require_names(const Items& items, std::size_t most, const std::string& key, Name name = {}) {
    const std::string requirement = problem_with_names(items, most, name);
    require(requirement.empty(), key, requirement);
  }

  [[nodiscard]] bool failed() const { return error.has_value(); }
};

/// For a mode whose teams are valid: how its limits relax, its team sizes, and how its dimensions
/// read their attributes.
void check_limits(const ModeRules& mode, const Layout& layout, ModeCheck& check);
/// Likewise, its bounds and preferences.
void check_bounds(const ModeRules& mode, ModeCheck& check);

// Parts of those. `key` is what the message blames.
void check_limit(const Limit& limit, RelaxingLimit::Side side, const std::string& key,
                 ModeCheck& check);
void check_reading(const AttributeReading& reading, bool is_number, const std::string& key,
                   ModeCheck& check);

}  // namespace muster::matching
