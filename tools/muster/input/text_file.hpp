#pragma once

#include <cstddef>
#include <string>

namespace muster::cli {

struct TextFile {
  std::string path;
  std::string text;  ///< Valid UTF-8, without a byte-order mark.
};

/// Throws InputError if the file cannot be read, is over `most_mebibytes`, or is not UTF-8.
[[nodiscard]] TextFile read_text_file(const std::string& path, std::size_t most_mebibytes);

}  // namespace muster::cli
