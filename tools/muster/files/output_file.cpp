#include "files/output_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "files/input_error.hpp"

namespace muster::cli {

OutputFile::OutputFile(std::string path, std::string_view what)
    : path_{std::move(path)},
      what_{what},
      file_{path_ == "-" ? stdout : std::fopen(path_.c_str(), "wb"),
            path_ == "-" ? &std::fflush : &std::fclose} {
  if (!file_) fail();
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::close() {
  if (file_.get_deleter()(file_.release()) != 0) fail();
}

void OutputFile::fail() const {
  throw std::system_error{errno, std::generic_category(), path_ + ": cannot write " + what_};
}

void refuse_to_overwrite(std::string_view flag, const std::string& output, const OutputKind& kind,
                         std::span<const std::string> others) {
  for (const std::string& other : others) {
    std::error_code missing;
    if (output == other || (std::filesystem::is_regular_file(other, missing) &&
                            std::filesystem::equivalent(output, other, missing)))
      throw InputError{fmt::format("{} would overwrite the file {}", flag, other)};
  }
  std::error_code missing;
  if (output == "-" || !std::filesystem::is_regular_file(output, missing)) return;
  std::string start;
  std::ifstream{output} >> std::setw(16) >> start;
  const auto ends = [&](std::string_view each) { return !each.empty() && output.ends_with(each); };
  if (start.empty() || start.starts_with(kind.beginning) ||
      std::ranges::any_of(kind.extensions, ends))
    return;
  throw InputError{fmt::format(
      "{} would overwrite the file {}, which is not {}. Give it a name of its own, or delete that "
      "file first",
      flag, output, kind.description)};
}

void print_result(std::string_view text, bool is_output_taken) {
  std::FILE* const out = is_output_taken ? stderr : stdout;
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size() || std::fflush(out) != 0)
    throw std::system_error{errno, std::generic_category(), "cannot write the result"};
}

}  // namespace muster::cli
