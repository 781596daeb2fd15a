#include "input/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include <fmt/format.h>
#include <utf8cpp/utf8/core.h>

#include "input/input_error.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// In pieces, because a pipe has no size to ask for.
std::string read_bytes(const std::string& path, std::size_t most_mebibytes) {
  std::ifstream file{path, std::ios::binary};
  std::string bytes;
  std::error_code has_no_size;
  if (const auto size = std::filesystem::file_size(path, has_no_size); !has_no_size)
    bytes.reserve(std::min<std::size_t>(size, most_mebibytes * mebibyte) + mebibyte);
  while (file) {
    const std::size_t size = bytes.size();
    bytes.resize(size + mebibyte);
    file.read(&bytes[size], mebibyte);
    bytes.resize(size + static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > most_mebibytes * mebibyte) {
      throw InputError{fmt::format("{}: the file is over {} MiB", path, most_mebibytes)};
    }
  }
  if (!file.eof()) {
    throw InputError{
        fmt::format("{}: cannot be read: {}", path, std::generic_category().message(errno))};
  }
  return bytes;
}

}  // namespace

TextFile read_text_file(const std::string& path, std::size_t most_mebibytes) {
  std::string text = read_bytes(path, most_mebibytes);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());

  // UTF-16 without a mark can pass for UTF-8, but for its zero bytes.
  const auto is_odd = [](signed char byte) { return byte <= 0; };
  const auto first_odd = std::ranges::find_if(text, is_odd);
  const auto fault = utf8::find_invalid(first_odd, std::find(first_odd, text.end(), '\0'));
  if (fault != text.end()) {
    const auto line = static_cast<std::size_t>(std::count(text.begin(), fault, '\n')) + 1;
    throw InputError{path, line, "this is not UTF-8 text: save the file as UTF-8"};
  }
  return {path, std::move(text)};
}

}  // namespace muster::cli
