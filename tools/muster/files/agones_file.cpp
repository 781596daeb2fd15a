#include "files/agones_file.hpp"

#include <algorithm>
#include <filesystem>

#include <absl/strings/str_replace.h>
#include <toml++/toml.h>

#include "files/input_error.hpp"
#include "files/text_file.hpp"
#include "server/fleet/agones/messages.hpp"

namespace muster::cli {
namespace {

/// toml++ recurses once for each part of a dotted key.
constexpr std::ptrdiff_t most_dots = 10'000;

class AgonesFileReader {
 public:
  explicit AgonesFileReader(std::string path) : path_{std::move(path)} {}

  void read(const toml::table& table, net::AgonesFleet& fleet, bool is_top) const {
    for (const auto& [key, value] : table) {
      if (key == "labels") {
        read_labels(value, fleet);
      } else if (!is_top || key != "fleets") {
        read_text(key.str(), value, fleet);
      }
    }
  }

  [[noreturn]] void fail(const toml::node& node, const std::string& cause) const {
    throw InputError{path_, node.source().begin.line, cause};
  }

 private:
  [[nodiscard]] std::string text_of(std::string_view key, const toml::node& value) const {
    if (!value.is_string())
      fail(value, in_quotes(key) + " must be text in quotes" +
                      (value.is_table() ? ", and so must a name with a dot" : ""));
    return value.as_string()->get();
  }

  void read_text(std::string_view key, const toml::node& value, net::AgonesFleet& fleet) const {
    using Fleet = net::AgonesFleet;
    const std::map<std::string_view, std::optional<std::string> Fleet::*> conditions{
        {"mode", &Fleet::mode}, {"build", &Fleet::build}, {"datacenter", &Fleet::datacenter}};
    const std::map<std::string_view, std::string Fleet::*> texts{
        {"url", &Fleet::url},
        {"namespace", &Fleet::name_space},
        {"port", &Fleet::port_name},
        {"server_name", &Fleet::server_name}};
    const std::map<std::string_view, std::string Fleet::*> files{
        {"ca", &Fleet::ca_file}, {"cert", &Fleet::certificate_file}, {"key", &Fleet::key_file}};
    if (conditions.contains(key)) {
      fleet.*conditions.at(key) = text_of(key, value);
    } else if (texts.contains(key)) {
      fleet.*texts.at(key) = text_of(key, value);
    } else if (files.contains(key)) {
      fleet.*files.at(key) = std::filesystem::path{path_}.parent_path() / text_of(key, value);
    } else {
      fail(value, in_quotes(key) +
                      " is not one of the keys mode, build, datacenter, url, namespace, labels, "
                      "port, ca, cert, key and server_name");
    }
  }

  void read_labels(const toml::node& labels, net::AgonesFleet& fleet) const {
    if (!labels.is_table()) fail(labels, R"(labels must be like { "agones.dev/fleet" = "duel" })");
    fleet.labels.clear();
    for (const auto& [name, value] : *labels.as_table()) {
      const std::string& pattern = fleet.labels[std::string{name.str()}] =
          text_of(name.str(), value);
      if (!net::agones::is_label_value(absl::StrReplaceAll(
              pattern, {{"{mode}", "m"}, {"{build}", "b"}, {"{datacenter}", "d"}})))
        fail(value, in_quotes(pattern) +
                        " is not the value of a label: that has up to 63 letters, digits, '-', '_' "
                        "and '.'");
    }
  }

  std::string path_;
};

}  // namespace

std::vector<net::AgonesFleet> read_agones_file(const std::string& path,
                                               net::AgonesFleet defaults) try {
  const std::string text = read_text_file(path, 1).text;
  if (std::ranges::count(text, '.') > most_dots) throw InputError{path + " has over 10000 dots"};
  const toml::table file = toml::parse(text);
  const AgonesFileReader reader{path};
  reader.read(file, defaults, true);
  const toml::node* const listed = file.get("fleets");
  if (listed == nullptr) return {defaults};
  if (!listed->is_array_of_tables()) reader.fail(*listed, "each fleet must begin with [[fleets]]");

  std::vector<net::AgonesFleet> fleets;
  for (const toml::node& each : *listed->as_array()) {
    reader.read(*each.as_table(), fleets.emplace_back(defaults), false);
    if (fleets.back().url.empty())
      reader.fail(each, "this fleet has no url, and there is no --agones-url");
  }
  return fleets;
} catch (const toml::parse_error& error) {
  throw InputError{path, error.source().begin.line, printable(error.description())};
}

}  // namespace muster::cli
