#include "server/storage/sqlite.hpp"

#include "muster/store/archive.hpp"
#include "server/storage/durable_log.hpp"

namespace muster::net::sqlite {
namespace {

constexpr int wait_for_locks_ms = 1000;

void check(int status, sqlite3* database) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string cause = sqlite3_errmsg(database);
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
    throw store::Unreadable{"it is damaged: " + cause};
  // Inside a transaction, trying the same again would repeat what it has done.
  if (status == SQLITE_BUSY && sqlite3_get_autocommit(database) != 0)
    throw StoreLocked{"SQLite: " + cause};
  throw std::runtime_error{"SQLite: " + cause};
}

}  // namespace

Statement::Statement(sqlite3* database, std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database, sql.data(), static_cast<int>(sql.size()), &statement, nullptr),
        database);
  statement_.reset(statement);
}

bool Statement::step() {
  const int status = sqlite3_step(statement_.get());
  check(status, sqlite3_db_handle(statement_.get()));
  return status == SQLITE_ROW;
}

std::string_view Statement::bytes(int column) const {
  const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::bind(int position, std::string_view text) {
  sqlite3_bind_text64(statement_.get(), position, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_STATIC, SQLITE_UTF8);
}

void Statement::bind(int position, Blob blob) {
  sqlite3_bind_blob64(statement_.get(), position, blob.bytes.data(), blob.bytes.size(),
                      SQLITE_STATIC);
}

Database::Database(const std::string& path) {
  sqlite3* database = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &database,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  check(status, database);
  sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_busy_timeout(database, wait_for_locks_ms);
}

void Database::run(const char* sql) {
  check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr), database_.get());
}

std::int64_t Database::number(std::string_view sql) {
  Statement query = prepare(sql);
  return query.step() ? query.number(0) : 0;
}

bool Database::empty_the_wal() {
  sqlite3_busy_timeout(database_.get(), 0);
  const int status = sqlite3_wal_checkpoint_v2(database_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE,
                                               nullptr, nullptr);
  sqlite3_busy_timeout(database_.get(), wait_for_locks_ms);
  if (status != SQLITE_BUSY) check(status, database_.get());
  return status == SQLITE_OK;
}

void Database::allow_tidying() {
  sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

}  // namespace muster::net::sqlite
