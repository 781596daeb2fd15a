#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "muster/result.hpp"
#include "muster/types.hpp"
#include "muster/wire/codec.hpp"

/// The records of docs/protocol.md, which describes each field. A request names its `type` and its
/// `Reply`. Later releases add fields at the end, so use designated initialisers.
namespace muster::wire {

inline constexpr std::uint16_t version = 1;
inline constexpr std::size_t most_batch_items = 4096;

/// A record with no fields.
struct Nothing {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

struct Outcome {
  Code code{};  ///< 0 is success.
  std::uint64_t id = 0;
  std::uint32_t retry_ms = 0;
  std::string message{};
  std::string address{};  ///< For `not_owner`, where to ask next, if that is known.

  [[nodiscard]] bool is_success() const { return code == Code{}; }
  static auto fields(auto& self) {
    return std::tie(self.code, self.id, self.retry_ms, self.message, self.address);
  }
};

struct Outcomes {
  std::vector<Outcome> outcomes{};

  static auto fields(auto& self) { return std::tie(self.outcomes); }
};

struct Welcome {
  std::uint16_t version = 0;
  std::uint64_t epoch = 0;
  bool is_admin = false;
  bool runs_games = false;
  std::uint64_t first_epoch = 0;  ///< Of its store, or 0 if it keeps nothing.

  static auto fields(auto& self) {
    return std::tie(self.version, self.epoch, self.is_admin, self.runs_games, self.first_epoch);
  }
};

struct Hello {
  static constexpr std::uint16_t type = 1;
  using Reply = Welcome;

  std::uint16_t version = 0;
  std::string access_key{};
  std::string shard{};

  static auto fields(auto& self) { return std::tie(self.version, self.access_key, self.shard); }
};

struct Attribute {
  std::string name{};
  std::string value{};

  bool operator==(const Attribute&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.value); }
};

struct Ping {
  std::string datacenter{};
  std::uint32_t microseconds = 0;

  static auto fields(auto& self) { return std::tie(self.datacenter, self.microseconds); }
};

struct Player {
  PlayerId id{};
  std::optional<double> rating{};
  std::string payload{};
  std::vector<std::string> roles{};
  std::vector<Ping> pings{};
  std::vector<Attribute> attributes{};
  std::vector<PlayerId> blocked{};
  std::optional<std::vector<PlayerId>> recent{};
  std::optional<std::int32_t> streak{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.rating, self.payload, self.roles, self.pings, self.attributes,
                    self.blocked, self.recent, self.streak);
  }
};

struct Wish {
  std::string mode{};
  std::vector<Attribute> attributes{};
  std::string payload{};
  bool is_casual = false;
  bool ignore_window = false;
  bool no_fill = false;

  bool operator==(const Wish&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.mode, self.attributes, self.payload, self.is_casual, self.ignore_window,
                    self.no_fill);
  }
};

struct Ticket {
  Key key{};
  Wish wish{};
  std::vector<Player> players{};
  TraceId trace{};
  std::uint32_t waited_ms = 0;

  static auto fields(auto& self) {
    return std::tie(self.key, self.wish, self.players, self.trace, self.waited_ms);
  }
};

struct Enqueue {
  static constexpr std::uint16_t type = 2;
  using Reply = Outcomes;

  std::vector<Ticket> tickets{};

  static auto fields(auto& self) { return std::tie(self.tickets); }
};

struct Cancel {
  Key key{};
  PlayerId player{};
  TicketId ticket{};

  static auto fields(auto& self) { return std::tie(self.key, self.player, self.ticket); }
};

struct Cancels {
  static constexpr std::uint16_t type = 3;
  using Reply = Outcomes;

  std::vector<Cancel> cancels{};

  static auto fields(auto& self) { return std::tie(self.cancels); }
};

/// Changes one player's part of a waiting ticket. What is absent stays as it is.
struct Update {
  static constexpr std::uint16_t type = 8;
  using Reply = Outcome;

  Key key{};
  PlayerId player{};
  TicketId ticket{};
  std::optional<std::vector<std::string>> roles{};
  std::optional<std::vector<Ping>> pings{};
  std::vector<Attribute> attributes{};
  std::vector<Attribute> ticket_attributes{};

  static auto fields(auto& self) {
    return std::tie(self.key, self.player, self.ticket, self.roles, self.pings, self.attributes,
                    self.ticket_attributes);
  }
};

struct Subscribed {
  bool is_resumed = false;

  static auto fields(auto& self) { return std::tie(self.is_resumed); }
};

struct Subscribe {
  static constexpr std::uint16_t type = 4;
  using Reply = Subscribed;

  std::string name{};
  bool is_shared = false;
  std::uint64_t epoch = 0;
  std::uint64_t after = 0;
  std::vector<std::uint16_t> kinds{};  ///< See `kind_of`.
  std::uint32_t window = 0;

  static auto fields(auto& self) {
    return std::tie(self.name, self.is_shared, self.epoch, self.after, self.kinds, self.window);
  }
};

/// It does nothing, and shows that the server still answers.
struct Echo : Nothing {
  static constexpr std::uint16_t type = 7;
  using Reply = Nothing;
};

/// It has no reply.
struct Ack {
  static constexpr std::uint16_t type = 5;

  std::uint64_t sequence = 0;

  static auto fields(auto& self) { return std::tie(self.sequence); }
};

}  // namespace muster::wire
