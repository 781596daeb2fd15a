#include "base/channel.hpp"

#include <utility>

#include "base/platform/clocks.hpp"

namespace muster::net {

struct Channel::State : std::enable_shared_from_this<State> {
  /// The end of an operation: `step`, unless it failed, and then the owner.
  template <class Step>
  Stream::Done then(Step step) {
    return [self = shared_from_this(), step](std::error_code failure, std::size_t bytes) {
      if (self->is_closed || self->error) return;
      self->error = failure;
      if (!failure) step(*self, bytes);
      if (self->is_owned) self->on_change();
    };
  }

  void read() {
    if (!is_open || has_input_ended || error || std::exchange(is_reading, true)) return;
    stream->read_some(input.space(), then([](State& state, std::size_t bytes) {
                        state.is_reading = false;
                        state.has_input_ended = bytes == 0;
                        state.input.add(bytes);
                      }));
  }

  void write_rest() {
    written_at = steady_now();
    if (!is_open || sent == output.size()) return;
    stream->write_some(std::string_view{output}.substr(sent),
                       then([](State& state, std::size_t bytes) {
                         state.sent += bytes;
                         state.write_rest();
                       }));
  }

  std::unique_ptr<Stream> stream;
  std::function<void()> on_change;
  InputBuffer input;
  std::string output;
  std::size_t sent = 0;
  Time written_at{};
  std::error_code error;
  bool is_owned = false;  // A stream may open at once, before its owner is whole.
  bool is_open = false;
  bool is_reading = false;
  bool has_input_ended = false;
  bool is_closed = false;
};

Channel::Channel(std::unique_ptr<Stream> stream, std::function<void()> on_change)
    : state_{std::make_shared<State>()} {
  state_->stream = std::move(stream);
  state_->on_change = std::move(on_change);
  state_->stream->open(state_->then([](State& state, std::size_t /*bytes*/) {
    state.is_open = true;
    state.write_rest();
    state.read();
  }));
  state_->is_owned = true;
}

Channel::~Channel() {
  state_->is_closed = true;
  state_->stream->close();
}

InputBuffer& Channel::input() {
  return state_->input;
}

void Channel::read() {
  state_->read();
}

void Channel::write(std::string& bytes) {
  if (bytes.empty() || unsent_bytes() > 0) return;
  state_->output.swap(bytes);
  state_->sent = 0;
  bytes.clear();
  state_->write_rest();
}

void Channel::end_output() {
  state_->stream->end_output();
}

std::size_t Channel::unsent_bytes() const {
  return state_->output.size() - state_->sent;
}

Time Channel::written_at() const {
  return state_->written_at;
}

bool Channel::has_input_ended() const {
  return state_->has_input_ended;
}

std::error_code Channel::error() const {
  return state_->error;
}

}  // namespace muster::net
