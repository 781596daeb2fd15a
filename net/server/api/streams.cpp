#include "server/api/streams.hpp"

#include <algorithm>
#include <bitset>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "base/numbers.hpp"
#include "server/api/responses.hpp"
#include "server/api/routes.hpp"
#include "server/schema/field_reader.hpp"
#include "server/schema/json_writer.hpp"
#include "server/service/requests.hpp"

namespace muster::net::api {
namespace {

constexpr std::size_t recent_messages = 4096;
constexpr std::size_t most_bytes_of_a_recent_one = 4096;
constexpr std::size_t most_stream_backlog = std::size_t{256} << 10U;
constexpr std::size_t most_events_at_once = 1024;
/// Proxies close a connection that is silent for long.
constexpr std::chrono::seconds between_signs_of_life{15};

/// A message that is no event. `object` is JSON.
std::string notice(std::string_view type, std::string_view object = "{}") {
  return fmt::format("data: {{\"type\":\"{}\"{}{}\n\n", type, object.size() > 2 ? "," : "",
                     object.substr(1));
}

std::vector<std::uint16_t> kinds_in(const std::string& types) {
  const std::vector<std::string_view> known =
      schema::split_names(schema::names_of<wire::Event::Body>);
  std::vector<std::uint16_t> kinds;
  for (const absl::string_view type : absl::StrSplit(types, ',', absl::SkipEmpty())) {
    const auto kind = std::ranges::find(known, std::string{type});
    if (kind == known.end())
      throw schema::BadInput{invalid(fmt::format("must list some of {}", fmt::join(known, ", "))),
                             "types"};
    kinds.push_back(static_cast<std::uint16_t>(kind - known.begin() + 1));
  }
  return kinds;
}

wire::Subscribe subscribe_for(const StreamEvents& request) {
  wire::Subscribe subscribe{.name = request.subscription,
                            .is_shared = request.is_shared,
                            .kinds = kinds_in(request.types),
                            .window = request.window};
  if (request.last_event_id.empty()) return subscribe;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(request.last_event_id, absl::MaxSplits('-', 1));
  const auto epoch = parse_number<std::uint64_t>(parts.first);
  const auto after = parse_number<std::uint64_t>(parts.second);
  if (!epoch || !after || *epoch == 0)
    throw schema::BadInput{invalid("must be the id of a message"), "last_event_id"};
  subscribe.epoch = *epoch;
  subscribe.after = *after;
  return subscribe;
}

}  // namespace

class Streams::Stream : public OpenRequest {
 public:
  Stream(Streams& its_streams, HttpExchange& its_exchange)
      : OpenRequest{its_exchange}, streams{its_streams} {}

  void begin(std::string first_messages = {}) {
    exchange.begin_stream(
        {200, std::move(first_messages), "text/event-stream", {{"X-Accel-Buffering", "no"}}});
  }
  void end(const wire::Outcome& cause) override {
    exchange.write(notice("error", error_json(cause)));
    exchange.end_stream();
  }

 protected:
  void show_life(Time now) {
    if (exchange.backlog() > 0 || written_at_ == Time{}) written_at_ = now;
    if (now - written_at_ > between_signs_of_life) {
      exchange.write(":\n\n");
      written_at_ = now;
    }
  }

  Streams& streams;
  State& state = streams.state_;

 private:
  Time written_at_{};
};

/// It has no subscription, so only its reader knows its place.
class Streams::LogStream final : public Stream {
 public:
  LogStream(Streams& its_streams, HttpExchange& its_exchange, const wire::Subscribe& request)
      : Stream{its_streams, its_exchange} {
    const bool knows_epoch = state.epochs.has(request.epoch);
    if (knows_epoch && request.after >= state.events.end())
      throw schema::BadInput{invalid("there has been no such event"), "last_event_id"};
    if (request.epoch != 0) next_ = knows_epoch ? request.after + 1 : 0;
    const bool is_resumed = knows_epoch && next_ >= state.events.first();
    next_ = std::max(next_, state.events.first());
    if (request.kinds.empty()) kinds_.set();
    for (const std::uint16_t kind : request.kinds) kinds_.set(kind);
    // With an id, a reader who loses it before the first event can resume too.
    begin(fmt::format("id: {}-{}\n", state.epochs.present, next_ - 1) +
          notice("subscribed", schema::to_json(wire::Subscribed{is_resumed}, state.player_ids)));
  }

  Progress advance(Time now) override {
    const EventLog& log = state.events;
    for (std::size_t count = 0; next_ < log.end(); ++count) {
      is_behind_ = exchange.backlog() >= most_stream_backlog;
      if (is_behind_) break;
      if (count == most_events_at_once) return Progress::has_more;
      if (next_ < log.first()) {
        exchange.write(notice("gap"));
        next_ = log.first();
      } else if (const EventLog::Entry event = log[next_++]; kinds_[event.kind]) {
        exchange.write(streams.message_for(event.record.substr(sizeof(std::uint32_t))));
      }
    }
    show_life(now);
    return Progress::up_to_date;
  }

  bool resume() override { return std::exchange(is_behind_, false); }

 private:
  std::uint64_t next_ = state.events.end();
  std::bitset<64> kinds_;
  bool is_behind_ = false;
};

/// A session of the service, whose frames it translates.
class Streams::SessionStream final : public Stream {
 public:
  using Stream::Stream;
  ~SessionStream() override { forget(state, session_); }

  void subscribe(const wire::Subscribe& request) {
    const Answer<wire::Subscribed> joined = state.subscriptions.join(session_, request);
    if (!joined) throw schema::BadInput{joined.error()};
    begin(notice("subscribed", schema::to_json(joined.value(), state.player_ids)));
  }

  void watch(const wire::Watch& request) {
    const Answer<wire::Nothing> added = state.watches.add(session_, 1, request);
    if (!added) throw schema::BadInput{added.error()};
    watched_ = request.list;
    begin();
  }

  Progress advance(Time now) override {
    const bool was_behind = session_.is_behind();
    for (schema::FieldReader frames{session_.output}; !frames.rest().empty();) {
      schema::FieldReader frame{frames.take_sized()};
      const bool has_events = frame.take_number(sizeof(wire::Frame::type)) == wire::events_type;
      frame.take(sizeof(wire::Frame::id));
      has_events ? write_events(frame) : write_delta(frame.rest());
    }
    session_.output.clear();
    session_.bytes_in_flight = exchange.backlog();
    show_life(now);
    if (state.subscriptions.silent_since(session_) >= state.now - state.settings.limits.stall_time)
      return was_behind && !session_.is_behind() ? Progress::has_more : Progress::up_to_date;
    state.metrics.connections_cut.add(Metrics::Cut::too_slow);
    end(failure(Code::too_slow, "the stream has stopped acknowledging events"));
    return Progress::finished;
  }

  bool resume() override {
    const bool was_behind = session_.is_behind();
    session_.bytes_in_flight = 0;
    return was_behind;
  }

 private:
  void write_events(schema::FieldReader frame) {
    frame.take(sizeof(wire::Events::epoch));
    if (frame.take_number(1) != 0) exchange.write(notice("gap"));
    frame.begin_field();
    for (std::uint32_t count = frame.take_count(); count > 0; --count)
      exchange.write(streams.message_for(frame.take_sized()));
  }

  void write_delta(std::string_view fields) {
    std::string json;
    schema::append_json(delta_of(watched_), fields, state.player_ids, json);
    exchange.write(notice(schema::type_of<wire::Watch::Of>().choices[number_of(watched_)], json));
  }

  Session session_;
  wire::Watch::Of watched_{};
};

std::unique_ptr<OpenRequest> Streams::open(HttpExchange& exchange, const StreamEvents& request) {
  const wire::Subscribe subscribe = subscribe_for(request);
  if (!subscribe.name.empty()) {
    auto stream = std::make_unique<SessionStream>(*this, exchange);
    stream->subscribe(subscribe);
    return stream;
  }
  if (request.is_shared || request.window != 0)
    throw schema::BadInput{invalid("is_shared and window need a subscription")};
  return std::make_unique<LogStream>(*this, exchange, subscribe);
}

std::unique_ptr<OpenRequest> Streams::open(HttpExchange& exchange, const wire::Watch& request) {
  auto stream = std::make_unique<SessionStream>(*this, exchange);
  stream->watch(request);
  return stream;
}

const std::string& Streams::message_for(std::string_view event) {
  const std::uint64_t sequence = schema::FieldReader{event}.take_number(sizeof sequence);
  recent_.resize(recent_messages + 1);
  Message& recent = recent_[event.size() <= most_bytes_of_a_recent_one ? sequence % recent_messages
                                                                       : recent_messages];
  if (std::exchange(recent.sequence, sequence) == sequence) return recent.text;
  recent.text = fmt::format("id: {}-{}\ndata: ", state_.epochs.present, sequence);
  schema::append_json(schema::type_of<wire::Event>(), event, state_.player_ids, recent.text);
  return recent.text += "\n\n";
}

}  // namespace muster::net::api
