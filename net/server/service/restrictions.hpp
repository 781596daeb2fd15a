#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "muster/wire/questions.hpp"

namespace muster::net {

/// Why and since when an administrator has paused, closed or capped something. The matchmaker has
/// the availability itself.
struct RestrictionNote {
  std::string reason{};
  std::uint64_t since_us = 0;
};
/// A mode and a data centre, of which one is empty.
using Restricted = std::pair<std::string, std::string>;
using RestrictionNotes = std::map<Restricted, RestrictionNote>;

/// Of the modes and data centres that the rules have.
[[nodiscard]] std::vector<wire::Restriction> restrictions_in(Matchmaker& matchmaker,
                                                             const RestrictionNotes& notes);

}  // namespace muster::net
