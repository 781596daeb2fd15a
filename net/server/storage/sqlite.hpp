#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include <sqlite3.h>

// SQLite with destructors and exceptions. It throws `store::Unreadable` for a damaged file,
// `StoreLocked` if another program holds it for a second, and `std::runtime_error` for any other
// failure.
namespace muster::net::sqlite {

struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  Statement(sqlite3* database, std::string_view sql);

  /// Binds the values in order. They must live until the last `step`.
  template <class... Values>
  Statement& with(const Values&... values) {
    sqlite3_reset(statement_.get());
    int position = 0;
    (bind(++position, values), ...);
    return *this;
  }
  /// False after the last row.
  bool step();

  [[nodiscard]] std::int64_t number(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
  }
  /// It lives until the next `step`.
  [[nodiscard]] std::string_view bytes(int column) const;

 private:
  /// SQLite's numbers are signed, so the upper half of the ids is negative there.
  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void bind(int position, const Number& number) {
    sqlite3_bind_int64(statement_.get(), position, static_cast<std::int64_t>(number));
  }
  void bind(int position, double number) {
    sqlite3_bind_double(statement_.get(), position, number);
  }
  void bind(int position, std::string_view text);
  void bind(int position, Blob blob);

  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

class Database {
 public:
  explicit Database(const std::string& path);

  void run(const char* sql);
  [[nodiscard]] Statement prepare(std::string_view sql) { return {database_.get(), sql}; }
  [[nodiscard]] std::int64_t number(std::string_view sql);
  /// False if another connection is using it. It does not wait.
  [[nodiscard]] bool empty_the_wal();
  /// Until this is called, closing leaves the files as they are.
  void allow_tidying();

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
};

}  // namespace muster::net::sqlite
