#pragma once

#include <optional>
#include <string>

#include "server/service/history.hpp"
#include "server/storage/sqlite.hpp"
#include "server/telemetry/log.hpp"

namespace muster::net {

/// Reads the table `matches`, through a connection of its own. It opens that when it is first used,
/// which must be after the log has been written to. The loop's thread only.
class SqliteArchive final : public MatchArchive {
 public:
  SqliteArchive(const std::string& folder, const Log& log)
      : path_{folder + "/muster.db"}, log_{log} {}

  [[nodiscard]] bool visit_from(MatchId newest, VisitMatch visit) override;
  void close();

 private:
  const std::string path_;
  const Log& log_;
  std::optional<sqlite::Database> database_;
  std::optional<sqlite::Statement> rows_;
  bool is_failing_ = false;
};

}  // namespace muster::net
