#pragma once

#include <array>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace muster::cli {

/// A file that the user named, or for "-" standard output. All throw `std::system_error`.
class OutputFile {
 public:
  /// `what` is for messages, such as "the events".
  OutputFile(std::string path, std::string_view what);

  void write(std::string_view bytes);
  /// What was written is only certain to be there once this has returned.
  void close();

 private:
  [[noreturn]] void fail() const;

  const std::string path_;
  const std::string what_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// How to tell a file that an earlier run may have written.
struct OutputKind {
  std::string_view description;
  std::array<std::string_view, 3> extensions;
  std::string_view beginning;
};
inline constexpr OutputKind page_output{"an HTML page", {".html", ".htm"}, "<!"};
inline constexpr OutputKind events_output{"JSON Lines", {".jsonl", ".ndjson", ".json"}, "{"};
inline constexpr OutputKind table_output{"a CSV file", {".csv"}, "player,"};

/// Throws InputError if the `output` of `flag` is the same file as one of `others`, or holds
/// something that is not of its kind. The flag has then probably taken the next argument.
void refuse_to_overwrite(std::string_view flag, const std::string& output, const OutputKind& kind,
                         std::span<const std::string> others);

/// To standard output, or to standard error where a file goes there.
void print_result(std::string_view text, bool is_output_taken = false);

}  // namespace muster::cli
