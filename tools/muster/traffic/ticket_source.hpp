#pragma once

#include <optional>
#include <string>
#include <vector>

#include "files/text_file.hpp"
#include "traffic/progress.hpp"
#include "traffic/table.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

/// A ticket file, which each set of rules reads in its own way. All throw InputError.
class TicketSource {
 public:
  TicketSource(const std::string& path, ColumnNames renamed);

  /// The default modes name attributes that most files do without, so theirs are not missed.
  [[nodiscard]] Traffic read(const Vocabulary& vocabulary, bool has_own_rules, Progress& progress);
  /// Each once, over all readings, to standard error.
  void print_notices() const;

 private:
  void note(std::string notice);

  const TextFile file_;
  const ColumnNames renamed_;
  std::vector<std::string> notices_;
  std::optional<std::vector<std::string>> unused_columns_;
};

}  // namespace muster::cli
