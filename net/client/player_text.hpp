#pragma once

#include <string>
#include <vector>

#include "muster/wire/questions.hpp"

/// How the command and the dashboard name a player, and speak of them.
namespace muster::net {

/// A number is the id. Any other name is hashed to one, and becomes the payload.
[[nodiscard]] wire::Player player_named(const std::string& name);

// The first line is a sentence that lacks its subject. Lines may hold any text of a user.
[[nodiscard]] std::vector<std::string> in_words(const wire::Explanation& why);
[[nodiscard]] std::string in_words(const wire::Location& where);

}  // namespace muster::net
