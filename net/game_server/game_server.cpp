#include "muster/game_server.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <stdexcept>

#include "base/datagrams/link.hpp"
#include "base/datagrams/messages.hpp"
#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "base/platform/random.hpp"
#include "base/platform/socket.hpp"
#include "game_server/token_check.hpp"

namespace muster {
namespace {

constexpr std::chrono::milliseconds first_pause{100};
constexpr std::chrono::seconds longest_pause{1};
constexpr std::chrono::seconds patience_after_game{30};
/// They fit one datagram.
constexpr std::size_t events_at_once = 40;
constexpr std::size_t datagrams_per_poll = 256;

InstanceId id_for(const GameServerOptions& options) {
  return options.instance.value_or(InstanceId{net::random_value<std::uint64_t>() | self_started});
}

std::string secret_for(const GameServerOptions& options, InstanceId id) {
  if (options.secret.empty()) return net::secret_of(id, options.key);
  if (const auto secret = net::from_hex(options.secret)) return *secret;
  throw std::invalid_argument{"the instance's secret is not hexadecimal"};
}

net::Introduction introduction_for(const GameServerOptions& options) {
  const auto& [build, datacenter, mode] = options.spec;
  if (std::max({build.size(), datacenter.size(), mode.size(), options.endpoint.address.size()}) >
      255)
    throw std::invalid_argument{"a build, data centre, mode or address has over 255 bytes"};
  return {build, datacenter, mode, options.endpoint.address, options.endpoint.port};
}

std::vector<net::Address> controllers_for(const GameServerOptions& options) {
  if (options.controller.empty())
    throw std::invalid_argument{"a game server needs the address of its controller"};
  std::vector<net::Address> all;
  for (const net::HostPort& one : net::HostPort::parse_list(options.controller))
    all.push_back(net::resolve(one).front());
  return all;
}

}  // namespace

class GameServer::Agent {
 public:
  explicit Agent(const GameServerOptions& options)
      : id{id_for(options)},
        controllers_{controllers_for(options)},
        introduction_{introduction_for(options)},
        link_{net::Sender::instance, id, secret_for(options, id), options.epoch, net::wall_us()} {}

  void poll(Duration wait) {
    speak_if_due();
    if (wait > Duration{})
      socket_.wait_until_readable(std::clamp(speak_at_ - net::steady_now(), Duration{}, wait));
    std::array<char, net::most_datagram_bytes + 1> buffer{};
    net::Address from;
    for (std::size_t count = 0; count < datagrams_per_poll; ++count) {
      const std::optional<std::string_view> bytes = socket_.receive(buffer, from);
      if (!bytes) break;
      if (const std::optional<net::Drop> drop = receive(*bytes))
        count_refusal(refusals_.refused_datagrams, net::number_of(*drop));
    }
    speak_if_due();
  }

  void become_ready() {
    is_ready_ = true;
    hurry();
  }

  Result<wire::RosterSeat> admit(std::string_view token) {
    const std::span<const wire::RosterSeat> seats{roster.seats.data(),
                                                  game_over_ ? 0 : roster.seats.size()};
    auto seat = token_check_.admit(
        token, {link_.secret(), id, match ? match->match : MatchId{}, seats}, clock_ms());
    if (seat) {
      present_.insert(*seat.value().player);
      report(net::PlayerEvent::Kind::joined, *seat.value().player);
    } else {
      count_refusal(refusals_.refused_tokens,
                    net::number_of(seat.error().code) - net::number_of(Code::forged_token));
    }
    return seat;
  }

  void leave(PlayerId player) {
    if (present_.erase(player) > 0) report(net::PlayerEvent::Kind::left, player);
  }

  void eliminate(PlayerId player) {
    const bool has_seat =
        std::ranges::count(roster.seats, std::optional{player}, &wire::RosterSeat::player) > 0;
    if (has_seat && eliminated_.insert(player).second)
      report(net::PlayerEvent::Kind::eliminated, player);
  }

  void end_game(const wire::Result& result, EndReason reason) {
    if (game_over_) return;
    std::string message = net::encode_message(net::GameOver{last_event_ + 1, reason, result});
    if (message.size() > net::most_parts * net::part_bytes)
      throw std::length_error{"the result is too large"};
    game_over_ = std::move(message);
    finished_at = net::steady_now() + patience_after_game;
    hurry();
  }

  void stop() {
    if (has_new_refusals_) say(refusals_);
    say(net::Stopped{});
  }

  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }

  const InstanceId id;
  std::optional<wire::SetMatch> match;
  wire::RegisterPlayers roster;
  Time heard_at = net::steady_now();
  Time finished_at = Time::max();

 private:
  // From its match on, it ignores steps of the clock, which would make its players' tokens expire.
  [[nodiscard]] std::uint64_t clock_ms() const {
    if (!match) return net::wall_ms();
    return matched_ms_ + static_cast<std::uint64_t>((net::steady_now() - matched_at_) /
                                                    std::chrono::milliseconds{1});
  }

  std::optional<net::Drop> receive(std::string_view bytes) {
    const std::optional<net::Datagram> datagram = net::Datagram::read(bytes, net::Sender::server);
    if (!datagram) return net::Drop::malformed;
    const std::uint64_t epoch = link_.epoch();
    const net::Link::Arrival arrival = link_.receive(*datagram, clock_ms());
    if (arrival.drop) return arrival.drop;
    if (link_.epoch() != epoch) hurry();  // The new owner has dropped what was said so far.
    heard_at = net::steady_now();
    transmit(arrival.answers);
    const bool is_understood =
        !arrival.message ||
        net::decode_message<net::Heard, wire::SetMatch, wire::RegisterPlayers, wire::ShutDown>(
            *arrival.message, [this](const auto& message) { this->hear(message); });
    return is_understood ? std::nullopt : std::optional{net::Drop::malformed};
  }

  void hear(const net::Heard& heard) {
    const std::size_t dropped = std::erase_if(
        unheard_, [&](const net::PlayerEvent& event) { return event.number <= heard.number; });
    if (dropped > 0) hurry();
  }

  template <class Command>
  void hear(const Command& command) {
    if (command.number > last_command_) {
      if (!obey(command)) return;
      last_command_ = command.number;
    }
    say(net::CommandAck{command.number});
  }

  bool obey(const wire::SetMatch& command) {
    if (!match) {
      match = command;
      matched_at_ = net::steady_now();
      matched_ms_ = net::wall_ms();
    }
    return match->match == command.match;
  }

  bool obey(const wire::RegisterPlayers& command) {
    if (match) roster = command;
    return match.has_value();
  }

  bool obey(const wire::ShutDown& /*command*/) {
    finished_at = Time::min();
    return true;
  }

  // A join takes a new token, and the others happen once for each join or seat. That bounds them.
  void report(net::PlayerEvent::Kind kind, PlayerId player) {
    if (game_over_) return;
    if (unheard_.empty()) hurry();
    unheard_.push_back({++last_event_, kind, player});
  }

  void count_refusal(std::vector<std::uint64_t>& totals, std::size_t cause) {
    totals.resize(std::max(totals.size(), cause + 1));
    ++totals[cause];
    has_new_refusals_ = true;
  }

  void hurry() {
    speak_at_ = {};
    pause_ = first_pause;
  }

  void speak_if_due() {
    const Time now = net::steady_now();
    if (now < speak_at_) return;
    const bool is_only_alive = match && unheard_.empty() && !game_over_;
    speak_at_ = now + (is_only_alive ? longest_pause : pause_);
    pause_ = std::min<Duration>(2 * pause_, longest_pause);
    if (std::exchange(has_new_refusals_, false) || is_only_alive) say(refusals_);
    if (!unheard_.empty()) {
      const auto count = static_cast<std::ptrdiff_t>(std::min(unheard_.size(), events_at_once));
      say(net::PlayerEvents{{unheard_.begin(), unheard_.begin() + count}});
    } else if (game_over_) {
      transmit(link_.send(*game_over_, clock_ms()));
    } else if (!match) {
      is_ready_ ? say(net::Ready{introduction_}) : say(net::Register{introduction_});
    }
  }

  template <class Message>
  void say(const Message& message) {
    transmit(link_.send(net::encode_message(message), clock_ms()));
  }

  void transmit(const net::Link::Datagrams& datagrams) const {
    // Only the owner answers, so there is no need to know which that is.
    for (const net::Address& controller : controllers_) {
      for (const std::string& datagram : datagrams) socket_.send_to(controller, datagram);
    }
  }

  const std::vector<net::Address> controllers_;
  const net::Introduction introduction_;
  const net::Socket socket_{controllers_.front(), SOCK_DGRAM};
  net::Link link_;
  net::TokenCheck token_check_;

  bool is_ready_ = false;
  Time matched_at_{};
  std::uint64_t matched_ms_ = 0;
  std::uint64_t last_command_ = 0;
  std::uint64_t last_event_ = 0;
  std::deque<net::PlayerEvent> unheard_;
  std::set<PlayerId> present_;
  std::set<PlayerId> eliminated_;
  std::optional<std::string> game_over_;
  net::Heartbeat refusals_;
  bool has_new_refusals_ = false;
  Time speak_at_{};
  Duration pause_ = first_pause;
};

GameServer::GameServer(const GameServerOptions& options)
    : agent_{std::make_unique<Agent>(options)} {}

GameServer::~GameServer() {
  agent_->stop();
}

void GameServer::ready() {
  agent_->become_ready();
}

void GameServer::poll(Duration wait) {
  agent_->poll(wait);
}

int GameServer::descriptor() const {
  return agent_->descriptor();
}

InstanceId GameServer::id() const {
  return agent_->id;
}

const std::optional<wire::SetMatch>& GameServer::match() const {
  return agent_->match;
}

const wire::RegisterPlayers& GameServer::roster() const {
  return agent_->roster;
}

Result<wire::RosterSeat> GameServer::admit(std::string_view token) {
  return agent_->admit(token);
}

void GameServer::player_left(PlayerId player) {
  agent_->leave(player);
}

void GameServer::player_eliminated(PlayerId player) {
  agent_->eliminate(player);
}

void GameServer::end_game(const wire::Result& result, EndReason reason) {
  agent_->end_game(result, reason);
}

bool GameServer::is_finished() const {
  return net::steady_now() >= agent_->finished_at;
}

Duration GameServer::silence() const {
  return net::steady_now() - agent_->heard_at;
}

}  // namespace muster
