#include "server/config/access_keys.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

#include "base/crypto.hpp"

namespace muster::net {

void AccessKeys::add(Scope scope, std::string_view key) {
  if (key.size() < 16 || key.size() > 256)
    throw std::invalid_argument{"a key must have 16 to 256 characters"};
  if (std::ranges::count(entries_, key, &Entry::key) > 0)
    throw std::invalid_argument{"a key is given twice"};
  if (entries_.size() == 64) throw std::invalid_argument{"there can be at most 64 keys"};
  entries_.push_back({scope, std::string{key}});
}

void AccessKeys::add_lines(std::string_view text) {
  // In the order of `Scope`.
  constexpr auto scopes = std::to_array<std::string_view>({"backend", "admin", "game-server"});
  std::istringstream lines{std::string{text}};
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::string scope;
    std::string key;
    std::string rest;
    std::istringstream{line} >> scope >> key >> rest;
    if (scope.empty() || scope.starts_with('#')) continue;
    try {
      const auto* const known = std::ranges::find(scopes, scope);
      if (known == scopes.end() || !(rest.empty() || rest.starts_with('#')))
        throw std::invalid_argument{"a line must be backend, admin or game-server, and then a key"};
      add(static_cast<Scope>(known - scopes.begin()), key);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument{std::to_string(number) + ": " + error.what()};
    }
  }
}

bool AccessKeys::guards_backends() const {
  return std::ranges::any_of(entries_,
                             [](const Entry& entry) { return entry.scope != Scope::game_server; });
}

bool AccessKeys::guards_game_servers() const {
  return std::ranges::count(entries_, Scope::game_server, &Entry::scope) > 0;
}

std::optional<Scope> AccessKeys::scope_of_backend(std::string_view key) const {
  if (!guards_backends()) return Scope::admin;
  for (const Entry& entry : entries_) {
    if (entry.scope != Scope::game_server && are_equal_secrets(entry.key, key)) return entry.scope;
  }
  return std::nullopt;
}

std::vector<std::string_view> AccessKeys::of_game_servers() const {
  std::vector<std::string_view> keys;
  for (const Entry& entry : entries_) {
    if (entry.scope == Scope::game_server) keys.emplace_back(entry.key);
  }
  if (keys.empty()) keys.emplace_back();
  return keys;
}

}  // namespace muster::net
