#include "server/fleet/controller.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <system_error>

#include "base/datagrams/token.hpp"
#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "base/platform/random.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {
namespace {

constexpr std::size_t datagrams_per_turn = 256;
constexpr std::size_t most_held_datagrams = 100'000;
constexpr std::size_t most_peers = 1'000'000;
constexpr std::chrono::seconds between_sweeps{10};
constexpr std::chrono::seconds time_to_shut_down{2};
constexpr std::chrono::seconds between_warnings_of_clocks{60};

std::string message_for(const InstanceCommand& command, State& state) {
  if (command.kind == InstanceCommand::Kind::shut_down)
    return encode_message(wire::ShutDown{command.number});
  if (command.kind == InstanceCommand::Kind::set_match)
    return encode_message(wire::SetMatch{command.number, command.match, command.mode,
                                         static_cast<std::uint32_t>(command.teams),
                                         !command.ranked});
  wire::RegisterPlayers players{command.number};
  for (const RosterSeat& seat : command.roster) {
    const PlayerIds::Entry* const text =
        seat.player ? state.player_ids.find(*seat.player) : nullptr;
    players.seats.push_back({seat.player, static_cast<std::uint32_t>(seat.team), seat.rating,
                             seat.trace, name_of(seat.role, state.matchmaker()),
                             seat.is_played_by_bot, seat.payload, seat.ticket_payload,
                             text != nullptr ? text->id : "", seat.traceparent});
  }
  return encode_message(players);
}

/// Totals may come late or twice, so only their rise counts.
void count_rise(const std::vector<std::uint64_t>& totals, std::vector<std::uint64_t>& counted,
                const Metrics::By<std::size_t>& metric) {
  counted.resize(metric.counters.size());
  for (std::size_t cause = 0; cause < std::min(totals.size(), counted.size()); ++cause) {
    if (totals[cause] > counted[cause])
      metric.add(cause, totals[cause] - std::exchange(counted[cause], totals[cause]));
  }
}

}  // namespace

/// Tells the lobby what one message says.
struct Controller::MessageHandler {
  using Kind = InstanceReport::Kind;

  void operator()(const Register& message) const { introduce(Kind::registered, message); }
  void operator()(const Ready& message) const { introduce(Kind::ready, message); }
  void operator()(const CommandAck& ack) const {
    report({.kind = Kind::ack, .number = ack.number});
  }
  void operator()(const Stopped& /*message*/) const { report({.kind = Kind::stopped}); }

  void operator()(const Heartbeat& heartbeat) const {
    count_rise(heartbeat.refused_datagrams, peer.counted.refused_datagrams,
               state.metrics.instance_datagrams_refused);
    count_rise(heartbeat.refused_tokens, peer.counted.refused_tokens, state.metrics.tokens_refused);
    report({.kind = Kind::heartbeat});
    confirm();
  }

  void operator()(const PlayerEvents& message) const {
    constexpr std::array kinds{Kind::player_joined, Kind::player_left, Kind::player_eliminated};
    for (const PlayerEvent& event : message.events) {
      if (number_of(event.kind) < kinds.size())
        report({.kind = kinds.at(number_of(event.kind)),
                .number = event.number,
                .player = event.player});
    }
    confirm(message.events.empty() ? 0 : message.events.back().number);
  }

  void operator()(const GameOver& end) const {
    InstanceReport news{.kind = Kind::game_ended, .number = end.number};
    news.reason = end.reason <= EndReason::instance_lost ? end.reason : EndReason::aborted;
    news.result = from_wire(end.result);
    report(std::move(news));
    confirm();
  }

  void introduce(Kind kind, const Introduction& self) const {
    InstanceReport news{.kind = kind};
    news.spec = {self.build, self.datacenter, self.mode};
    news.endpoint = {self.address, self.port};
    report(std::move(news));
    confirm();
  }

  void report(InstanceReport news) const {
    news.instance = instance;
    state.hub.lobby().receive(state.now, news);
  }

  void confirm(std::uint64_t number) const {
    controller.say(peer, peer.address, encode_message(Heard{number}));
  }
  void confirm() const { controller.show_life(peer, peer.address); }

  Controller& controller;
  State& state;
  InstanceId instance;
  Peer& peer;
};

Controller::Controller(const Address& address, const Settings& settings, const Log& log,
                       Metrics& metrics)
    : settings_{settings},
      log_{log},
      metrics_{metrics},
      socket_{address, SOCK_DGRAM},
      processes_{settings.spawn, log} {
  if (!socket_.bind(address))
    throw std::system_error{errno, std::system_category(),
                            "cannot listen on " + address.numeric().text()};
}

void Controller::listen(Loop& loop, const Enter& enter) {
  enter([&] {
    const auto again = [this, &loop, enter] { listen(loop, enter); };
    receive() ? loop.post(again) : loop.when_readable(socket_.descriptor(), again);
  });
}

void Controller::begin(State& state) {
  end();
  state_ = &state;
  sweep_at_ = {};
  began_at_ = steady_now();
}

void Controller::end() {
  state_ = nullptr;
  peers_.clear();
  said_.clear();
  held_ = {};
  reclaimed_.clear();
  held_reclaims_ = {};
}

bool Controller::receive() {
  std::array<char, most_datagram_bytes + 1> buffer{};
  Address from;
  for (std::size_t count = 0; count < datagrams_per_turn; ++count) {
    const std::optional<std::string_view> bytes = socket_.receive(buffer, from);
    if (!bytes) return false;
    metrics_.datagrams.add(Metrics::Direction::in);
    if (state_ == nullptr) continue;
    if (const std::optional<Drop> drop = take(*bytes, from, *state_))
      metrics_.datagrams_refused.add(number_of(*drop));
  }
  return true;
}

std::optional<Drop> Controller::take(std::string_view bytes, const Address& from, State& state) {
  const std::optional<Datagram> datagram = Datagram::read(bytes, Sender::instance);
  if (!datagram) return Drop::malformed;
  Peer* const peer = peer_for(*datagram, state.now);
  if (peer == nullptr) return Drop::forged;

  compare_clocks(*peer, *datagram);
  const Link::Arrival arrival = peer->link.receive(*datagram, peer->clock_ms());
  // The answer tells it our epoch. 0 is no fault: it comes from one that has not heard any yet.
  if (arrival.drop == Drop::old_epoch) {
    show_life(*peer, from);
    if (datagram->header.epoch == 0) return std::nullopt;
  }
  if (arrival.drop) return arrival.drop;
  peer->address = from;
  peer->heard_at = state.now;
  post(arrival.answers, from);
  const bool is_understood =
      !arrival.message ||
      decode_message<Register, Ready, Heartbeat, CommandAck, PlayerEvents, GameOver, Stopped>(
          *arrival.message, MessageHandler{*this, state, datagram->header.instance, *peer});
  return is_understood ? std::nullopt : std::optional{Drop::malformed};
}

std::uint64_t Controller::Peer::clock_ms() const {
  return wall_ms() + static_cast<std::uint64_t>(ahead_ms);
}

// The time in a datagram keeps it from being replayed once its peer is forgotten. One that the
// lobby holds has not been, so its counter is enough.
void Controller::compare_clocks(Peer& peer, const Datagram& datagram) {
  constexpr auto tolerance_ms = static_cast<std::int64_t>(clock_tolerance_ms);
  auto ahead_ms = static_cast<std::int64_t>(datagram.header.time_ms - wall_ms());
  // Less may be only a delay on the way.
  if (ahead_ms > -tolerance_ms / 6 && ahead_ms < tolerance_ms / 6) ahead_ms = 0;
  if ((ahead_ms == 0 && peer.ahead_ms == 0) || !peer.link.is_latest(datagram)) return;
  const InstanceId instance = datagram.header.instance;
  peer.ahead_ms = state_->hub.lobby().holds(instance) ? ahead_ms : 0;
  if (ahead_ms >= -tolerance_ms && ahead_ms <= tolerance_ms) return;
  metrics_.clock_disagreements.Increment();
  if (steady_now() < warn_of_clocks_at_) return;
  warn_of_clocks_at_ = steady_now() + between_warnings_of_clocks;
  const std::uint64_t sent_ms = datagram.header.time_ms;
  log_.warn("clocks_disagree",
            {{"instance", instance}, {"its_ms", sent_ms}, {"our_ms", wall_ms()}});
}

Controller::Peer* Controller::peer_for(const Datagram& datagram, Time now) {
  const InstanceId instance = datagram.header.instance;
  if (const auto known = peers_.find(instance); known != peers_.end()) return &known->second;
  if (peers_.size() == most_peers) return nullptr;
  // Counting from the time, a peer that was forgotten goes on above its old counters.
  const std::uint64_t epoch = state_->epochs.present;
  const std::uint64_t counter =
      epoch + static_cast<std::uint64_t>((steady_now() - began_at_) / std::chrono::microseconds{1});
  for (const std::string& secret : secrets_for(instance)) {
    if (!datagram.is_signed_with(secret)) continue;
    Peer peer{.link = {Sender::server, instance, secret, epoch, counter}, .heard_at = now};
    return &peers_.emplace(instance, std::move(peer)).first->second;
  }
  return nullptr;
}

std::vector<std::string> Controller::secrets_for(InstanceId instance) const {
  if ((number_of(instance) & self_started) == 0)
    return {secret_of(instance, state_->key_of_spawned)};
  std::vector<std::string> secrets;
  for (const std::string_view key : settings_.keys.of_game_servers())
    secrets.push_back(secret_of(instance, key));
  return secrets;
}

void Controller::maintain() {
  const std::vector<InstanceId> exited = processes_.reap(steady_now());
  metrics_.spawned_processes.Set(static_cast<double>(processes_.size()));
  if (state_ == nullptr) return;
  State& state = *state_;
  // A child may have sent its result just before it exited.
  if (!exited.empty()) receive();
  for (const InstanceId instance : exited)
    state.hub.lobby().receive(state.now,
                              {.kind = InstanceReport::Kind::stopped, .instance = instance});

  if (state.now < sweep_at_) return;
  sweep_at_ = state.now + between_sweeps;
  const Duration memory = std::chrono::milliseconds{2 * clock_tolerance_ms} +
                          state.matchmaker().rules().instances.heartbeat_time;
  std::erase_if(peers_,
                [&](const auto& peer) { return state.now - peer.second.heard_at > memory; });
}

void Controller::review_keys() {
  std::erase_if(peers_, [this](const auto& peer) {
    return std::ranges::count(secrets_for(peer.first), peer.second.link.secret()) == 0;
  });
}

bool Controller::spawn(InstanceId instance, const InstanceSpec& spec) {
  assert(state_ != nullptr && (number_of(instance) & self_started) == 0);
  const std::string& advertised = settings_.spawn.advertised_controller;
  return processes_.start(
      instance,
      {"MUSTER_CONTROLLER=" +
           (advertised.empty() ? socket_.address().reachable().text() : advertised),
       "MUSTER_INSTANCE=" + std::to_string(number_of(instance)),
       "MUSTER_SECRET=" + to_hex(secret_of(instance, state_->key_of_spawned)),
       "MUSTER_EPOCH=" + std::to_string(state_->epochs.present), "MUSTER_BUILD=" + spec.build,
       "MUSTER_DATACENTER=" + spec.datacenter, "MUSTER_MODE=" + spec.mode});
}

// `transmit` stops the process once this is durable. Until then this may be a former owner, or the
// instance's result may fail to be stored.
void Controller::reclaim(InstanceId instance) {
  reclaimed_.push_back(instance);
}

// Just after a takeover, the instance may not have been heard from yet.
std::string Controller::sign(const TokenClaims& claims) {
  const auto peer = peers_.find(claims.instance);
  const std::uint64_t now_ms = peer == peers_.end() ? wall_ms() : peer->second.clock_ms();
  const std::uint64_t expires_ms = now_ms + milliseconds_of(claims.expires - state_->now);
  return Token{claims.player, claims.match, claims.instance, expires_ms,
               random_value<std::uint64_t>()}
      .sign(peer == peers_.end() ? secrets_for(claims.instance).front()
                                 : peer->second.link.secret());
}

void Controller::send(const InstanceCommand& command) {
  const auto peer = peers_.find(command.instance);
  if (peer != peers_.end()) say(peer->second, peer->second.address, message_for(command, *state_));
}

void Controller::say(Peer& peer, const Address& to, const std::string& message) {
  // The lobby gives up an instance that does not answer, so a message that cannot be sent ends
  // there.
  if (message.size() <= most_parts * part_bytes) post(peer.link.send(message, peer.clock_ms()), to);
}

// It promises nothing, so it need not wait for a commit that may be stuck.
void Controller::show_life(Peer& peer, const Address& to) {
  socket_.send_to(to, peer.link.send(encode_message(Heard{}), peer.clock_ms()).front());
  metrics_.datagrams.add(Metrics::Direction::out);
}

void Controller::post(Link::Datagrams datagrams, const Address& to) {
  for (std::string& datagram : datagrams) said_.emplace_back(to, std::move(datagram));
}

// While a commit is stuck, datagrams past the limit are lost, like any other.
void Controller::transmit(Commits commits) {
  if (!said_.empty() && held_.size() < most_held_datagrams)
    std::ranges::move(said_, std::back_inserter(held_.until(commits.needed)));
  said_.clear();
  held_.release(commits.durable, [this](Post& post) {
    for (const auto& [to, datagram] : post) socket_.send_to(to, datagram);
    metrics_.datagrams.add(Metrics::Direction::out, post.size());
    post.clear();
  });

  if (!reclaimed_.empty())
    std::ranges::copy(std::exchange(reclaimed_, {}),
                      std::back_inserter(held_reclaims_.until(commits.needed)));
  held_reclaims_.release(commits.durable, [this](std::vector<InstanceId>& instances) {
    for (const InstanceId instance : std::exchange(instances, {}))
      processes_.stop(instance, steady_now(), time_to_shut_down);
  });
}

}  // namespace muster::net
