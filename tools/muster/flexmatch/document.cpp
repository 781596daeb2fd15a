#include "flexmatch/document.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/numbers.hpp"

namespace muster::cli::flexmatch {
namespace {

constexpr std::size_t most_depth = 16;

/// The library's own builder keeps only the last value of a repeated key.
class Builder final : public Json::json_sax_t {
 public:
  Builder(const TextFile& file, Json& root) : file_{file}, root_{root} {}

  bool null() override { return add(nullptr), true; }
  bool boolean(bool value) override { return add(value), true; }
  bool number_integer(number_integer_t value) override { return add(value), true; }
  bool number_unsigned(number_unsigned_t value) override { return add(value), true; }
  bool number_float(double value, const std::string& /*text*/) override { return add(value), true; }
  bool string(std::string& value) override { return add(value), true; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return open_.pop_back(), true; }
  bool end_array() override { return end_object(); }

  bool key(std::string& name) override {
    key_ = name;
    if (!open_.back()->contains(name)) return true;
    if (open_.size() != 3 || !root_.contains("expansions") || open_[1] != &root_["expansions"] ||
        !open_[1]->is_array()) {
      const auto owner = open_.back()->find("name");
      throw InputError{fmt::format("{}: the key {} stands twice in {}", file_.path, in_quotes(name),
                                   owner != open_.back()->end() && owner->is_string()
                                       ? in_quotes(owner->get<std::string>())
                                       : "one object")};
    }
    return end_object() && start_object(0);
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view before = std::string_view{file_.text}.substr(0, position - 1);
    const std::string_view message = error.what();
    const std::size_t cause = message.find(" - ");
    throw InputError{
        file_.path, 1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
        "this is not JSON: " +
            printable(message.substr(cause == std::string_view::npos ? 0 : cause + 3, 120))};
  }

 private:
  Json& add(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    Json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back(std::move(value))
                             : parent[key_] = std::move(value);
  }

  bool open(Json empty) {
    if (open_.size() == most_depth) throw InputError{file_.path + ": it is nested over 16 deep"};
    open_.push_back(&add(std::move(empty)));
    return true;
  }

  const TextFile& file_;
  Json& root_;
  std::vector<Json*> open_;
  std::string key_;
};

}  // namespace

Json read_document(const TextFile& file) {
  Json document;
  Builder builder{file, document};
  Json::sax_parse(file.text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return document;
}

std::optional<double> number_in(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return std::nullopt;
  return parse_number(std::string{absl::StripAsciiWhitespace(value.get_ref<const std::string&>())});
}

Object::Object(const Json& json, std::string label) : json_{&json}, label_{std::move(label)} {
  if (!json.is_object()) fail("it must be a JSON object");
}

void Object::fail(std::string_view cause) const {
  throw InputError{fmt::format("{}: {}", label_, cause)};
}

void Object::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& item : json_->items()) {
    if (item.key() != "description" && std::ranges::count(keys, item.key()) == 0)
      fail(fmt::format("the key {} is not known here", in_quotes(item.key())));
  }
}

const Json* Object::find(const std::string& key) const {
  const auto value = json_->find(key);
  return value == json_->end() || value->is_null() ? nullptr : &*value;
}

std::string Object::text(const std::string& key) const {
  const Json* const value = find(key);
  if (value == nullptr || !value->is_string()) fail(fmt::format("{} must be given as text", key));
  return *value;
}

std::string Object::text_or(const std::string& key, const std::string& otherwise) const {
  return find(key) == nullptr ? otherwise : text(key);
}

std::vector<std::string> Object::texts(const std::string& key) const {
  const Json* const value = find(key);
  if (value == nullptr || !value->is_array()) return {text(key)};
  if (!std::ranges::all_of(*value, &Json::is_string)) fail(key + " must be a list of texts");
  return *value;
}

std::optional<double> Object::number(const std::string& key) const {
  if (find(key) == nullptr) return std::nullopt;
  return required_number(key);
}

double Object::required_number(const std::string& key) const {
  const Json* const value = find(key);
  const std::optional<double> number = value == nullptr ? std::nullopt : number_in(*value);
  if (!number) fail(fmt::format("{} must be given as a number", key));
  return *number;
}

std::vector<Object> Object::objects(const std::string& key, std::string_view noun) const {
  std::vector<Object> all;
  const Json* const list = find(key);
  if (list == nullptr) return all;
  if (!list->is_array()) fail(key + " must be a list");
  for (const Json& item : *list) {
    std::string name = std::to_string(all.size() + 1);
    for (const char* const naming : {"name", "target"}) {
      if (item.contains(naming) && item[naming].is_string())
        name = in_quotes(item[naming].get<std::string>());
    }
    all.emplace_back(item, fmt::format("{}: {} {}", label_, noun, name));
  }
  return all;
}

}  // namespace muster::cli::flexmatch
