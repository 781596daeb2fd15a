#pragma once

#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "server/schema/type.hpp"

namespace muster::net::schema {

/// A request that cannot be understood. Its `place` is such as "players[0].id", or empty.
struct BadInput {
  wire::Outcome cause;
  std::string place{};
};

/// It throws `BadInput` if it cannot.
using NumberOfId = absl::FunctionRef<PlayerId(std::string_view)>;
using IdOfNumber = absl::FunctionRef<std::string(PlayerId)>;

// Both append the fields of a record, with each player in the other form.

/// Throws `Malformed` or `BadInput`.
void to_numbers(const Type& record, std::string_view fields, NumberOfId number_of_id,
                std::string& out);
void to_text_ids(const Type& record, std::string_view fields, IdOfNumber id_of_number,
                 std::string& out);

}  // namespace muster::net::schema
