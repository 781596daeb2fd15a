#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "server/schema/id_translation.hpp"

// All of these throw `BadInput`.
namespace muster::net::schema {

/// It refuses a key that stands twice in an object, and nesting deeper than any record's.
[[nodiscard]] nlohmann::json parse_json(std::string_view text);

/// The JSON value for a field that was given as plain text, as in a path or a query.
[[nodiscard]] nlohmann::json value_for(const Field& field, const std::string& text);

/// The encoded fields of a record. `null` counts as absent, and any text can be a key.
[[nodiscard]] std::string from_json(const Type& record, const nlohmann::json& object,
                                    NumberOfId number_of_id);

}  // namespace muster::net::schema
