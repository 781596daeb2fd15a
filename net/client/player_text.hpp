#pragma once

#include <string>
#include <vector>

#include "muster/wire/questions.hpp"

/// How the command and the dashboard name a player, and speak of them.
namespace muster::net {

/// If the id is a number in its plainest spelling. So "007" is not.
[[nodiscard]] std::optional<PlayerId> plain_number_in(std::string_view id);
/// The number that usually stands for any other id, or a `further` one.
[[nodiscard]] PlayerId hash_of_id(std::string_view id, int further = 0);

// The first line is a sentence that lacks its subject. Lines may hold any text of a user.
[[nodiscard]] std::vector<std::string> in_words(const wire::Explanation& why);
[[nodiscard]] std::vector<std::string> in_words(const wire::Location& where);

/// Each is a whole sentence.
[[nodiscard]] std::string in_words(const wire::Restriction& restriction, std::uint64_t now_us);
[[nodiscard]] std::string in_words(const wire::Outage& outage);
/// Such as "40 s" or "3 hours".
[[nodiscard]] std::string span_in_words(double seconds);

}  // namespace muster::net
