#pragma once

#include <cstdint>
#include <optional>
#include <string>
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
  MUSTER_FIELDS();
};

struct Outcome {
  Code code = Code::ok;
  std::uint64_t id = 0;
  std::uint32_t retry_ms = 0;
  std::string message{};
  std::string address{};  ///< For `not_owner`, where to ask next, if that is known.

  [[nodiscard]] bool is_success() const { return code == Code::ok; }
  MUSTER_FIELDS(code, id, retry_ms, message, address);
};

struct Outcomes {
  std::vector<Outcome> outcomes{};

  MUSTER_FIELDS(outcomes);
};

struct Welcome {
  std::uint16_t version = 0;
  std::uint64_t epoch = 0;
  bool is_admin = false;
  bool runs_games = false;
  std::uint64_t first_epoch = 0;  ///< Of its store, or 0 if it keeps nothing.
  bool has_text_ids = false;

  MUSTER_FIELDS(version, epoch, is_admin, runs_games, first_epoch, has_text_ids);
};

struct Hello {
  static constexpr std::uint16_t type = 1;
  using Reply = Welcome;
  /// A server takes one that it does not know for `numbers`.
  enum class IdForm : std::uint8_t { numbers, text };

  std::uint16_t version = 0;
  std::string access_key{};
  std::string shard{};
  /// With `text`, players are `text` on the wire, which these records cannot read.
  IdForm id_form = IdForm::numbers;

  MUSTER_FIELDS(version, access_key, shard, id_form);
};

struct Attribute {
  std::string name{};
  std::string value{};

  bool operator==(const Attribute&) const = default;
  MUSTER_FIELDS(name, value);
};

struct Ping {
  std::string datacenter{};
  std::uint32_t microseconds = 0;

  MUSTER_FIELDS(datacenter, microseconds);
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

  MUSTER_FIELDS(id, rating, payload, roles, pings, attributes, blocked, recent, streak);
};

struct Wish {
  std::string mode{};
  std::vector<Attribute> attributes{};
  std::string payload{};
  bool is_casual = false;
  bool ignore_window = false;
  bool no_fill = false;
  std::string traceparent{};

  bool operator==(const Wish&) const = default;
  MUSTER_FIELDS(mode, attributes, payload, is_casual, ignore_window, no_fill, traceparent);
};

struct Ticket {
  Key key{};
  Wish wish{};
  std::vector<Player> players{};
  TraceId trace{};
  std::uint32_t waited_ms = 0;

  MUSTER_FIELDS(key, wish, players, trace, waited_ms);
};

struct Enqueue {
  static constexpr std::uint16_t type = 2;
  using Reply = Outcomes;

  std::vector<Ticket> tickets{};

  MUSTER_FIELDS(tickets);
};

struct Cancel {
  Key key{};
  PlayerId player{};
  TicketId ticket{};

  MUSTER_FIELDS(key, player, ticket);
};

struct Cancels {
  static constexpr std::uint16_t type = 3;
  using Reply = Outcomes;

  std::vector<Cancel> cancels{};

  MUSTER_FIELDS(cancels);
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

  MUSTER_FIELDS(key, player, ticket, roles, pings, attributes, ticket_attributes);
};

struct Subscribed {
  bool is_resumed = false;

  MUSTER_FIELDS(is_resumed);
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

  MUSTER_FIELDS(name, is_shared, epoch, after, kinds, window);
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

  MUSTER_FIELDS(sequence);
};

}  // namespace muster::wire
