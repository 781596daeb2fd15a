#include "commands/import.hpp"

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/output_file.hpp"
#include "flexmatch/translation.hpp"
#include "muster/rules_toml.hpp"

namespace muster::cli {

void import_flexmatch(const std::string& path) {
  constexpr std::size_t most_mebibytes = 1;
  const TextFile file = read_text_file(path, most_mebibytes);
  flexmatch::Translation translation = flexmatch::translate(file);
  if (file.is_taken_for_windows_1252)
    translation.notices.emplace_back("the file is not UTF-8, so it is read as Windows-1252");
  const std::string toml = flexmatch::to_toml(translation);
  if (const auto read_back = parse_rules(toml); !read_back)
    throw InputError{
        fmt::format("{}: it does not carry over: {}", path, read_back.error().message)};
  for (const std::string& notice : translation.notices)
    fmt::print(stderr, "muster: {}: {}\n", path, notice);
  print_result(toml);
}

}  // namespace muster::cli
