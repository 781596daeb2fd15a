#include "server/schema/json_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "server/schema/field_reader.hpp"

namespace muster::net::schema {
namespace {

/// Each value is followed by a comma, which the end of its list or object replaces.
class JsonWriter {
 public:
  JsonWriter(IdOfNumber id_of_number, std::string& out) : id_of_number_{id_of_number}, out_{out} {}

  void write_record(const Type& record, std::string_view bytes) {
    out_ += '{';
    write_fields(record, bytes);
    close('}');
  }

 private:
  void close(char bracket) {
    if (out_.back() == ',') out_.pop_back();
    out_ += bracket;
  }

  void write_fields(const Type& record, std::string_view bytes) {
    FieldReader in{bytes};
    for (const Field& field : record.fields) {
      in.begin_field();
      if (field.type->kind == Type::Kind::one_of) {
        const Field& chosen = field.type->fields.at(in.take_number(sizeof(std::uint16_t)) - 1);
        out_.append(R"("type":")").append(chosen.name).append("\",");
        in.begin_field();
        write_fields(*chosen.type, in.take_sized());
      } else if (field.is_inlined()) {
        write_fields(*field.type, in.take_sized());
      } else {
        write_field(field, in);
      }
    }
  }

  void write_field(const Field& field, FieldReader& in) {
    const bool is_optional = field.type->kind == Type::Kind::optional;
    if (is_optional && in.take_number(1) == 0) return;
    if (field.may_be_none && FieldReader{in}.take_number(field.type->bytes) == 0) {
      in.take(field.type->bytes);
      return;
    }
    out_.append(1, '"').append(field.name).append("\":");
    write(is_optional ? *field.type->item : *field.type, in);
    out_ += ',';
  }

  void write(const Type& type, FieldReader& in) {
    switch (type.kind) {
      case Type::Kind::text:
        return append_json_text(in.take_sized(), out_);
      case Type::Kind::record:
        return write_record(type, in.take_sized());
      case Type::Kind::list:
        out_ += '[';
        for (std::uint32_t count = in.take_count(); count > 0; --count, out_ += ',')
          write(*type.item, in);
        return close(']');
      case Type::Kind::attributes:
        out_ += '{';
        for (std::uint32_t count = in.take_count(); count > 0; --count, out_ += ',') {
          const auto [name, value] = wire::decode<wire::Attribute>(in.take_sized()).value();
          append_json_text(name, out_);
          out_ += ':';
          append_json_text(value, out_);
        }
        return close('}');
      default:
        return write_plain(type, in.take_number(type.bytes));
    }
  }

  void write_plain(const Type& type, std::uint64_t bits) {
    switch (type.kind) {
      case Type::Kind::flag:
        out_ += bits != 0 ? "true" : "false";
        return;
      case Type::Kind::player:
        return append_json_text(id_of_number_(PlayerId{bits}), out_);
      case Type::Kind::id:
        return append_json_text(std::to_string(bits), out_);
      case Type::Kind::choice:
        return append_json_text(bits < type.choices.size() ? type.choices[bits] : "", out_);
      case Type::Kind::number: {
        const auto number = std::bit_cast<double>(bits);
        out_ += std::isfinite(number) ? fmt::to_string(number) : "null";
        return;
      }
      default:
        out_ +=
            type.is_signed ? std::to_string(static_cast<std::int32_t>(bits)) : std::to_string(bits);
    }
  }

  IdOfNumber id_of_number_;
  std::string& out_;
};

}  // namespace

void append_json(const Type& record, std::string_view fields, IdOfNumber id_of_number,
                 std::string& out) {
  JsonWriter{id_of_number, out}.write_record(record, fields);
}

void append_json_text(std::string_view text, std::string& out) {
  const auto is_plain = [](signed char byte) { return byte >= ' ' && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace muster::net::schema
