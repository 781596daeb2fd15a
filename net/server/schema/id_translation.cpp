#include "server/schema/id_translation.hpp"

#include "server/schema/field_reader.hpp"

namespace muster::net::schema {
namespace {

/// Copies values, and leaves players to a function. It recurses as deep as the records nest.
class PlayerRewriter {
 public:
  using Rewrite = absl::FunctionRef<void(FieldReader&, bool is_present, wire::detail::Writer&)>;

  PlayerRewriter(Rewrite rewrite, std::string& out) : rewrite_{rewrite}, out_{out} {}

  void copy_fields(const Type& record, std::string_view bytes) {
    FieldReader in{bytes};
    for (const Field& field : record.fields) {
      const bool is_present = in.begin_field();
      copy(*field.type, in, is_present);
    }
  }

 private:
  void copy(const Type& type, FieldReader& in, bool is_present = true) {
    switch (type.kind) {
      case Type::Kind::player:
        return rewrite_(in, is_present, out_);
      case Type::Kind::text: {
        const std::string_view text = in.take_sized();
        out_.put(static_cast<std::uint32_t>(text.size()));
        return out_.append(text);
      }
      case Type::Kind::list:
      case Type::Kind::attributes: {
        std::uint32_t count = in.take_count();
        for (out_.put(count); count > 0; --count) copy(*type.item, in);
        return;
      }
      case Type::Kind::optional:
        if (out_.put(in.take_number(1) != 0)) copy(*type.item, in);
        return;
      case Type::Kind::one_of: {
        const auto kind = static_cast<std::uint16_t>(in.take_number(sizeof(std::uint16_t)));
        out_.put(kind);
        in.begin_field();
        return copy(*type.fields.at(kind - 1U).type, in);
      }
      case Type::Kind::record: {
        const std::size_t start = out_.open();
        copy_fields(type, in.take_sized());
        out_.close(start);
        return;
      }
      default:
        return out_.append(in.take(type.bytes));
    }
  }

  Rewrite rewrite_;
  wire::detail::Writer out_;
};

}  // namespace

void to_numbers(const Type& record, std::string_view fields, NumberOfId number_of_id,
                std::string& out) {
  const auto rewrite = [&](FieldReader& in, bool is_present, wire::detail::Writer& writer) {
    writer.put(is_present ? number_of_id(in.take_sized()) : PlayerId{});
  };
  PlayerRewriter{rewrite, out}.copy_fields(record, fields);
}

void to_text_ids(const Type& record, std::string_view fields, IdOfNumber id_of_number,
                 std::string& out) {
  const auto rewrite = [&](FieldReader& in, bool /*is_present*/, wire::detail::Writer& writer) {
    writer.put(id_of_number(PlayerId{in.take_number(sizeof(PlayerId))}));
  };
  PlayerRewriter{rewrite, out}.copy_fields(record, fields);
}

}  // namespace muster::net::schema
