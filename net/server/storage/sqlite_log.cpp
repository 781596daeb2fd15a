#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/platform/clocks.hpp"
#include "server/storage/parts.hpp"
#include "server/storage/tables.hpp"

namespace muster::net {
namespace {

constexpr std::int64_t application_id = 0x4D535452;  // "MSTR"
/// Checkpoints keep it far below this, unless a reader holds them up. One runs in the commit that
/// takes it past 2 MiB, and replies wait for it, so a larger one would show in their p99.
constexpr std::uintmax_t usual_wal_bytes = std::uintmax_t{128} << 20U;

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
  SqliteLog(const StorageSettings& settings, const Log& log, Metrics& metrics)
      : path_{std::filesystem::absolute(settings.folder) / "muster.db"},
        history_time_{settings.history_time},
        lock_{settings.folder},
        log_{log},
        metrics_{metrics} {}

  [[nodiscard]] std::string name() const override { return path_; }
  [[nodiscard]] std::size_t most_part_bytes() const override { return std::size_t{1} << 20U; }

  // A new connection knows nothing of a transaction that failed.
  void rewind() override {
    writer_.reset();
    database_.reset();
    database_.emplace(path_);
    position_ = 0;
    first_kept_ = 0;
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

  void read(const Visit& visit) override {
    if (is_new_) return;
    sqlite::Statement parts =
        database_->prepare("SELECT position, part FROM log WHERE position > ? ORDER BY position");
    for (parts.with(position_); parts.step() && visit(parts.bytes(1));) position_ = parts.number(0);
  }

  // The lock on the folder is the claim.
  [[nodiscard]] std::optional<NodeAddress> claim() override { return std::nullopt; }
  void renew_claim() override { watch_the_wal(); }
  void give_up_claim() override {}

  void append(std::span<const Part> parts, Changes changes) override {
    writer_ ? database_->run("BEGIN IMMEDIATE") : begin_first_append();
    writer_->tables.update(changes.batch);
    writer_->tables.update(changes.history);
    for (const Part& part : parts) {
      row_.assign(part.header).append(part.bytes);
      writer_->add_part.with(++position_, sqlite::Blob{row_}).step();
    }
    trim(32 + 2 * parts.size());
    database_->run("COMMIT");
  }

  [[nodiscard]] std::uint64_t end() const override {
    return static_cast<std::uint64_t>(position_) + 1;
  }
  void release_before(std::uint64_t position) override {
    first_kept_ = static_cast<std::int64_t>(position);
  }

  // Deleted rows stay in the file's free pages, and in the WAL. Overwriting every page as it is
  // freed would double the writing, so it fills the free ones with zeros only now.
  [[nodiscard]] bool wipe_released() override {
    if (first_kept_ > 0) wipe_ = Wipe::fill;
    if (wipe_ == Wipe::empty_the_wal) {
      if (!database_->empty_the_wal()) return false;
      wipe_ = Wipe::fill;
      return true;
    }
    database_->run("BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS zeros (bytes BLOB)");
    if (first_kept_ > 0) {
      trim(128);
    } else if (wipe_ == Wipe::fill) {
      database_->run(R"(INSERT INTO zeros SELECT zeroblob(min(freelist_count + 1, 128) * page_size)
                        FROM pragma_freelist_count, pragma_page_size)");
      if (database_->number("PRAGMA freelist_count") == 0) wipe_ = Wipe::free_again;
    } else if (database_->number("SELECT count(*) FROM zeros") > 4) {
      database_->run("DELETE FROM zeros WHERE rowid > (SELECT max(rowid) - 4 FROM zeros)");
    } else {
      database_->run("DROP TABLE zeros");
      wipe_ = Wipe::empty_the_wal;
    }
    database_->run("COMMIT");
    return false;
  }

 private:
  struct Writer {
    sqlite::Statement add_part;
    sqlite::Statement trim;
    Tables tables;
  };

  enum class Wipe : std::uint8_t { fill, free_again, empty_the_wal };

  void trim(std::size_t most_parts) {
    if (first_kept_ == 0) return;
    writer_->trim.with(first_kept_, most_parts).step();
    if (database_->number("SELECT min(position) FROM log") >= first_kept_) first_kept_ = 0;
  }

  // It warns once for each doubling.
  void watch_the_wal() {
    if (steady_now() < watch_at_) return;
    watch_at_ = steady_now() + std::chrono::seconds{1};
    std::error_code absent;
    const std::uintmax_t bytes = std::filesystem::file_size(path_ + "-wal", absent);
    if (absent) return;
    metrics_.wal_bytes.Set(static_cast<double>(bytes));
    if (bytes <= usual_wal_bytes) warn_above_ = usual_wal_bytes;
    if (bytes <= warn_above_) return;
    warn_above_ = 2 * bytes;
    log_.warn("wal_growing",
              {{"bytes", bytes},
               {"reason", "another program may be keeping a read of the database open"}});
  }

  // Nothing is written before here, so a store that is refused stays as it was.
  void begin_first_append() {
    database_->allow_tidying();
    database_->run(R"(
      PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;
      PRAGMA temp_store = MEMORY;
      PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 134217728; BEGIN IMMEDIATE)");
    if (is_new_) {
      database_->run(("PRAGMA application_id = " + std::to_string(application_id) +
                      "; CREATE TABLE log (position INTEGER PRIMARY KEY, part BLOB NOT NULL)")
                         .c_str());
    }
    Tables::create(*database_);
    database_->run(("PRAGMA user_version = " + std::to_string(store::present_format)).c_str());
    writer_.emplace(
        Writer{database_->prepare("INSERT INTO log VALUES (?, ?)"),
               database_->prepare(
                   "DELETE FROM log WHERE position < min(?, (SELECT min(position) FROM log) + ?)"),
               {*database_, history_time_}});
  }

  const std::string path_;
  const Duration history_time_;
  const FolderLock lock_;
  const Log& log_;
  Metrics& metrics_;
  std::optional<sqlite::Database> database_;
  std::optional<Writer> writer_;
  std::int64_t position_ = 0;
  std::int64_t first_kept_ = 0;  // 0 while nothing is left to delete.
  Wipe wipe_ = Wipe::fill;
  Time watch_at_{};
  std::uintmax_t warn_above_ = usual_wal_bytes;
  bool is_new_ = false;
  std::string row_;
};

}  // namespace

std::unique_ptr<DurableLog> open_sqlite_log(const StorageSettings& settings, const Log& log,
                                            Metrics& metrics) {
  return std::make_unique<SqliteLog>(settings, log, metrics);
}

}  // namespace muster::net
