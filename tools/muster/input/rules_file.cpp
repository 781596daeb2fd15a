#include "input/rules_file.hpp"

#include <filesystem>

#include <dlfcn.h>
#include <fmt/format.h>

#include "input/input_error.hpp"
#include "input/text_file.hpp"
#include "muster/plugins.hpp"
#include "muster/rules_toml.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_rules_mebibytes = 1;

void add_plugins_of(const std::string& path, Rules& rules) {
  // An absolute path, so that the system's library folders are not searched.
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread loads libraries.
  if (library == nullptr) throw InputError{fmt::format("cannot load a plug-in: {}", dlerror())};
  auto* const add =
      reinterpret_cast<decltype(&muster_add_plugins)>(dlsym(library, "muster_add_plugins"));
  if (add == nullptr)
    throw InputError{fmt::format("{}: it does not define muster_add_plugins", path)};
  add(rules);
  if (const auto error = validate(rules))
    throw InputError{fmt::format("{}: {}", path, error->message)};
}

}  // namespace

RulesFile load_rules_file(const std::optional<std::string>& path,
                          std::span<const std::string> plugins) {
  RulesFile file{Rules::defaults()};
  if (path) {
    file.text = read_text_file(*path, most_rules_mebibytes).text;
    auto rules = parse_rules(file.text);
    if (!rules) throw InputError{*path, rules.error().line, rules.error().message};
    file.rules = std::move(rules).value();
  }
  add_plugins(plugins, file.rules);
  return file;
}

void add_plugins(std::span<const std::string> plugins, Rules& rules) {
  for (const std::string& plugin : plugins) add_plugins_of(plugin, rules);
}

}  // namespace muster::cli
