#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "muster/wire/history.hpp"
#include "server/storage/records.hpp"
#include "server/storage/sqlite.hpp"

namespace muster::net {

/// Keeps the tables that users query in step with the log. Of those, the server itself reads only
/// `matches`, as its `MatchArchive`.
class Tables {
 public:
  /// Makes them, or adds what those of an earlier release lack.
  static void create(sqlite::Database& database);
  Tables(sqlite::Database& database, Duration history_time);

  /// Inside the batch's transaction.
  void update(std::string_view batch);

 private:
  void note_id(store::Reader read);
  void update_profile(store::Reader read);
  void update_match(std::string_view record);

  const Duration history_time_;
  sqlite::Statement erase_profile_;
  sqlite::Statement add_standing_;
  sqlite::Statement add_match_;
  sqlite::Statement oldest_match_;
  sqlite::Statement prune_;
  std::size_t added_since_pruning_ = 0;
  Time prune_at_{};
  absl::flat_hash_map<PlayerId, std::string_view> text_ids_;  // Those in the present batch.
  std::string teams_;
  std::string ratings_;
};

}  // namespace muster::net
