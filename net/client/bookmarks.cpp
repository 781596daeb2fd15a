#include "client/bookmarks.hpp"

#include "muster/wire/state.hpp"

namespace muster::net {

void Bookmarks::note_answer(const wire::Frame& answer) {
  const bool is_reply = answer.type == wire::reply_type;
  if (answer.id == resubscribed_as_) {
    resubscribed_as_ = 0;
    has_gap_ = has_gap_ || !is_reply ||
               !wire::decode<wire::Subscribed>(answer.body).value_or(wire::Subscribed{}).is_resumed;
  }
  if (unanswered_.empty() || unanswered_.begin()->second.first != answer.id) return;
  std::string frame = std::move(unanswered_.extract(unanswered_.begin()).mapped().second);
  wire::detail::Reader reader{std::string_view{frame}.substr(sizeof(std::uint32_t))};
  wire::Frame request;
  if (!is_reply || !reader.get(request.type) || !reader.get(request.id)) return;
  if (request.type == wire::Subscribe::type)
    subscription_ = wire::decode<wire::Subscribe>(reader.rest());
  if (request.type == wire::Watch::type) watches_[request.id] = std::move(frame);
}

bool Bookmarks::note_ack(std::uint64_t sequence) {
  if (subscription_ && !subscription_->is_shared) {
    subscription_->epoch = events_epoch_;
    subscription_->after = sequence;
  }
  return !is_behind_;
}

std::string Bookmarks::frames_to_resume(std::uint32_t id) {
  is_behind_ = true;
  std::string frames;
  if (subscription_)
    wire::append_frame(frames, wire::Subscribe::type, resubscribed_as_ = id, *subscription_);
  for (const auto& [watch, frame] : watches_) frames += frame;
  for (const auto& [number, request] : unanswered_) frames += request.second;
  return frames;
}

}  // namespace muster::net
