#include "traffic/labels.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <utf8proc.h>

#include "files/input_error.hpp"
#include "server/config/names.hpp"

namespace muster::cli {
namespace {

/// The label must be UTF-8.
std::string likeness_of(const std::string& label) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded{
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(label.c_str())), std::free};
  if (!folded) throw std::bad_alloc{};
  std::string likeness = reinterpret_cast<const char*>(folded.get());
  std::erase_if(likeness, [](char each) { return each == ' ' || each == '_'; });
  if (likeness.ends_with('.')) likeness.pop_back();
  return likeness;
}

}  // namespace

std::string attribute_value(const std::string& field) {
  const bool is_guarded = field.starts_with('\'') && field.find_first_of("=+-@") == 1;
  return is_guarded ? net::composed(field.substr(1)) : net::composed(field);
}

std::vector<std::string> lookalikes_in(const Traffic& traffic) {
  std::vector<bool> is_seen(traffic.attribute_values.size());
  std::map<std::pair<std::string, std::string>, std::string> first_spellings;
  std::set<std::string> reported;
  std::vector<std::string> notices;
  for (const Arrival& arrival : traffic.arrivals) {
    if (is_seen[arrival.attributes]) continue;
    is_seen[arrival.attributes] = true;
    const std::vector<std::string>& values = traffic.attribute_values[arrival.attributes];
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::string& name = traffic.vocabulary.modes[arrival.mode].ticket_attributes[at];
      const std::string& first =
          first_spellings.try_emplace({name, likeness_of(values[at])}, values[at]).first->second;
      if (first != values[at] && reported.insert(name).second) {
        notices.push_back(fmt::format("{} has both {} and {}, which count as different",
                                      printable(name), in_quotes(first), in_quotes(values[at])));
      }
    }
  }
  return notices;
}

}  // namespace muster::cli
