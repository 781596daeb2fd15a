#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "muster/wire/fields.hpp"

/// The encoding of docs/protocol.md. A record is a struct whose `fields` lists its members in their
/// order on the wire. Each must be zero by default, since that is what a missing field means.
namespace muster::wire {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie");

/// An idempotency key. All zeros is none.
using Key = std::array<std::uint8_t, 16>;

inline constexpr std::size_t most_list_items = 65536;

template <class Value>
concept Record = requires(Value& value) { Value::fields(value); };

/// Not part of the API.
namespace detail {

template <class Value>
concept Plain = std::is_arithmetic_v<Value> || std::is_enum_v<Value> || std::is_same_v<Value, Key>;

/// Appends to a string, which nothing else may use while the writer lives. Each `put` says whether
/// the value was other than zero.
class Writer {
 public:
  explicit Writer(std::string& out) : out_{out}, size_{out.size()} {}
  ~Writer() { out_.resize(size_); }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  [[gnu::always_inline]] void append(std::string_view bytes) {
    // A string's own `append` is a call, so the string runs some way ahead.
    if (out_.size() - size_ < bytes.size()) [[unlikely]] {
      out_.resize(size_ + bytes.size() + 256);
    }
    std::ranges::copy(bytes, &out_[std::exchange(size_, size_ + bytes.size())]);
  }

  template <Plain Value>
  [[gnu::always_inline]] bool put(const Value& value) {
    const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    append({bytes.data(), bytes.size()});
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), &value, sizeof value);
    return (words[0] | words[1]) != 0;
  }

  bool put(const std::string& text) {
    put(static_cast<std::uint32_t>(text.size()));
    append(text);
    return !text.empty();
  }

  template <class Item>
  bool put(const std::vector<Item>& items) {
    put(static_cast<std::uint32_t>(items.size()));
    for (const Item& item : items) put(item);
    return !items.empty();
  }

  template <class Value>
  bool put(const std::optional<Value>& value) {
    if (put(value.has_value())) put(*value);
    return value.has_value();
  }

  /// Two fields, the kind and the record. They must be the last.
  template <class... Kinds>
  bool put(const std::variant<std::monostate, Kinds...>& choice) {
    const bool has_kind = put(static_cast<std::uint16_t>(choice.index()));
    const std::size_t end_of_kind = size_;
    const auto put_record = [this](const auto* record) {
      return record != nullptr && this->put(*record);
    };
    if (!(put_record(std::get_if<Kinds>(&choice)) || ...)) size_ = end_of_kind;
    return has_kind;
  }

  template <Record Value>
  bool put(const Value& record) {
    const std::size_t start = open();
    put_fields(record);
    return close(start) > 0;
  }

  template <Record Value>
  void put_fields(const Value& record) {
    std::size_t end = size_;
    std::apply([&](const auto&... field) { ((end = this->put(field) ? size_ : end), ...); },
               Value::fields(record));
    size_ = end;
  }

  /// Leaves room for a length, which `close` fills in and returns.
  std::size_t open() {
    put(std::uint32_t{});
    return size_;
  }

  std::uint32_t close(std::size_t start) {
    const auto length = static_cast<std::uint32_t>(size_ - start);
    std::memcpy(&out_[start - sizeof length], &length, sizeof length);
    return length;
  }

 private:
  std::string& out_;
  std::size_t size_;
};

/// Each `get` is false if the bytes end inside the value. It writes over what was there, and uses
/// that value's memory again.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  template <Plain Value>
  bool get(Value& value) {
    if (rest_.size() < sizeof value) return false;
    if constexpr (std::is_same_v<Value, bool>) {
      value = rest_.front() != 0;
    } else {
      std::memcpy(&value, rest_.data(), sizeof value);
    }
    rest_.remove_prefix(sizeof value);
    return true;
  }

  bool get(std::string& text) {
    const std::optional<std::string_view> bytes = get_sized();
    text.clear();
    if (bytes && !bytes->empty()) text.append(*bytes);
    return bytes.has_value();
  }

  template <class Item>
  bool get(std::vector<Item>& items) {
    // Every item takes some bytes, so a false count cannot claim much memory.
    constexpr std::size_t least_bytes = Plain<Item> ? sizeof(Item) : sizeof(std::uint32_t);
    std::uint32_t count = 0;
    if (!get(count) || count > most_list_items || count > rest_.size() / least_bytes) return false;
    items.resize(count);
    for (Item& item : items) {
      if (!get(item)) return false;
    }
    return true;
  }

  template <class Value>
  bool get(std::optional<Value>& value) {
    bool is_present = false;
    value.reset();
    return get(is_present) && (!is_present || get(value.emplace()));
  }

  /// A kind that is unknown leaves it at `std::monostate`.
  template <class... Kinds>
  bool get(std::variant<std::monostate, Kinds...>& choice) {
    std::uint16_t kind = 0;
    choice = {};
    if (!get(kind)) return false;
    const std::optional<std::string_view> body = rest_.empty() ? rest_ : get_sized();
    std::size_t number = 0;
    return body &&
           ((++number != kind || Reader{*body}.get_fields(choice.template emplace<Kinds>())) &&
            ...);
  }

  template <Record Value>
  bool get(Value& record) {
    const std::optional<std::string_view> bytes = get_sized();
    return bytes && Reader{*bytes}.get_fields(record);
  }

  template <Record Value>
  bool get_fields(Value& record) {
    return std::apply(
        [&](auto&... field) { return ((rest_.empty() ? zero(field) : this->get(field)) && ...); },
        Value::fields(record));
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  template <class Value>
  static bool zero(Value& value) {
    if constexpr (requires { value.clear(); }) {
      value.clear();
    } else if constexpr (requires { value.reset(); }) {
      value.reset();
    } else {
      value = Value{};
    }
    return true;
  }

  [[gnu::always_inline]] std::optional<std::string_view> get_sized() {
    std::uint32_t length = 0;
    if (!get(length) || length > rest_.size()) return std::nullopt;
    const std::string_view bytes{rest_.data(), length};
    rest_.remove_prefix(length);
    return bytes;
  }

  std::string_view rest_;
};

}  // namespace detail

/// Appends the fields of `record`, as the body of a frame or a message.
template <Record Value>
void encode(const Value& record, std::string& out) {
  detail::Writer{out}.put_fields(record);
}

/// Empty if the body is malformed. Fields that this version does not know are skipped.
template <Record Value>
[[nodiscard]] std::optional<Value> decode(std::string_view body) {
  Value record{};
  if (!detail::Reader{body}.get_fields(record)) return std::nullopt;
  return record;
}

}  // namespace muster::wire
