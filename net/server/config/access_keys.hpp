#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::net {

enum class Scope : std::uint8_t { backend, admin, game_server };

/// Who may connect. No message of this class quotes a key.
class AccessKeys {
 public:
  /// Throws `std::invalid_argument` if it is too short or long, is there already, or is the 65th.
  void add(Scope scope, std::string_view key);
  /// Adds the lines of a keys file. What it throws starts with the number of the line.
  void add_lines(std::string_view text);

  [[nodiscard]] bool guards_backends() const;
  [[nodiscard]] bool guards_game_servers() const;
  /// Where backends are not guarded, everybody is an administrator.
  [[nodiscard]] std::optional<Scope> scope_of_backend(std::string_view key) const;
  /// Where they are not guarded, the empty key.
  [[nodiscard]] std::vector<std::string_view> of_game_servers() const;

 private:
  struct Entry {
    Scope scope{};
    std::string key{};
  };

  std::vector<Entry> entries_;
};

}  // namespace muster::net
