#pragma once

#include <string>
#include <string_view>

#include "server/schema/id_translation.hpp"

namespace muster::net::schema {

/// Appends the JSON object for the encoded fields of a record, on one line. It has every field but
/// those that are absent, and ids that are none.
void append_json(const Type& record, std::string_view fields, IdOfNumber id_of_number,
                 std::string& out);

template <class Record>
[[nodiscard]] std::string to_json(const Record& record, IdOfNumber id_of_number) {
  std::string fields;
  wire::encode(record, fields);
  std::string json;
  append_json(type_of<Record>(), fields, id_of_number, json);
  return json;
}

/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
void append_json_text(std::string_view text, std::string& out);

}  // namespace muster::net::schema
