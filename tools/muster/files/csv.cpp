#include "files/csv.hpp"

#include <algorithm>
#include <new>
#include <string_view>
#include <vector>

#include <csv.h>

#include "files/input_error.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_fields = 1024;
constexpr std::size_t most_row_bytes = std::size_t{1} << 20U;

/// libcsv, fed a line at a time. Its callbacks only collect, as no exception may pass through C.
class RowParser {
 public:
  explicit RowParser(char separator) {
    if (csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI) != 0) throw std::bad_alloc{};
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, std::size_t{1} << 16U);
  }
  ~RowParser() { csv_free(&parser_); }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;

  [[nodiscard]] bool feed(std::string_view line) {
    return csv_parse(&parser_, line.data(), line.size(), on_field, on_row, this) == line.size();
  }
  [[nodiscard]] bool finish() { return csv_fini(&parser_, on_field, on_row, this) == 0; }

  [[nodiscard]] bool has_row() const { return has_row_; }
  [[nodiscard]] std::span<const std::string> row() const { return fields_; }
  void next_row() {
    fields_.clear();
    has_row_ = false;
  }

 private:
  static void on_field(void* bytes, std::size_t size, void* self) noexcept {
    std::vector<std::string>& fields = static_cast<RowParser*>(self)->fields_;
    if (fields.size() <= most_fields) {
      fields.emplace_back(std::string_view{static_cast<const char*>(bytes), size});
    }
  }
  static void on_row(int /*terminator*/, void* self) noexcept {
    static_cast<RowParser*>(self)->has_row_ = true;
  }

  csv_parser parser_{};
  std::vector<std::string> fields_;
  bool has_row_ = false;
};

}  // namespace

std::string_view take_line(std::string_view& text) {
  const auto is_ending = [](char byte) { return byte == '\n' || byte == '\r'; };
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if(text, is_ending) - text.begin());
  const std::string_view line = text.substr(0, length + (text.substr(length, 2) == "\r\n" ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

void for_each_csv_row(const Csv& csv, const RowVisitor& visit) {
  std::string_view text = csv.text;
  RowParser parser{csv.separator};
  std::size_t row_bytes = 0;
  std::size_t row_line = 0;  // 0 between rows.
  const auto end_row = [&] {
    if (parser.row().size() > most_fields) {
      throw InputError{csv.path, row_line, "the row has over 1024 fields"};
    }
    if (!std::ranges::all_of(parser.row(), &std::string::empty)) visit(row_line, parser.row());
    parser.next_row();
    row_line = 0;
    row_bytes = 0;
  };

  for (std::size_t number = csv.first_line; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (row_line == 0 && line.find_first_not_of(" \t\r\n") == std::string_view::npos) continue;
    if (row_line == 0) row_line = number;
    row_bytes += line.size();
    if (row_bytes > most_row_bytes)
      throw InputError{csv.path, row_line, "the row is over 1 MiB: is a quote left open?"};
    if (!parser.feed(line)) {
      throw InputError{csv.path, row_line,
                       "a quote is out of place: quote the whole field, and double any inside it"};
    }
    if (parser.has_row()) end_row();
  }
  if (!parser.finish()) throw InputError{csv.path, row_line, "a quoted field is never closed"};
  if (parser.has_row()) end_row();
}

}  // namespace muster::cli
