#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "muster/wire/codec.hpp"

namespace muster::net::schema {

struct Malformed : std::runtime_error {
  Malformed() : runtime_error{"the frame ends inside a field, or has too long a list"} {}
};

/// Takes a record's bytes apart, for code that knows its type only at run time. Throws `Malformed`.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_{bytes} {}

  /// Call it before each field of a record. False if that is missing, and so reads as zero.
  bool begin_field() {
    static constexpr std::array<char, sizeof(wire::Key)> zeros{};
    has_ended_ = has_ended_ || rest_.empty();
    if (has_ended_) rest_ = {zeros.data(), zeros.size()};
    return !has_ended_;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t bytes) {
    if (bytes > rest_.size()) throw Malformed{};
    return std::exchange(rest_, rest_.substr(bytes)).substr(0, bytes);
  }
  /// Of up to 8 bytes.
  std::uint64_t take_number(std::size_t bytes) {
    std::uint64_t number = 0;
    std::memcpy(&number, take(bytes).data(), bytes);
    return number;
  }
  /// A text, or a record.
  std::string_view take_sized() { return take(take_number(sizeof(std::uint32_t))); }
  std::uint32_t take_count() {
    const std::uint64_t count = take_number(sizeof(std::uint32_t));
    if (count > wire::most_list_items) throw Malformed{};
    return static_cast<std::uint32_t>(count);
  }

 private:
  std::string_view rest_;
  bool has_ended_ = false;
};

}  // namespace muster::net::schema
