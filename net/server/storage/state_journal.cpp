#include "server/storage/state_journal.hpp"

#include <algorithm>
#include <cassert>
#include <system_error>
#include <utility>

#include "base/platform/clocks.hpp"
#include "muster/rules_toml.hpp"
#include "server/storage/records.hpp"

namespace muster::store {

void fields(auto& archive, net::Subscriptions::Place& place) {
  auto& [is_shared, has_had_company, kinds, next] = place;
  archive(is_shared, has_had_company, kinds, next);
}

void fields(auto& archive, net::Erasures::Erasure& erasure) {
  auto& [id, asked_at, is_swept] = erasure;
  archive(id, asked_at, is_swept);
}

}  // namespace muster::store

namespace muster::net {
namespace {

void write_key(store::Writer& write, const wire::Key& key, const wire::Outcome& outcome) {
  write.record(Stored::key, key, outcome.code, outcome.id, outcome.retry_ms, outcome.message);
}

auto writer_of_places(store::Writer& write) {
  return [&write](const std::string& name, const std::optional<Subscriptions::Place>& place) {
    write.record(Stored::subscription, name, place);
  };
}

}  // namespace

StateJournal::StateJournal(const Rules& rules, std::string rules_text, const State::Host& host)
    : state{rules, host, steady_now(), wall_us()}, rules_{rules} {
  state.rules_text = state.file_text = std::move(rules_text);
}

void StateJournal::apply(std::string_view batch, std::uint16_t format) {
  assert(state.recorder == nullptr);
  has_past_ = true;
  store::Reader records{batch, format};
  while (const auto record = records.next_record()) apply(*record);
  state.events.drop_expired(state.now);
  state.events.shrink(2 * state.settings.limits.event_bytes, state.events.end(), state.now);
  state.history.shrink();
}

void StateJournal::apply(const store::Reader::Record& record) {
  store::Reader read{record};
  switch (static_cast<Stored>(record.kind)) {
    case Stored::takeover:
      return read(state.epochs.present, state.epochs.first, state.key_of_spawned);
    case Stored::clock:
      return read(state.now);
    case Stored::rules:
      return apply_rules(read);
    case Stored::key: {
      wire::Key key;
      wire::Outcome outcome;
      read(key, outcome.code, outcome.id, outcome.retry_ms, outcome.message);
      state.keys.remember(key, outcome);
      return;
    }
    case Stored::keys_turned:
      return state.keys.turn(read.read<Time>());
    case Stored::events_from:
      return state.events.skip_to(read.read<std::uint64_t>());
    case Stored::event: {
      EventLog::Entry event;
      read(event.kind, event.record);
      return state.events.append(event, state.now);
    }
    case Stored::subscription: {
      const auto name = read.read<std::string>();
      return state.subscriptions.restore(name, read.read<std::optional<Subscriptions::Place>>(),
                                         state.now);
    }
    case Stored::text_id: {
      const auto number = read.read<PlayerId>();
      PlayerIds::Entry entry;
      read(entry.id, entry.is_displaced, entry.left_matches);
      return state.player_ids.restore(number, std::move(entry));
    }
    case Stored::past_match:
      return state.history.restore(read.read<std::string_view>());
    case Stored::past_rules:
      return read(state.past_rules[read.read<std::uint64_t>()]);
    case Stored::restriction: {
      Restricted name;
      read(name.first, name.second);
      RestrictionNote& note = state.restriction_notes[name];
      return read(note.reason, note.since_us);
    }
    case Stored::erasure:
      return apply_erasure(read);
    case Stored::profile: {
      const auto player = read.read<PlayerId>();
      const auto profile = read.read<std::optional<Profile>>();
      return profile ? state.profiles.set(player, *profile) : state.profiles.erase(player);
    }
  }
  hub_journal_.apply(record, rules_);
}

void StateJournal::apply_rules(store::Reader& read) {
  const auto version = read.read<std::uint64_t>();
  if (std::exchange(has_rules_, true)) state.retire_rules_text(rules_.version);
  read(state.rules_text, state.file_text);
  rules_ = Rules::defaults();
  if (!state.rules_text.empty()) {
    auto parsed = parse_rules(state.rules_text);
    if (!parsed) throw store::Unreadable{"its rules cannot be read: " + parsed.error().message};
    rules_ = std::move(parsed).value();
  }
  rules_.version = version;
  if (state.settings.add_plugins) state.settings.add_plugins(rules_);
}

void StateJournal::apply_erasure(store::Reader& read) {
  Erasures& erasures = state.erasures;
  read(erasures.counts.retired, erasures.counts.wiped);
  const auto player = read.read<std::optional<PlayerId>>();
  if (!player) return;
  erasures.pending.erase(*player);
  if (auto erasure = read.read<std::optional<Erasures::Erasure>>())
    erasures.pending.emplace(*player, std::move(*erasure));
}

// No kind of id is used up faster than one in a microsecond.
void StateJournal::start_after_loss() {
  state.epochs.first = state.epochs.present = std::max(state.epochs.present + 1, wall_us());
  hub_journal_.raise_ids_to(state.epochs.first);
  state.events.skip_to(std::max(state.events.end(), state.epochs.first));
}

// Epochs follow the clock where they can, so that one rises even over a store that was replaced.
std::string StateJournal::take_over() {
  if (has_past_) {
    state.epochs.present = std::max(state.epochs.present + 1, wall_us());
    hub_journal_.skip_unrecorded_instances();
  }
  std::string batch;
  write_takeover(batch);
  hub_journal_.close_batch(batch);
  return batch;
}

void StateJournal::go_live() {
  events_written_ = state.events.end();
  state.recorder = this;
  state.profiles.is_stored = true;
  hub_journal_.go_live(state.now, rules_, open_);
}

// A listener's call can submit more, though nothing that brings on yet another.
void StateJournal::settle() {
  while (!hub_journal_.is_settled()) state.hub.admit(state.now);
}

bool StateJournal::has_news() const {
  return !open_.empty() || !history_.empty() || hub_journal_.has_changes() ||
         events_written_ < state.events.end() || !state.profiles.changed.empty() ||
         state.subscriptions.has_new_members();
}

std::string StateJournal::seal() {
  assert(hub_journal_.is_settled() && state.recorder == this);
  for (const PlayerId player : state.profiles.changed) repeat_id(player);
  {
    store::Writer write{open_};
    write.record(Stored::clock, state.now);
    write_events(write, std::exchange(events_written_, state.events.end()));
    state.subscriptions.report_moved(writer_of_places(write));
    for (const PlayerId player : std::exchange(state.profiles.changed, {}))
      write.record(Stored::profile, player, state.profiles.get(player));
  }
  hub_journal_.close_batch(open_);
  return std::exchange(open_, {});
}

ForkedResult StateJournal::begin_snapshot() {
  // For a small one, forking would take longer than writing it.
  constexpr std::size_t log_bytes_per_small_one = 64;
  constexpr std::size_t most_small_bytes = std::size_t{4} << 20U;
  if (guess_snapshot_bytes() >
      std::min(state.settings.storage.log_bytes / log_bytes_per_small_one, most_small_bytes)) {
    try {
      return run_forked([this] { return snapshot(); });
    } catch (const std::system_error& fault) {
      state.log.warn("snapshot_in_place", {{"reason", fault.what()}});
    }
  }
  return [bytes = snapshot()] { return std::optional<std::string_view>{bytes}; };
}

std::size_t StateJournal::guess_snapshot_bytes() {
  const LobbyCounts lobby = state.hub.lobby().counts();
  return 32 * (state.keys.size() + lobby.cooldowns) + 256 * state.profiles.size() +
         64 * state.player_ids.size() +
         96 * (state.matchmaker().counts().players + state.hub.parties().size()) +
         256 * lobby.players + state.events.bytes() +
         (state.settings.storage.folder.empty() ? state.history.bytes() : 0);
}

std::string StateJournal::snapshot() {
  std::string batch;
  batch.reserve(guess_snapshot_bytes());
  write_takeover(batch);
  store::Writer{batch}.record(Stored::rules, state.matchmaker().rules().version, state.rules_text,
                              state.file_text);
  hub_journal_.snapshot(batch);
  write_the_servers_own(store::Writer{batch});
  return batch;
}

void StateJournal::write_the_servers_own(store::Writer write) const {
  write.record(Stored::clock, state.now);
  const auto write_one = [&](const wire::Key& key, const wire::Outcome& outcome) {
    write_key(write, key, outcome);
  };
  // When it is applied, the turn makes the keys before it the older generation.
  state.keys.for_each(KeyMemory::Age::older, write_one);
  write.record(Stored::keys_turned, state.keys.turns_at());
  state.keys.for_each(KeyMemory::Age::newer, write_one);
  // The JSON API reads ended tickets from their events.
  write_events(write, state.settings.api.empty() ? state.subscriptions.oldest_owed() : 0);
  state.subscriptions.report_all(writer_of_places(write));
  state.player_ids.for_each([&](PlayerId number, const PlayerIds::Entry& entry) {
    write.record(Stored::text_id, number, entry.id, entry.is_displaced, entry.left_matches);
  });
  state.profiles.for_each([&](PlayerId player, const Profile& profile) {
    write.record(Stored::profile, player, true, profile);
  });
  state.history.for_each_unarchived(
      [&](std::string_view match) { write.record(Stored::past_match, match); });
  for (const auto& [version, text] : state.past_rules)
    write.record(Stored::past_rules, version, text);
  for (const auto& [name, note] : state.restriction_notes)
    write.record(Stored::restriction, name.first, name.second, note.reason, note.since_us);
  write_erasure(write, std::nullopt);
  for (const auto& [player, erasure] : state.erasures.pending) write_erasure(write, player);
}

void StateJournal::write_erasure(store::Writer& write, std::optional<PlayerId> player) const {
  const Erasures& erasures = state.erasures;
  const auto erasure = player ? erasures.pending.find(*player) : erasures.pending.end();
  write.record(Stored::erasure, erasures.counts.retired, erasures.counts.wiped, player,
               erasure == erasures.pending.end() ? std::nullopt : std::optional{erasure->second});
}

void StateJournal::write_takeover(std::string& batch) const {
  store::Writer{batch}.record(Stored::takeover, state.epochs.present, state.epochs.first,
                              state.key_of_spawned);
}

void StateJournal::write_events(store::Writer& write, std::uint64_t from) const {
  from = std::max(from, state.events.first());
  write.record(Stored::events_from, from);
  for (; from < state.events.end(); ++from) {
    const EventLog::Entry event = state.events[from];
    write.record(Stored::event, event.kind, event.record);
  }
}

void StateJournal::note_key(const wire::Key& key, const wire::Outcome& outcome) {
  store::Writer write{open_};
  write_key(write, key, outcome);
}

void StateJournal::note_id(PlayerId number, const PlayerIds::Entry& entry) {
  store::Writer{open_}.record(Stored::text_id, number, entry.id, entry.is_displaced,
                              entry.left_matches);
}

void StateJournal::note_past_match(std::string_view record) {
  store::Writer{state.settings.storage.folder.empty() ? open_ : history_}.record(Stored::past_match,
                                                                                 record);
}

void StateJournal::note_restriction(const Restricted& name, const RestrictionNote& note) {
  store::Writer{open_}.record(Stored::restriction, name.first, name.second, note.reason,
                              note.since_us);
}

void StateJournal::note_erasure(std::optional<PlayerId> player) {
  store::Writer write{open_};
  write_erasure(write, player);
}

// Only a folder has tables.
void StateJournal::repeat_id(PlayerId player) {
  const PlayerIds::Entry* const entry = state.player_ids.find(player);
  if (entry != nullptr && !state.settings.storage.folder.empty()) note_id(player, *entry);
}

void StateJournal::note_keys_turned() {
  store::Writer{open_}.record(Stored::keys_turned, state.keys.turns_at());
}

void StateJournal::note_rules(const Rules& rules) {
  store::Writer{open_}.record(Stored::rules, rules.version, state.rules_text, state.file_text);
}

}  // namespace muster::net
