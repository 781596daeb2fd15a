#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// The encoding of stored records: see docs/storage.md. It is not part of the public API.
///
/// A struct is stored through an overload of `fields(archive, value)` in this namespace, which
/// names its members once for both directions. A member that a later format adds goes through
/// `archive.since`, and keeps its default when an earlier one is read.
namespace muster::store {

/// The one that this release writes. It reads all up to it.
inline constexpr std::uint16_t present_format = 2;

/// What was stored cannot be used, however often it is read.
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class Value>
concept Whole = std::is_integral_v<Value> || std::is_enum_v<Value>;

/// Appends to a string, which nothing else may use while the writer lives.
class Writer {
 public:
  explicit Writer(std::string& out) : out_{out}, size_{out.size()} {}
  ~Writer() { out_.resize(size_); }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  template <class... Values>
  void since(std::uint16_t /*format*/, const Values&... values) {
    (*this)(values...);
  }

  /// A kind, a length, and whatever `write()` writes.
  template <class Kind, class Write>
  void framed(Kind kind, const Write& write) {
    *room_for(5) = static_cast<char>(kind);
    const std::size_t start = std::exchange(size_, size_ + 5);
    write();
    const auto length = static_cast<std::uint32_t>(size_ - start - 5);
    std::memcpy(&out_[start + 1], &length, sizeof length);
  }
  template <class Kind, class... Values>
  void record(Kind kind, const Values&... values) {
    framed(kind, [&] { (*this)(values...); });
  }

 private:
  // A string's own `append` is a call, so the string runs some way ahead.
  [[gnu::always_inline]] char* room_for(std::size_t bytes) {
    if (out_.size() - size_ < bytes) out_.resize(size_ + bytes + 128);
    return &out_[size_];
  }
  void append(const void* bytes, std::size_t size) {
    std::memcpy(room_for(size), bytes, size);
    size_ += size;
  }

  template <Whole Value>
  void put(const Value& value) {
    auto rest = static_cast<std::uint64_t>(value);
    if constexpr (std::is_signed_v<Value>) rest = rest << 1U ^ (value < 0 ? ~std::uint64_t{0} : 0);
    char* const first = room_for(10);
    char* next = first;
    for (; rest >= 128; rest >>= 7U) *next++ = static_cast<char>(rest | 128U);
    *next++ = static_cast<char>(rest);
    size_ += static_cast<std::size_t>(next - first);
  }
  void put(double value) { put(std::bit_cast<std::array<std::uint8_t, sizeof value>>(value)); }
  template <std::size_t size>
  void put(const std::array<std::uint8_t, size>& bytes) {
    append(bytes.data(), size);
  }
  void put(std::string_view text) {
    put(text.size());
    if (!text.empty()) append(text.data(), text.size());
  }
  void put(const std::string& text) { put(std::string_view{text}); }
  template <class Rep, class Period>
  void put(const std::chrono::duration<Rep, Period>& duration) {
    put(duration.count());
  }
  template <class Clock, class Duration>
  void put(const std::chrono::time_point<Clock, Duration>& time) {
    put(time.time_since_epoch());
  }
  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class Item>
  void put(const std::span<const Item>& items) {
    put(items.size());
    for (const Item& item : items) put(item);
  }
  template <class Item>
  void put(const std::vector<Item>& items) {
    put(std::span{items});
  }
  template <class Key, class Value, class Less>
  void put(const std::map<Key, Value, Less>& entries) {
    put(entries.size());
    for (const auto& [key, value] : entries) (*this)(key, value);
  }
  template <class Struct>
  void put(const Struct& value) {
    fields(*this, const_cast<Struct&>(value));  // A writer changes nothing.
  }

  std::string& out_;
  std::size_t size_;
};

/// Throws `Unreadable` if the bytes end too soon. The views that it gives point into them.
class Reader {
 public:
  struct Record {
    std::uint8_t kind = 0;
    std::string_view body{};
    std::uint16_t format = present_format;
  };

  explicit Reader(std::string_view bytes, std::uint16_t format = present_format)
      : rest_{bytes}, format_{format} {}
  explicit Reader(const Record& record) : Reader{record.body, record.format} {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  template <class... Values>
  void since(std::uint16_t format, Values&... values) {
    if (format_ >= format) (*this)(values...);
  }
  template <class Value>
  [[nodiscard]] Value read() {
    Value value{};
    get(value);
    return value;
  }
  /// The length of a list, which cannot be more than the bytes that are left.
  [[nodiscard]] std::size_t read_count() {
    const auto count = read<std::size_t>();
    if (count > rest_.size()) throw Unreadable{"a list is longer than its record"};
    return count;
  }

  [[nodiscard]] std::optional<Record> next_record() {
    if (rest_.empty()) return std::nullopt;
    const std::string_view head = take(5);
    std::uint32_t length = 0;
    std::memcpy(&length, &head[1], sizeof length);
    return Record{static_cast<std::uint8_t>(head[0]), take(length), format_};
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Unreadable{"a record ends inside a field"};
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <Whole Value>
  void get(Value& value) {
    std::uint64_t number = 0;
    for (unsigned shift = 0, byte = 128; byte >= 128 && shift < 64; shift += 7) {
      byte = static_cast<std::uint8_t>(take(1).front());
      number |= std::uint64_t{byte & 127U} << shift;
    }
    if constexpr (std::is_signed_v<Value>) number = number >> 1U ^ -(number & 1U);
    value = static_cast<Value>(number);
  }
  void get(double& value) { std::memcpy(&value, take(sizeof value).data(), sizeof value); }
  template <std::size_t size>
  void get(std::array<std::uint8_t, size>& bytes) {
    std::memcpy(bytes.data(), take(size).data(), size);
  }
  void get(std::string_view& text) { text = take(read_count()); }
  void get(std::string& text) { text = take(read_count()); }
  template <class Rep, class Period>
  void get(std::chrono::duration<Rep, Period>& duration) {
    duration = std::chrono::duration<Rep, Period>{read<Rep>()};
  }
  template <class Clock, class Duration>
  void get(std::chrono::time_point<Clock, Duration>& time) {
    time = std::chrono::time_point<Clock, Duration>{read<Duration>()};
  }
  template <class Value>
  void get(std::optional<Value>& value) {
    value.reset();
    if (read<bool>()) get(value.emplace());
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    items.resize(read_count());
    for (Item& item : items) get(item);
  }
  template <class Key, class Value, class Less>
  void get(std::map<Key, Value, Less>& entries) {
    entries.clear();
    for (std::size_t count = read_count(); count > 0; --count) get(entries[read<Key>()]);
  }
  template <class Struct>
  void get(Struct& value) {
    fields(*this, value);
  }

  std::string_view rest_;
  std::uint16_t format_;
};

}  // namespace muster::store
