#include "client/connection.hpp"

#include <utility>

#include "system/clocks.hpp"

namespace muster {

Client::Connection::Connection(const ClientOptions& options)
    : address_{options.address}, timeout_{options.timeout} {
  const bool has_tls = options.tls || !options.ca_file.empty();
  channel_.emplace(loop_.stream_to(net::HostPort::parse(address_),
                                   has_tls ? net::tls_for_client(options.ca_file) : nullptr),
                   [this] { channel_->write(output_); });
}

void Client::Connection::send(std::string_view frame) {
  insist_on([this] { return output_.size() < wire::most_request_bytes; });
  if (ending) return;
  output_ += frame;
  channel_->write(output_);
  // A write that has finished hands over the next bytes only from the loop.
  while (!output_.empty() && loop_.run_one({})) {
  }
}

bool Client::Connection::run_until(const std::function<bool()>& is_done, Duration wait) {
  if (ending || is_done()) return true;
  const Time deadline = net::steady_now() + std::min<Duration>(wait, limits::duration);
  for (take_frames(); !ending && !is_done(); take_frames()) {
    if (!loop_.run_one(deadline - net::steady_now())) return false;
  }
  return true;
}

void Client::Connection::insist_on(const std::function<bool()>& is_done) {
  if (!run_until(is_done, timeout_)) fail(Code::disconnected, address_ + " did not answer in time");
}

void Client::Connection::fail(Code code, std::string message) {
  if (!ending) ending = {.code = code, .message = std::move(message)};
  channel_.reset();
}

void Client::Connection::take_frames() {
  while (!ending) {
    const auto frame = channel_->input().take_frame(wire::most_reply_bytes);
    if (!frame)
      return fail(Code::malformed_frame,
                  address_ + " is not a Muster server, or needs TLS: " + frame.error());
    if (!frame.value()) break;
    ++frames_received;
    sort(*frame.value());
  }
  if (ending) return channel_.reset();
  if (channel_->error())
    return fail(Code::disconnected, address_ + ": " + channel_->error().message());
  if (channel_->has_input_ended())
    return fail(Code::disconnected, address_ + " closed the connection");
  channel_->read();
}

void Client::Connection::sort(const wire::Frame& frame) {
  const auto reply = replies.find(frame.id);
  if (frame.type == wire::events_type) {
    events.emplace_back(frame.body);
  } else if (frame.type == wire::delta_type) {
    const auto watch = watches.find(frame.id);
    if (watch != watches.end() && !watch->second(frame.body))
      fail(Code::malformed_frame, "the server sent a malformed delta");
  } else if (frame.type == wire::reply_type && reply != replies.end()) {
    reply->second = std::string{frame.body};
  } else if (frame.type == wire::error_type) {
    const std::optional<wire::Outcome> outcome = wire::decode<wire::Outcome>(frame.body);
    if (!outcome) return fail(Code::malformed_frame, "the server sent a malformed error");
    const ClientError error{outcome->code, outcome->message,
                            std::chrono::milliseconds{outcome->retry_ms}};
    if (reply != replies.end()) reply->second = error;
    if (frame.id == 0) ending = error;
  }
}

}  // namespace muster
