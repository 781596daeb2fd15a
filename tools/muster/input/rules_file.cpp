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

std::vector<std::string> doubts_about(const Rules& rules) {
  std::vector<std::string> doubts;
  for (const ModeRules& mode : rules.modes) {
    const auto doubt = [&](bool holds, std::string_view text) {
      if (holds) doubts.push_back(fmt::format("mode {}: {}", in_quotes(mode.name), text));
    };
    doubt(mode.base_ping && rules.datacenters.empty(),
          "with base_ping but no datacenters, a server can make no match");
    doubt(mode.max_ping && !mode.base_ping, "max_ping does nothing without base_ping");
    doubt(mode.bot_fill_after > mode.max_wait, "tickets time out before bot_fill_seconds");
    doubt(mode.min_players && mode.short_handed_after > mode.max_wait,
          "tickets time out before short_handed_after_seconds");
  }
  return doubts;
}

}  // namespace muster::cli
