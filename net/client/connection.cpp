#include "client/connection.hpp"

#include <algorithm>
#include <utility>

#include "base/platform/clocks.hpp"

namespace muster {
namespace {

/// A node that is paused still accepts connections, and keeps those that it has.
constexpr std::chrono::seconds patience_with_one_of_several{2};
constexpr std::chrono::seconds quiet_before_an_echo{1};
constexpr std::chrono::seconds patience_with_an_echo{4};

bool is_temporary(Code code) {
  using enum Code;
  return code == disconnected || code == unavailable || code == not_owner ||
         code == shutting_down || code == busy;
}

}  // namespace

Client::Connection::Connection(ClientOptions options)
    : options_{std::move(options)},
      addresses_{net::HostPort::parse_list(options_.address)},
      tls_{options_.tls || !options_.ca_file.empty() ? net::tls_for_client(options_.ca_file)
                                                     : nullptr} {}

bool Client::Connection::find_server() {
  const Time deadline =
      net::steady_now() + std::min<Duration>(options_.resume_time, limits::duration);
  for (;; net::sleep_for(std::chrono::milliseconds{50})) {
    for (const net::HostPort& address : addresses_) {
      greet(address.text());
      // A node names its own port for the shard, and that the owner.
      for (int referrals = 0; referrals < 2 && ending && !referral_.empty(); ++referrals)
        greet(referral_);
      if (!ending || !is_temporary(ending->code)) return !ending;
    }
    if (net::steady_now() >= deadline) return false;
  }
}

void Client::Connection::greet(std::string address) {
  address_ = std::move(address);
  referral_.clear();
  ending.reset();
  output_.clear();
  for (const std::string& frame : std::exchange(events, {})) {
    if (wire::decode<wire::Events>(frame).value_or(wire::Events{}).follows_gap)
      bookmarks.note_gap();
  }
  try {
    channel_.emplace(loop_.stream_to(net::HostPort::parse(address_), tls_),
                     [this] { channel_->write(output_); });
  } catch (const std::invalid_argument& unknown_host) {
    return fail(Code::disconnected, unknown_host.what());
  }
  const std::uint32_t id = next_id();
  replies[id];
  wire::append_frame(output_, wire::Hello::type, id,
                     wire::Hello{wire::version, options_.access_key, options_.shard});
  channel_->write(output_);
  const bool has_a_choice = addresses_.size() > 1 || resumes();
  const Duration patience = std::min<Duration>(
      options_.timeout, has_a_choice ? patience_with_one_of_several : limits::duration);
  pump([&] { return replies.at(id).has_value(); }, net::steady_now() + patience);

  const auto reply = std::move(replies.extract(id).mapped());
  if (!reply) return fail(Code::disconnected, address_ + " did not answer in time");
  if (!*reply) return fail(reply->error().code, reply->error().message);
  const auto said = wire::decode<wire::Welcome>(reply->value());
  if (!said) return fail(Code::malformed_frame, address_ + " sent a malformed welcome");
  if (said->first_epoch != 0 && said->first_epoch == welcome.first_epoch &&
      said->epoch < welcome.epoch)
    return fail(Code::not_owner, address_ + " is a former owner");
  welcome = *said;
}

std::uint32_t Client::Connection::next_id() {
  do {
    ++last_id_;
  } while (last_id_ == 0 || replies.contains(last_id_) || watches.contains(last_id_));
  return last_id_;
}

void Client::Connection::send_request(std::uint32_t id, std::string_view frame) {
  insist_on([this] { return output_.size() < wire::most_request_bytes; });
  if (resumes()) bookmarks.note_request(id, frame);
  send(frame);
}

void Client::Connection::send(std::string_view frame) {
  if (ending) return;
  output_ += frame;
  channel_->write(output_);
  // A write that has finished hands over the next bytes only from the loop.
  while (!output_.empty() && loop_.run_one({})) {
  }
}

bool Client::Connection::run_until(const std::function<bool()>& is_done, Duration wait) {
  Time deadline = net::steady_now() + std::min<Duration>(wait, limits::duration);
  while (!ending) {
    const bool is_in_time =
        pump(is_done,
             resumes() ? std::min(deadline, net::steady_now() + quiet_before_an_echo) : deadline);
    if (!ending && is_in_time) break;
    if (!ending && resumes()) check_for_silence();
    if (!ending && net::steady_now() >= deadline) return false;
    if (!ending || !resumes() || !is_temporary(ending->code)) continue;
    const Time lost_at = net::steady_now();
    if (find_server()) send(bookmarks.frames_to_resume(next_id()));
    deadline += net::steady_now() - lost_at;
  }
  return true;
}

// False at the deadline.
bool Client::Connection::pump(const std::function<bool()>& is_done, Time deadline) {
  if (is_done()) return true;
  for (take_frames(); !ending && !is_done(); take_frames()) {
    if (!loop_.run_one(deadline - net::steady_now())) return false;
  }
  return true;
}

void Client::Connection::check_for_silence() {
  const Time now = net::steady_now();
  if (asked_for_echo_at_) {
    if (now - *asked_for_echo_at_ > patience_with_an_echo)
      fail(Code::disconnected, address_ + " has fallen silent");
  } else if (now - heard_at_ >= quiet_before_an_echo) {
    asked_for_echo_at_ = now;
    std::string frame;
    wire::append_frame(frame, wire::Echo::type, next_id(), wire::Echo{});
    send(frame);
  }
}

void Client::Connection::insist_on(const std::function<bool()>& is_done) {
  if (!run_until(is_done, options_.timeout))
    fail(Code::disconnected, address_ + " did not answer in time");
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
    heard_at_ = net::steady_now();
    asked_for_echo_at_.reset();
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
  } else if (frame.type == wire::reply_type) {
    bookmarks.note_answer(frame);
    if (reply != replies.end()) reply->second = std::string{frame.body};
  } else if (frame.type == wire::error_type) {
    const std::optional<wire::Outcome> outcome = wire::decode<wire::Outcome>(frame.body);
    if (!outcome) return fail(Code::malformed_frame, "the server sent a malformed error");
    const ClientError error{outcome->code, outcome->message,
                            std::chrono::milliseconds{outcome->retry_ms}};
    referral_ = outcome->address;
    if (frame.id != 0) bookmarks.note_answer(frame);
    if (reply != replies.end()) reply->second = error;
    if (frame.id == 0 || error.code == Code::unavailable || error.code == Code::not_owner)
      ending = error;
  }
}

}  // namespace muster
