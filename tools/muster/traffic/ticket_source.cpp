#include "traffic/ticket_source.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "traffic/ticket_file.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_tickets_mebibytes = 2048;

}  // namespace

TicketSource::TicketSource(const std::string& path, ColumnNames renamed)
    : file_{read_text_file(path, most_tickets_mebibytes)}, renamed_{std::move(renamed)} {}

Traffic TicketSource::read(const Vocabulary& vocabulary, bool has_own_rules, Progress& progress) {
  TicketFile file = read_ticket_file(
      file_, vocabulary,
      [&progress](std::size_t line) {
        progress.update([line] { return fmt::format("reading line {}", line); });
      },
      renamed_);
  progress.wipe();
  for (std::string& notice : file.notices) note(std::move(notice));
  for (const std::string& column : file.missing_columns) {
    if (has_own_rules)
      note(fmt::format("the rules name {}, but there is no such column", in_quotes(column)));
  }
  if (!unused_columns_) unused_columns_ = file.unused_columns;
  std::erase_if(*unused_columns_, [&file](const std::string& column) {
    return std::ranges::count(file.unused_columns, column) == 0;
  });
  return std::move(file.traffic);
}

void TicketSource::note(std::string notice) {
  if (std::ranges::count(notices_, notice) == 0) notices_.push_back(std::move(notice));
}

void TicketSource::print_notices() const {
  for (const std::string& notice : notices_)
    fmt::print(stderr, "muster: {}: {}\n", file_.path, notice);
  for (const std::string& column : unused_columns_.value_or(std::vector<std::string>{}))
    fmt::print(stderr, "muster: {}: no rule uses the column {}\n", file_.path, in_quotes(column));
}

}  // namespace muster::cli
