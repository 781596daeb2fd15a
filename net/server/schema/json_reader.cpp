#include "server/schema/json_reader.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/crypto.hpp"
#include "base/numbers.hpp"

namespace muster::net::schema {
namespace {

using nlohmann::json;

constexpr std::size_t most_depth = 16;
constexpr std::size_t most_key_bytes = 255;
/// Of the sender's own text, in a message.
constexpr std::size_t most_quoted_bytes = 200;

[[noreturn]] void refuse(std::string message, std::string place = {}) {
  throw BadInput{{.code = Code::invalid_request, .message = std::move(message)}, std::move(place)};
}

/// Runs `step`, and says of its fault that it lies in that field or item.
template <class Part, class Step>
void within(const Part& part, const Step& step) try {
  step();
} catch (BadInput& fault) {
  if (!fault.place.empty() && !fault.place.starts_with('[')) fault.place.insert(0, ".");
  fault.place.insert(0, std::is_integral_v<Part>
                            ? fmt::format("[{}]", part)
                            : fmt::format("{}", part).substr(0, most_quoted_bytes));
  throw;
}

/// Builds the document. The library's own builder would keep only the last of repeated keys.
class DocumentBuilder final : public nlohmann::json_sax<json> {
 public:
  explicit DocumentBuilder(json& document) : next_{&document} {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) override {
    const auto [entry, is_new] = open_.back()->emplace(name, nullptr);
    if (!is_new) refuse("stands twice", name.substr(0, most_quoted_bytes));
    next_ = &*entry;
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const json::exception& error) override {
    const std::string_view words = error.what();
    refuse(fmt::format("the body is not JSON, at byte {}: {}", position,
                       words.substr(words.find(' ') + 1, most_quoted_bytes)));
  }

 private:
  bool add(json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }
  bool open(json container) {
    if (open_.size() == most_depth) refuse("the body is nested over 16 deep");
    add(std::move(container));
    open_.push_back(next_);
    return true;
  }

  json* next_;
  std::vector<json*> open_;
};

const std::string& text_in(const json& value, std::string_view kind = "a string") {
  if (!value.is_string()) refuse(fmt::format("must be {}", kind));
  return value.get_ref<const std::string&>();
}

std::uint64_t bits_of_whole(const Type& type, const json& value) {
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * type.bytes + (type.is_signed ? 1 : 0));
  const std::int64_t least = type.is_signed ? -static_cast<std::int64_t>(most) - 1 : 0;
  const bool fits = value.is_number_unsigned()
                        ? value.get<std::uint64_t>() <= most
                        : value.is_number_integer() && value.get<std::int64_t>() >= least;
  if (!fits) refuse(fmt::format("must be a whole number from {} to {}", least, most));
  return value.get<std::uint64_t>();
}

// Where the field does not belong, its zero may stand, as it does in output.
void check(const Dependency& dependency, const json& object) {
  const auto& selected = object.at(dependency.selector).get_ref<const std::string&>();
  const bool belongs = std::ranges::count(split_names(dependency.values), selected) > 0;
  const json value = object.value(dependency.field, json{});
  if (belongs && value.is_null()) refuse("is missing", std::string{dependency.field});
  if (!belongs && !value.empty() && value != 0)
    refuse(fmt::format("is not read with the {} {}", dependency.selector, selected),
           std::string{dependency.field});
}

class JsonEncoder {
 public:
  JsonEncoder(NumberOfId number_of_id, std::string& out) : number_of_id_{number_of_id}, out_{out} {}

  void put_object(const Type& record, const json& object) {
    if (!object.is_object()) refuse("must be an object");
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
      if (record.find(entry.key()) == nullptr) within(entry.key(), [&] { refuse_field(record); });
    }
    put_fields(record, object);
    for (const Dependency& dependency : dependencies) {
      if (dependency.record == record.name) check(dependency, object);
    }
  }

 private:
  static void list_fields(const Type& record, std::vector<std::string_view>& names) {
    for (const Field& field : record.fields)
      field.is_inlined() ? list_fields(*field.type, names) : names.push_back(field.name);
  }

  [[noreturn]] static void refuse_field(const Type& record) {
    std::vector<std::string_view> names;
    list_fields(record, names);
    refuse(names.empty() ? "is not known"
                         : fmt::format("is not one of the fields {}", fmt::join(names, ", ")));
  }

  void put_fields(const Type& record, const json& object) {
    for (const Field& field : record.fields) {
      const auto given = object.find(field.name);
      if (field.is_inlined()) {
        const std::size_t start = out_.open();
        put_fields(*field.type, object);
        out_.close(start);
      } else if (given != object.end() && !given->is_null()) {
        within(field.name, [&] { put(*field.type, *given, record); });
      } else {
        if (field.is_required) refuse("is missing", std::string{field.name});
        put_zero(*field.type);
      }
    }
  }

  void put_zero(const Type& type) {
    static constexpr std::array<char, sizeof(wire::Key)> zeros{};
    const std::size_t unfixed = type.kind == Type::Kind::optional ? 1 : sizeof(std::uint32_t);
    out_.append({zeros.data(), type.bytes > 0 ? type.bytes : unfixed});
  }

  void put(const Type& type, const json& value, const Type& record) {
    switch (type.kind) {
      case Type::Kind::text:
        out_.put(text_in(value));
        return;
      case Type::Kind::key:
        return put_key(text_in(value), record);
      case Type::Kind::optional:
        out_.put(true);
        return put(*type.item, value, record);
      case Type::Kind::list:
        if (!value.is_array()) refuse("must be a list");
        put_count(value);
        for (std::size_t at = 0; at < value.size(); ++at)
          within(at, [&] { put(*type.item, value[at], record); });
        return;
      case Type::Kind::attributes:
        return put_attributes(value);
      case Type::Kind::record: {
        const std::size_t start = out_.open();
        put_object(type, value);
        out_.close(start);
        return;
      }
      default:
        const auto bytes =
            std::bit_cast<std::array<char, sizeof(std::uint64_t)>>(bits_of(type, value));
        out_.append({bytes.data(), type.bytes});
    }
  }

  void put_count(const json& items) {
    if (items.size() > wire::most_list_items) refuse("has over 65536 items");
    out_.put(static_cast<std::uint32_t>(items.size()));
  }

  void put_attributes(const json& object) {
    if (!object.is_object()) refuse("must be an object of strings");
    put_count(object);
    for (auto entry = object.begin(); entry != object.end(); ++entry)
      within(entry.key(), [&] { out_.put(wire::Attribute{entry.key(), text_in(*entry)}); });
  }

  // Each kind of request has keys of its own, so that "match-7" can serve for several.
  void put_key(const std::string& text, const Type& record) {
    if (text.empty() || text.size() > most_key_bytes) refuse("must have 1 to 255 bytes");
    thread_local HmacSha256 hash{"key"};
    out_.append({hash(record.name + ' ' + text).data(), sizeof(wire::Key)});
  }

  [[nodiscard]] std::uint64_t bits_of(const Type& type, const json& value) const {
    switch (type.kind) {
      case Type::Kind::flag:
        if (!value.is_boolean()) refuse("must be true or false");
        return value.get<bool>() ? 1 : 0;
      case Type::Kind::number:
        if (!value.is_number()) refuse("must be a number");
        return std::bit_cast<std::uint64_t>(value.get<double>());
      case Type::Kind::player:
        return number_of(number_of_id_(text_in(value, "a string, as every id is")));
      case Type::Kind::id:
        if (const auto id = parse_number<std::uint64_t>(text_in(value, "a string, as every id is")))
          return *id;
        refuse("must be an id that the server has given, which has only digits");
      case Type::Kind::choice: {
        const auto choice = std::ranges::find(type.choices, text_in(value));
        if (choice == type.choices.end())
          refuse(fmt::format("must be one of {}", fmt::join(type.choices, ", ")));
        return static_cast<std::uint64_t>(choice - type.choices.begin());
      }
      default:
        return bits_of_whole(type, value);
    }
  }

  NumberOfId number_of_id_;
  wire::detail::Writer out_;
};

}  // namespace

json parse_json(std::string_view text) {
  json document;
  DocumentBuilder builder{document};
  json::sax_parse(text, &builder);
  return document;
}

json value_for(const Field& field, const std::string& text) {
  const Type::Kind kind = field.type->kind;
  if (kind != Type::Kind::flag && kind != Type::Kind::whole && kind != Type::Kind::number)
    return text;
  // What is not of its kind stays text, for `from_json` to say so.
  json value = json::parse(text, nullptr, false);
  return value.is_boolean() || value.is_number() ? value : json(text);
}

std::string from_json(const Type& record, const json& object, NumberOfId number_of_id) {
  std::string fields;
  JsonEncoder{number_of_id, fields}.put_object(record, object);
  return fields;
}

}  // namespace muster::net::schema
