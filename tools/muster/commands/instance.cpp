#include "commands/instance.hpp"

#include <csignal>
#include <list>

#include <fmt/format.h>

#include "base/channel.hpp"
#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "base/platform/random.hpp"
#include "files/input_error.hpp"
#include "muster/game_server.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_visitors = 2048;
constexpr std::size_t longest_token_line = 256;
constexpr std::chrono::seconds time_to_show_a_token{5};
/// An empty server gives up when Muster has been silent, or nobody has come to its match, for so
/// long.
constexpr std::chrono::seconds longest_silence{30};
constexpr std::chrono::minutes longest_emptiness{5};

class ExampleGame {
 public:
  explicit ExampleGame(const InstanceArguments& arguments)
      : game_time_{arguments.game_time}, log_{arguments.log_level} {
    GameServerOptions options = GameServerOptions::from_environment();
    options.controller = arguments.controller.value_or(options.controller);
    options.spec = {arguments.build.value_or(options.spec.build),
                    arguments.datacenter.value_or(options.spec.datacenter),
                    arguments.mode.value_or(options.spec.mode)};
    const net::Address door =
        net::resolve({arguments.listen, arguments.port.value_or(options.endpoint.port)}).front();
    const net::Address bound = loop_.listen(
        door, no_tls_, [this](std::unique_ptr<net::Stream> stream) { greet(std::move(stream)); });
    options.endpoint = {arguments.address.value_or(options.endpoint.address), bound.numeric().port};
    is_spawned_ = options.instance.has_value();
    muster_.emplace(options);
    loop_.on_signals({SIGINT, SIGTERM}, [this](int /*signal*/) { loop_.stop(); });
    log_.info("listening", {{"instance", muster_->id()}, {"port", options.endpoint.port}});
  }

  void run() {
    muster_->ready();
    loop_.every(std::chrono::milliseconds{50}, [this] { step(); });
    listen_to_muster();
    loop_.run();
  }

 private:
  struct Visitor {
    std::optional<net::Channel> channel;
    std::optional<PlayerId> player;
    bool is_answered = false;
    Time closes_at = net::steady_now() + time_to_show_a_token;
  };

  void listen_to_muster() {
    step();
    loop_.when_readable(muster_->descriptor(), [this] { listen_to_muster(); });
  }

  void greet(std::unique_ptr<net::Stream> stream) {
    if (visitors_.size() < most_visitors)
      visitors_.emplace_back().channel.emplace(std::move(stream), [this] { step(); });
  }

  void step() {
    const Time now = net::steady_now();
    visitors_.remove_if([&](Visitor& visitor) { return !attend(visitor, now); });
    if (now >= ends_at_) {
      ends_at_ = Time::max();
      muster_->end_game(
          {GameResult::Kind::win, net::random_value<std::uint32_t>() % muster_->match()->teams});
    }
    muster_->poll();

    if (!visitors_.empty() || !muster_->match()) emptied_at_ = now;
    const bool is_orphan = visitors_.empty() && is_spawned_ && muster_->silence() > longest_silence;
    if (muster_->is_finished() || is_orphan || now - emptied_at_ > longest_emptiness) loop_.stop();
  }

  /// False once they have gone.
  bool attend(Visitor& visitor, Time now) {
    net::InputBuffer& input = visitor.channel->input();
    const std::string_view bytes = input.bytes();
    const std::size_t end = bytes.find_first_of("\r\n");
    if (!visitor.is_answered &&
        (end != std::string_view::npos || bytes.size() > longest_token_line))
      answer(visitor, bytes.substr(0, end), now);
    if (visitor.is_answered) input.drop(bytes.size());
    visitor.channel->read();
    if (!visitor.channel->error() && !visitor.channel->has_input_ended() && now < visitor.closes_at)
      return true;
    if (visitor.player) muster_->player_left(*visitor.player);
    return false;
  }

  void answer(Visitor& visitor, std::string_view token, Time now) {
    visitor.is_answered = true;
    const Result<wire::RosterSeat> seat = muster_->admit(token);
    std::string line;
    if (seat) {
      seat_player(visitor, seat.value(), now);
      const std::string& id = seat.value().text_id;
      line =
          fmt::format("welcome {} team {}\n",
                      id.empty() ? std::to_string(net::number_of(*visitor.player)) : printable(id),
                      seat.value().team);
    } else {
      log_.warn("token_refused", {{"instance", muster_->id()}, {"code", seat.error().code}});
      line =
          fmt::format("refused {} {}\n", net::number_of(seat.error().code), seat.error().message);
      visitor.closes_at = now + std::chrono::milliseconds{200};
    }
    visitor.channel->write(line);
  }

  void seat_player(Visitor& visitor, const wire::RosterSeat& seat, Time now) {
    for (Visitor& earlier : visitors_) {
      if (earlier.player != seat.player) continue;
      earlier.player.reset();
      earlier.closes_at = now;
    }
    visitor.player = seat.player;
    visitor.closes_at = Time::max();
    if (game_time_) ends_at_ = now + *std::exchange(game_time_, std::nullopt);
    log_.info("player_joined", {{"instance", muster_->id()},
                                {"match", muster_->match()->match},
                                seat.text_id.empty() ? net::Log::Field{"player", *seat.player}
                                                     : net::Log::Field{"player", seat.text_id},
                                {"trace", seat.trace}});
  }

  std::optional<Duration> game_time_;  // Until the game has begun.
  net::Log log_;
  const std::shared_ptr<net::Tls> no_tls_;
  std::optional<GameServer> muster_;
  net::Loop loop_;
  std::list<Visitor> visitors_;
  bool is_spawned_ = false;
  Time ends_at_ = Time::max();
  Time emptied_at_ = net::steady_now();
};

}  // namespace

void run_instance(const InstanceArguments& arguments) {
  ExampleGame{arguments}.run();
}

}  // namespace muster::cli
