#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <variant>

#include "muster/types.hpp"

namespace muster::net {

/// Writes JSON lines to standard error, from a thread of its own, so that a slow reader holds up
/// nobody. Any thread.
class Log {
 public:
  enum class Level : std::uint8_t { debug, info, warn, error };

  struct Field {
    Field(std::string_view key, std::string_view text) : name{key}, value{text} {}
    /// For a player, whose id may be text or a number.
    Field(std::string_view key, std::string_view text, PlayerId number)
        : name{key}, value{text}, is_id{true} {
      if (text.empty()) value = static_cast<std::uint64_t>(number);
    }
    template <class Number>
      requires std::is_enum_v<Number> || std::is_integral_v<Number>
    Field(std::string_view key, Number number)
        : name{key},
          value{static_cast<std::uint64_t>(number)},
          is_id{std::is_enum_v<Number> && sizeof number == sizeof(std::uint64_t)} {}

    std::string_view name;
    std::variant<std::string_view, std::uint64_t> value;
    /// JavaScript rounds large numbers, so the line has it as text too, under NAME_id.
    bool is_id = false;
  };
  using Fields = std::initializer_list<Field>;

  explicit Log(Level least);
  /// Waits until all is written.
  ~Log();

  [[nodiscard]] bool shows(Level level) const { return level >= least_; }
  void write(Level level, std::string_view event, Fields fields) const;

  void debug(std::string_view event, Fields fields = {}) const {
    write(Level::debug, event, fields);
  }
  void info(std::string_view event, Fields fields = {}) const { write(Level::info, event, fields); }
  void warn(std::string_view event, Fields fields = {}) const { write(Level::warn, event, fields); }
  void error(std::string_view event, Fields fields = {}) const {
    write(Level::error, event, fields);
  }

 private:
  struct Writer;
  Level least_;
  std::unique_ptr<Writer> writer_;
};

}  // namespace muster::net
