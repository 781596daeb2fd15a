#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "muster/matchmaker.hpp"

namespace muster::test {

struct ModelPlayer {
  PlayerId id{};
  double rating = 0;
  std::vector<RoleId> roles{};
  std::vector<Ping> pings{};
  int streak = 0;
  std::optional<int> skill{};
  std::set<std::string> kit{};
};

/// A ticket with all that a rule can read. Its attributes are named after the fields.
struct FullTicket {
  TicketId id{};
  Time queued_at{};
  std::vector<ModelPlayer> players{};
  std::vector<PlayerId> recent{};
  std::vector<PlayerId> blocked{};
  std::string input{};
  std::set<std::string> maps{};
  int level = 0;
  std::string faction{};
  bool ignores_window = false;
  bool no_fill = false;
  std::optional<int> min_rating{};
  std::optional<int> max_level{};
  std::string accept_input{};
};

using Party = const FullTicket*;
using Teams = std::vector<std::vector<Party>>;

[[nodiscard]] inline std::vector<Party> everybody(const Teams& teams) {
  std::vector<Party> all;
  for (const auto& team : teams) all.insert(all.end(), team.begin(), team.end());
  return all;
}

/// The request for a ticket, and what that points to.
class ModelRequest {
 public:
  explicit ModelRequest(const FullTicket& ticket);
  ModelRequest(const ModelRequest&) = delete;

  void set(const std::string& name, const std::string& value,
           std::optional<std::size_t> player = {});
  [[nodiscard]] TicketRequest request() const;

 private:
  const FullTicket& ticket_;
  std::vector<Player> players_;
  std::vector<Attribute> attributes_;
  std::set<std::string> texts_;
};

}  // namespace muster::test
