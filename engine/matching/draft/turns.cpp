#include "matching/draft/turns.hpp"

#include <algorithm>
#include <functional>

namespace muster::matching {
namespace {

/// On a smaller table, every card has its turn.
constexpr std::size_t crowded_table = 128;

constexpr std::int64_t steps_of_a_turn = 32;

}  // namespace

void Turns::start(Table& table, Duration least_wait, std::int64_t patience) {
  table_ = &table;
  least_wait_ = least_wait;
  patience_ = patience;
  turns_.clear();
  gave_up_after_ = 0;
}

void Turns::add(Lane& lane) {
  line_up({}, table_->first(lane));
}

const Card* Turns::anchor() {
  while (!turns_.empty() && turns_.front().card->has_left) {
    const Turn turn = take_first();
    line_up(turn, turn.card);
  }
  return turns_.empty() ? nullptr : turns_.front().card;
}

void Turns::failed(std::int64_t steps) {
  Turn turn = take_first();
  turn.steps += steps_of_a_turn + steps;
  ++turn.failures;
  const Card* const next = table_->after(*turn.card);
  if (turn.steps < patience_ || turn.card->lane->queue->size() < Lane::long_length ||
      table_->tickets() < crowded_table) {
    line_up(turn, next);
  } else if (const auto failures = static_cast<std::size_t>(turn.failures); next != nullptr) {
    gave_up_after_ = gave_up_after_ == 0 ? failures : std::min(gave_up_after_, failures);
  }
}

void Turns::line_up(Turn turn, const Card* card) {
  while (card != nullptr && card->has_left) card = table_->after(*card);
  if (card == nullptr || card->wait < least_wait_) return;
  turn.card = card;
  turn.seniority = card->seniority;
  turns_.push_back(turn);
  std::ranges::push_heap(turns_, std::greater{}, &Turn::seniority);
}

Turns::Turn Turns::take_first() {
  std::ranges::pop_heap(turns_, std::greater{}, &Turn::seniority);
  const Turn turn = turns_.back();
  turns_.pop_back();
  return turn;
}

}  // namespace muster::matching
