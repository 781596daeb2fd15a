#pragma once

#include <cstddef>
#include <string>

namespace muster::cli {

struct TextFile {
  std::string path;
  std::string text;  ///< Valid UTF-8, without a byte-order mark or a zero byte.
  /// The encoding cannot be told from its likes, so the user should hear of it.
  bool is_taken_for_windows_1252 = false;
};

/// From UTF-8, UTF-16 or Windows-1252. Throws InputError for anything else.
[[nodiscard]] TextFile decode_text(const std::string& path, std::string bytes);

/// Throws InputError too if the file cannot be read, or is over `most_mebibytes`.
[[nodiscard]] TextFile read_text_file(const std::string& path, std::size_t most_mebibytes);

}  // namespace muster::cli
