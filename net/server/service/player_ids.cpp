#include "server/service/player_ids.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <utf8.h>

#include "client/player_text.hpp"
#include "server/schema/id_translation.hpp"
#include "server/service/state.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_id_bytes = 128;
/// Each further hash is taken with a chance of less than one in a billion.
constexpr int most_hashes = 16;
constexpr std::size_t most_tables_in_a_sweep = 16;

}  // namespace

void check_player_id(std::string_view id) {
  if (id.empty() || id.size() > most_id_bytes || !utf8::is_valid(id.begin(), id.end()))
    throw schema::BadInput{invalid("a player's id must have 1 to 128 bytes of UTF-8")};
}

PlayerId PlayerIds::Translator::operator()(std::string_view id) const {
  check_player_id(id);
  return ids_.number_for(id, use_, plain_);
}

PlayerId PlayerIds::number_for(std::string_view id, Use use, absl::flat_hash_set<PlayerId>& plain) {
  const auto displaced = displaced_.empty() ? displaced_.end() : displaced_.find(std::string{id});
  const std::optional<PlayerId> as_number = plain_number_in(id);
  if (displaced == displaced_.end() && as_number && find(*as_number) == nullptr)
    return *plain.insert(*as_number).first;

  PlayerId number = as_number ? *as_number : hash_of_id(id);
  if (displaced != displaced_.end()) number = displaced->second;
  for (int hashes = 0; hashes < most_hashes; number = hash_of_id(id, ++hashes)) {
    Table& table = tables_[table_of(number)];
    if (const auto entry = table.find(number); entry != table.end()) {
      if (entry->second.id != id) continue;
      entry->second.is_unused = false;
      return number;
    }
    if ((!use.takes_hash || hashes > 0) && (plain.contains(number) || is_known(number))) continue;
    if (!use.keeps) return number;
    if (size_ >= state_.settings.limits.text_ids)
      throw schema::BadInput{
          failure(Code::busy, "the limit of text ids is reached", std::chrono::seconds{1})};
    keep(number, {std::string{id}, hashes > 0});
    return number;
  }
  throw schema::BadInput{invalid("every number for this id is another player's")};
}

bool PlayerIds::is_known(PlayerId number) const {
  return state_.profiles.contains(number) || state_.hub.parties().party_of(number) != nullptr ||
         state_.hub.locate(state_.now, number).place != Whereabouts::Place::idle;
}

std::size_t PlayerIds::table_of(PlayerId number) {
  return static_cast<std::uint64_t>(number) % std::tuple_size_v<decltype(tables_)>;
}

const PlayerIds::Entry* PlayerIds::find(PlayerId number) const {
  if (size_ == 0) return nullptr;
  const Table& table = tables_[table_of(number)];
  const auto entry = table.find(number);
  return entry == table.end() ? nullptr : &entry->second;
}

std::string PlayerIds::operator()(PlayerId number) const {
  std::string id;
  write(number, id);
  return id;
}

void PlayerIds::write(PlayerId number, std::string& id) const {
  if (const Entry* const entry = find(number)) {
    id = entry->id;
    return;
  }
  const fmt::format_int digits{static_cast<std::uint64_t>(number)};
  id.assign(digits.data(), digits.size());
}

void PlayerIds::forget_if_unused(PlayerId number) {
  const Entry* const entry = find(number);
  if (entry != nullptr && is_unused(number, *entry)) keep(number, {});
}

bool PlayerIds::is_unused(PlayerId number, const Entry& entry) const {
  return !is_known(number) && std::ranges::none_of(entry.left_matches, [this](MatchId match) {
    return is_running(match);
  });
}

void PlayerIds::keep(PlayerId number, const Entry& entry) {
  restore(number, entry);
  if (state_.recorder != nullptr) state_.recorder->note_id(number, entry);
}

void PlayerIds::note_released(PlayerId number, MatchId match) {
  const Entry* const entry = find(number);
  if (entry == nullptr || !is_running(match)) return;
  Entry changed{entry->id, entry->is_displaced, {match}};
  std::ranges::copy_if(entry->left_matches, std::back_inserter(changed.left_matches),
                       [&](MatchId old) { return old != match && is_running(old); });
  keep(number, changed);
}

bool PlayerIds::is_running(MatchId match) const {
  return state_.hub.lobby().find(match).has_value();
}

void PlayerIds::restore(PlayerId number, Entry entry) {
  Table& table = tables_[table_of(number)];
  if (const auto old = table.extract(number)) {
    if (old.mapped().is_displaced) displaced_.erase(old.mapped().id);
    --size_;
  }
  if (entry.id.empty()) return;
  if (entry.is_displaced) displaced_[entry.id] = number;
  table[number] = std::move(entry);
  ++size_;
}

// An id goes when two sweeps in a row find it unused. What named it before the first has expired by
// the second.
void PlayerIds::sweep() {
  const Duration round =
      2 * (state_.settings.limits.event_time + state_.matchmaker().rules().parties.invitation_time);
  const Duration step = round / static_cast<Duration::rep>(tables_.size());
  swept_at_ =
      std::clamp(swept_at_, state_.now - step * static_cast<Duration::rep>(most_tables_in_a_sweep),
                 state_.now);
  for (; swept_at_ + step <= state_.now; swept_at_ += step) {
    std::vector<PlayerId> forgotten;
    for (auto& [number, entry] : tables_[next_to_sweep_++ % tables_.size()]) {
      const bool was_unused = std::exchange(entry.is_unused, is_unused(number, entry));
      if (was_unused && entry.is_unused) forgotten.push_back(number);
    }
    for (const PlayerId number : forgotten) keep(number, {});
  }
}

}  // namespace muster::net
