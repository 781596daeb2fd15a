#include "server/http/http_connections.hpp"

#include <algorithm>
#include <cassert>

#include <absl/strings/match.h>

#include "base/channel.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_unsent_bytes = std::size_t{1} << 20U;
/// Of further requests, while one is being answered.
constexpr std::size_t most_bytes_ahead = std::size_t{64} << 10U;
constexpr std::chrono::seconds longest_idleness{120};
/// Closing at once could discard the last response at the other end.
constexpr std::chrono::seconds time_to_read_the_last{1};
constexpr std::chrono::milliseconds longest_turn{5};

}  // namespace

class HttpConnections::Connection final : public HttpExchange {
 public:
  enum class Stage : std::uint8_t { idle, head, body, answering, streaming, closing };

  Connection(HttpConnections& owner, std::unique_ptr<Stream> stream)
      : owner_{owner},
        parser_{owner.limits_.body_bytes},
        channel_{std::move(stream), [this] { note_change(); }} {}

  void respond(const HttpResponse& response) override {
    assert(stage_ != Stage::streaming && stage_ != Stage::closing);
    const bool keeps_alive = stage_ == Stage::answering && parser_.request().keeps_alive;
    begin_response(response, response.body.size(), keeps_alive);
    enter(keeps_alive ? Stage::idle : Stage::closing);
  }
  void begin_stream(const HttpResponse& response) override {
    assert(stage_ == Stage::answering);
    begin_response(response, std::nullopt, false);
    enter(Stage::streaming);
  }
  void write(std::string_view bytes) override {
    output_ += bytes;
    owner_.queue_to_transmit(*this);
  }
  void end_stream() override {
    enter(Stage::closing);
    owner_.queue_to_transmit(*this);
  }
  [[nodiscard]] std::size_t backlog() const override {
    return output_.size() + held_.size() + channel_.unsent_bytes();
  }

  /// False if requests are left for the next turn.
  bool serve(Time until) {
    InputBuffer& input = channel_.input();
    while (is_reading() && backlog() < most_unsent_bytes && read_on()) {
      if (steady_now() > until) return false;
    }
    if (stage_ >= Stage::streaming) input.drop(input.bytes().size());
    if (input.bytes().size() < most_bytes_ahead) channel_.read();
    return true;
  }

  /// True if it is over.
  bool transmit(Commits commits) {
    if (!output_.empty()) {
      std::string& held = held_.until(commits.needed);
      held = held.empty() ? std::move(output_) : std::move(held) + output_;
      output_.clear();
    }
    held_.release(commits.durable, [this](std::string& held) { channel_.write(held); });
    if (channel_.error()) return true;
    if (backlog() > 0) return false;
    if (stage_ == Stage::streaming) owner_.handler_.note_drained(*this);
    if (stage_ == Stage::closing && !std::exchange(has_ended_output_, true)) {
      channel_.end_output();
      since_ = steady_now();
    }
    return channel_.has_input_ended() && !is_to_serve && stage_ != Stage::answering;
  }

  /// True if it is over.
  bool enforce_limits(Time now) {
    const Limits& limits = owner_.limits_;
    if (channel_.unsent_bytes() > 0) return now - channel_.written_at() > limits.stall_time;
    const Duration time = now - since_;
    if (!is_to_serve && ((stage_ == Stage::head && time > limits.head_time) ||
                         (stage_ == Stage::body && time > limits.stall_time)))
      respond(owner_.handler_.response_for({408, "the request did not come in time"}));
    return has_ended_output_ ? time > time_to_read_the_last
                             : stage_ == Stage::idle && time > longest_idleness;
  }

  [[nodiscard]] bool is_holding() const { return held_.size() > 0; }
  /// The end of time, unless closing it would lose no answer.
  [[nodiscard]] Time dispensable_since() const {
    const bool may_have_gone = channel_.has_input_ended();
    return (is_reading() || has_ended_output_ || may_have_gone) && backlog() == 0 ? since_
                                                                                  : Time::max();
  }

  std::list<Connection>::iterator place;
  bool is_to_serve = false;
  bool is_to_transmit = false;

 private:
  [[nodiscard]] bool is_reading() const { return stage_ <= Stage::body; }

  void note_change() { owner_.queue_to_serve(*this); }

  void enter(Stage stage) {
    stage_ = stage;
    since_ = steady_now();
  }

  /// False if it needs more input.
  bool read_on() {
    InputBuffer& input = channel_.input();
    std::string_view bytes = input.bytes();
    if (stage_ == Stage::idle && !bytes.empty()) enter(Stage::head);
    const HttpParser::Progress progress = parser_.parse(bytes);
    input.drop(input.bytes().size() - bytes.size());
    switch (progress) {
      case HttpParser::Progress::needs_more:
        return false;
      case HttpParser::Progress::has_head:
        consider_head();
        break;
      case HttpParser::Progress::complete:
        enter(Stage::answering);
        owner_.handler_.serve(*this, parser_.request());
        break;
      case HttpParser::Progress::failed:
        respond(owner_.handler_.response_for(parser_.fault()));
    }
    return true;
  }

  void consider_head() {
    enter(Stage::body);
    if (const auto objection = owner_.handler_.objection_to(parser_.request()))
      return respond(*objection);
    if (parser_.awaits_body() &&
        absl::EqualsIgnoreCase(parser_.request().header("expect").value_or(""), "100-continue"))
      write("HTTP/1.1 100 Continue\r\n\r\n");
  }

  void begin_response(const HttpResponse& response, std::optional<std::size_t> length,
                      bool keeps_alive) {
    append_head(response, length, keeps_alive, output_);
    write(stage_ >= Stage::body && parser_.request().method == "HEAD" ? std::string_view{}
                                                                      : response.body);
    if (owner_.responses_ != nullptr)
      owner_.responses_->add(static_cast<std::size_t>(response.status / 100 - 2));
  }

  HttpConnections& owner_;
  HttpParser parser_;
  Stage stage_ = Stage::head;
  Time since_ = steady_now();
  bool has_ended_output_ = false;
  std::string output_;
  UncommittedOutput<std::string> held_;
  Channel channel_;
};

HttpConnections::HttpConnections(HttpHandler& handler, const Limits& limits,
                                 std::function<void()> wake,
                                 const Metrics::By<std::size_t>* responses)
    : handler_{handler}, limits_{limits}, wake_{std::move(wake)}, responses_{responses} {}

HttpConnections::~HttpConnections() = default;

void HttpConnections::add(std::unique_ptr<Stream> stream) {
  // A few more are let in, to be told that there is no room.
  constexpr std::size_t most_told_of_the_limit = 64;
  if (size() >= limits_.connections) {
    Connection& idlest =
        *std::ranges::min_element(connections_, {}, &Connection::dispensable_since);
    if (idlest.dispensable_since() != Time::max()) close(idlest);
  }
  if (size() >= limits_.connections + most_told_of_the_limit) return;
  Connection& connection = connections_.emplace_back(*this, std::move(stream));
  connection.place = std::prev(connections_.end());
  if (size() <= limits_.connections) return;
  connection.respond(handler_.response_for({503, "the limit of connections is reached"}));
  wake_();
}

void HttpConnections::queue_to_serve(Connection& connection) {
  if (!std::exchange(connection.is_to_serve, true)) to_serve_.push_back(&connection);
  wake_();
}

void HttpConnections::queue_to_transmit(Connection& connection) {
  if (!std::exchange(connection.is_to_transmit, true)) to_transmit_.push_back(&connection);
}

void HttpConnections::serve_all() {
  if (to_serve_.empty()) return;
  const Time until = steady_now() + longest_turn;
  for (bool has_time = true; has_time && !to_serve_.empty();) {
    Connection& connection = *to_serve_.front();
    to_serve_.pop_front();
    connection.is_to_serve = false;
    has_time = connection.serve(until);
    queue_to_transmit(connection);
    if (!has_time) queue_to_serve(connection);
  }
}

void HttpConnections::transmit_all(Commits commits) {
  if (std::exchange(durable_, commits.durable) != commits.durable) {
    for (Connection* connection : std::exchange(holding_, {})) queue_to_transmit(*connection);
  }
  for (Connection* connection : std::exchange(to_transmit_, {})) {
    connection->is_to_transmit = false;
    if (connection->transmit(commits)) {
      close(*connection);
    } else if (connection->is_holding()) {
      holding_.insert(connection);
    }
  }
}

void HttpConnections::cut_the_slow() {
  const Time now = steady_now();
  for (auto next = connections_.begin(); next != connections_.end();) {
    if (Connection& connection = *next++; connection.enforce_limits(now)) close(connection);
  }
}

void HttpConnections::close(Connection& connection) {
  handler_.forget(connection);
  if (connection.is_to_serve) std::erase(to_serve_, &connection);
  if (connection.is_to_transmit) std::erase(to_transmit_, &connection);
  holding_.erase(&connection);
  connections_.erase(connection.place);
}

bool HttpConnections::has_sent_all() const {
  return std::ranges::all_of(connections_,
                             [](const Connection& each) { return each.backlog() == 0; });
}

std::size_t HttpConnections::size() const {
  return connections_.size();
}

}  // namespace muster::net
