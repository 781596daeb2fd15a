#include "files/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <iconv.h>
#include <utf8cpp/utf8/core.h>

#include "files/input_error.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

// In pieces, because a pipe has no size to ask for.
std::string read_bytes(const std::string& path, std::size_t most_mebibytes) {
  const auto require_within_limit = [&](std::size_t size) {
    if (size > most_mebibytes * mebibyte)
      throw InputError{fmt::format("{}: the file is over {} MiB", path, most_mebibytes)};
  };
  std::string bytes;
  std::error_code has_no_size;
  if (const auto size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    require_within_limit(size);
    bytes.reserve(size + mebibyte);
  }
  std::ifstream file{path, std::ios::binary};
  while (file) {
    const std::size_t size = bytes.size();
    bytes.resize(size + mebibyte);
    file.read(&bytes[size], mebibyte);
    bytes.resize(size + static_cast<std::size_t>(file.gcount()));
    require_within_limit(bytes.size());
  }
  if (!file.eof()) {
    throw InputError{
        fmt::format("{}: cannot be read: {}", path, std::generic_category().message(errno))};
  }
  return bytes;
}

InputError fault_after(const std::string& path, std::string_view text, std::string_view cause) {
  return {path, static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1, cause};
}

std::string to_utf8(const std::string& path, std::string bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw std::system_error{errno, std::generic_category(),
                            fmt::format("cannot read {}", encoding)};
  const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};

  std::string text;
  char* from = bytes.data();
  for (std::size_t left = bytes.size(); left > 0;) {
    std::size_t room = std::min(mebibyte, 3 * left);
    text.resize(text.size() + room);
    char* to = &text[text.size() - room];
    const bool is_stuck = iconv(opened, &from, &left, &to, &room) == SIZE_MAX && errno != E2BIG;
    text.resize(text.size() - room);
    if (is_stuck)
      throw fault_after(path, text, fmt::format("this is neither UTF-8 nor {} text", encoding));
  }
  return text;
}

/// By its mark, or by the zero half of the plain letter that it begins with.
const char* kind_of_utf16(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

bool is_beyond_ascii(signed char byte) {
  return byte < 0;
}

/// A line of Windows-1252 with accents is hardly ever valid UTF-8 by chance.
bool has_line_in_utf8(std::string_view text) {
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    if (std::ranges::any_of(line, is_beyond_ascii) && utf8::is_valid(line.begin(), line.end()))
      return true;
  }
  return false;
}

}  // namespace

TextFile decode_text(const std::string& path, std::string bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x1F\x8B"))
    throw InputError{path, 1, "this is a workbook or an archive: save it as CSV text"};
  const char* const utf16 = kind_of_utf16(bytes);
  TextFile file{path, utf16 == nullptr ? std::move(bytes) : to_utf8(path, std::move(bytes), utf16)};
  std::string& text = file.text;
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
    throw fault_after(path, {text.data(), zero}, "this is not text: it has a zero byte");

  const auto fault = utf8::find_invalid(std::ranges::find_if(text, is_beyond_ascii), text.end());
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (fault == text.end()) {
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return file;
  }
  if (text.starts_with(byte_order_mark) || has_line_in_utf8(text)) {
    throw fault_after(path, {text.begin(), fault},
                      "this line is not UTF-8, but others are: save the file as UTF-8");
  }
  return {path, to_utf8(path, std::move(text), "Windows-1252"), true};
}

TextFile read_text_file(const std::string& path, std::size_t most_mebibytes) {
  return decode_text(path, read_bytes(path, most_mebibytes));
}

}  // namespace muster::cli
