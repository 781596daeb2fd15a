#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/storage/parts.hpp"
#include "server/storage/tables.hpp"

namespace muster::net {
namespace {

constexpr std::int64_t application_id = 0x4D535452;  // "MSTR"

/// Held until the process ends, however it does. Children do not inherit it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder) {
    // It holds a key and players' data, so a new one is private.
    if (std::filesystem::create_directories(folder))
      permissions(folder, std::filesystem::perms::owner_all);
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ < 0)
      throw std::system_error{errno, std::system_category(), "cannot open " + folder.string()};
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
    close(descriptor_);
    throw std::runtime_error{"another server is using " + folder.string()};
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

class SqliteLog final : public DurableLog {
 public:
  explicit SqliteLog(const StorageSettings& settings)
      : path_{std::filesystem::absolute(settings.folder) / "muster.db"},
        history_time_{settings.history_time},
        lock_{settings.folder} {}

  [[nodiscard]] std::string name() const override { return path_; }
  [[nodiscard]] std::size_t most_part_bytes() const override { return std::size_t{1} << 20U; }

  // A new connection knows nothing of a transaction that failed.
  void rewind() override {
    writer_.reset();
    database_.reset();
    database_.emplace(path_);
    position_ = 0;
    is_new_ = database_->number("SELECT count(*) FROM sqlite_schema") == 0;
    if (is_new_) return;
    if (database_->number("PRAGMA application_id") != application_id)
      throw store::Unreadable{"it is not a store of Muster's"};
    if (const std::int64_t format = database_->number("PRAGMA user_version");
        format > store::present_format)
      throw store::Unreadable{"it has format " + std::to_string(format) +
                              ", and needs a later release than this, which reads up to " +
                              std::to_string(store::present_format)};
    if (database_->number(
            "SELECT count(*) FROM sqlite_schema WHERE name IN ('log', 'profiles', 'matches')") !=
            3 ||
        database_->number("SELECT max(position) FROM log") == 0)
      throw store::Unreadable{"it is damaged: a table is missing, or its log is empty"};
  }

  void read(const std::function<bool(std::string_view)>& visit) override {
    if (is_new_) return;
    sqlite::Statement parts =
        database_->prepare("SELECT position, part FROM log WHERE position > ? ORDER BY position");
    for (parts.with(position_); parts.step() && visit(parts.bytes(1));) position_ = parts.number(0);
  }

  // The lock on the folder is the claim.
  [[nodiscard]] std::optional<std::string> claim() override { return std::nullopt; }
  void renew_claim() override {}
  void give_up_claim() override {}

  void append(const Entry& entry) override {
    writer_ ? database_->run("BEGIN IMMEDIATE") : begin_first_append();
    if (entry.is_snapshot) {
      database_->run("DELETE FROM log");
    } else {
      writer_->tables.update(entry.batch);
    }
    for (const Part& part : entry.parts) {
      row_.assign(part.header).append(part.bytes);
      writer_->add_part.with(++position_, sqlite::Blob{row_}).step();
    }
    database_->run("COMMIT");
  }

 private:
  struct Writer {
    sqlite::Statement add_part;
    Tables tables;
  };

  // Nothing is written before here, so a store that is refused stays as it was.
  void begin_first_append() {
    database_->allow_tidying();
    database_->run(R"(
      PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;
      PRAGMA wal_autocheckpoint = 2048; PRAGMA journal_size_limit = 134217728; BEGIN IMMEDIATE)");
    if (is_new_) {
      database_->run(("PRAGMA application_id = " + std::to_string(application_id) +
                      "; CREATE TABLE log (position INTEGER PRIMARY KEY, part BLOB NOT NULL)")
                         .c_str());
      Tables::create(*database_);
    }
    database_->run(("PRAGMA user_version = " + std::to_string(store::present_format)).c_str());
    writer_.emplace(
        Writer{database_->prepare("INSERT INTO log VALUES (?, ?)"), {*database_, history_time_}});
  }

  const std::string path_;
  const Duration history_time_;
  const FolderLock lock_;
  std::optional<sqlite::Database> database_;
  std::optional<Writer> writer_;
  std::int64_t position_ = 0;
  bool is_new_ = false;
  std::string row_;
};

}  // namespace

std::unique_ptr<DurableLog> open_sqlite_log(const StorageSettings& settings) {
  return std::make_unique<SqliteLog>(settings);
}

}  // namespace muster::net
