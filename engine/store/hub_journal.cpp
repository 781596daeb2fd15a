#include "muster/store/hub_journal.hpp"

#include <set>
#include <tuple>
#include <utility>
#include <variant>

#include "lobby/machine.hpp"
#include "matching/engine.hpp"
#include "store/stored_lobby.hpp"

namespace muster::store {

/// These numbers are stored.
enum class Kind : std::uint8_t {
  ticket_added = 1,
  ticket_removed = 2,
  names = 3,
  availability = 4,
  offer = 5,
  offer_forgotten = 6,
  game = 7,
  instance = 8,
  cooldown = 9,
  refill_pause = 10,
  party = 11,
  progress = 12,
  offences = 13,
  consent = 14,
  failures = 15,
  pool_learnt = 16,
  mode_learnt = 17,
};

void fields(auto& archive, matching::Pace& pace) {
  auto& [since, updated_at, recent_players, latest_players] = pace;
  archive(since, updated_at, recent_players, latest_players);
}

void fields(auto& archive, matching::ModeLearnt& learnt) {
  auto& [mode, corrected_at, log_correction, tickets, tickets_since_holding] = learnt;
  archive(mode, corrected_at, log_correction, tickets, tickets_since_holding);
}

/// Writes each change of a matchmaker as it comes, since their order matters.
struct QueueWriter {
  void operator()(const matching::TicketAdded& added) {
    write.record(Kind::ticket_added, added.id, added.request);
  }
  void operator()(const matching::TicketRemoved& removed) {
    write.record(Kind::ticket_removed, removed.id);
  }
  void operator()(const matching::RulesReplaced& replaced) {
    write.record(Kind::names, replaced.modes, replaced.roles, replaced.datacenters);
  }
  void operator()(const matching::AvailabilitySet& set) {
    const auto number =
        std::visit([](auto id) { return static_cast<std::size_t>(id); }, set.subject);
    write.record(Kind::availability, std::holds_alternative<ModeId>(set.subject), number,
                 set.availability.status, set.availability.max_matches_per_tick);
  }
  void operator()(const matching::OfferChanged& changed) {
    const Offer& offer = changed.offer;
    write.record(Kind::offer, offer.match, offer.revision, offer.datacenter, changed.since,
                 changed.deadline, offer.teams);
  }
  void operator()(const matching::OfferForgotten& forgotten) {
    write.record(Kind::offer_forgotten, forgotten.match);
  }
  void operator()(const matching::PoolLearnt& learnt) {
    write.record(Kind::pool_learnt, learnt.pool.number, learnt.pool.text, learnt.pace,
                 learnt.new_ratings);
  }
  void operator()(const matching::ModeLearnt& learnt) { write.record(Kind::mode_learnt, learnt); }
  void operator()(const matching::Progress& /*written once for each batch*/) {}

  Writer write;
};

/// The keys of one ledger's records that have changed. Each is written once for a batch, as it is
/// by then.
template <Kind kind, class Key, class Record>
struct ChangedKeys {
  void note(const machine::Written<Key, Record>& written) { changed.insert(written.key); }
  static void note(const auto& /*another ledger's*/) {}

  void write_changed(Writer& write, const machine::Ledger<Key, Record>& ledger) {
    for (const Key& key : std::exchange(changed, {})) {
      const Record* const record = ledger.find(key);
      record == nullptr ? write.record(kind, key, false) : write.record(kind, key, true, *record);
    }
  }
  static void write_changed(Writer& /*write*/, const auto& /*another ledger*/) {}

  /// False if it is of another kind.
  static bool apply(Kind stored, Reader& read, auto& machine) {
    if (stored != kind) return false;
    const auto key = read.read<Key>();
    const auto record = read.read<std::optional<Record>>();
    machine.restore(machine::Written<Key, Record>{key, record ? &*record : nullptr});
    return true;
  }

  std::set<Key> changed;
};

class HubJournal::Parts {
  template <class Visit>
  void for_each_of_the_lobby(const Visit& visit) {
    std::apply([&](auto&... keys) { (visit(keys), ...); }, of_the_lobby_);
  }

 public:
  explicit Parts(Hub& whole)
      : hub{whole},
        engine{matching::Engine::of(hub.matchmaker())},
        lobby{lobby::Machine::of(hub.lobby())},
        registry{parties::Registry::of(hub.parties())} {}

  void apply(Kind kind, Reader read, const Rules& rules) {
    switch (kind) {
      case Kind::ticket_added: {
        const auto id = read.read<TicketId>();
        read(ticket_);
        return engine.restore(matching::TicketAdded{id, ticket_.request});
      }
      case Kind::ticket_removed:
        return engine.restore(matching::TicketRemoved{read.read<TicketId>()});
      case Kind::names:
        return apply_names(read, rules);
      case Kind::availability:
        return apply_availability(read);
      case Kind::offer:
        return apply_offer(read);
      case Kind::offer_forgotten:
        return engine.restore(matching::OfferForgotten{read.read<MatchId>()});
      case Kind::pool_learnt:
        return apply_learnt(read);
      case Kind::mode_learnt:
        return engine.restore(read.read<matching::ModeLearnt>());
      case Kind::progress:
        return apply_progress(read);
      default:
        bool is_known = decltype(parties_)::apply(kind, read, registry);
        for_each_of_the_lobby(
            [&](auto& keys) { is_known = keys.apply(kind, read, lobby) || is_known; });
        if (!is_known) throw Unreadable{"a record is of no known kind"};
    }
  }

  void listen(std::string& out) {
    engine.set_journal(
        [&out](const matching::Change& change) { std::visit(QueueWriter{Writer{out}}, change); });
    const auto note = [this](const auto& change) {
      std::visit([this](const auto& one) { this->note(one); }, change);
    };
    lobby.set_journal(note);
    registry.set_journal(note);
  }

  [[nodiscard]] bool has_changes() const {
    return has_changes_ || lobby.context.progress.has_penalties != had_penalties_;
  }

  void close_batch(Writer write) {
    lobby.for_each_ledger([&](const auto& ledger) {
      for_each_of_the_lobby([&](auto& keys) { keys.write_changed(write, ledger); });
    });
    parties_.write_changed(write, registry.ledger());
    const matching::Progress queue = engine.progress();
    write.record(Kind::progress, queue.now, queue.next_stamp, queue.next_match,
                 lobby.context.progress, registry.last_party());
    has_changes_ = false;
    had_penalties_ = lobby.context.progress.has_penalties;
  }

  void snapshot(std::string& out) {
    engine.snapshot(
        [&out](const matching::Change& change) { std::visit(QueueWriter{Writer{out}}, change); });
    const auto note = [this](const auto& change) {
      std::visit([this](const auto& one) { this->note(one); }, change);
    };
    lobby.snapshot(note);
    registry.snapshot(note);
    close_batch(Writer{out});
  }

  Hub& hub;
  matching::Engine& engine;
  lobby::Machine& lobby;
  parties::Registry& registry;

 private:
  template <class Key, class Record>
  void note(const machine::Written<Key, Record>& written) {
    has_changes_ = true;
    for_each_of_the_lobby([&](auto& keys) { keys.note(written); });
    parties_.note(written);
  }
  static void note(const auto& /*progress, which is written once for each batch*/) {}

  void apply_names(Reader& read, const Rules& rules) {
    std::vector<std::string_view> modes;
    std::vector<std::string_view> roles;
    std::vector<std::string_view> datacenters;
    read(modes, roles, datacenters);
    engine.restore(matching::RulesReplaced{&rules, modes, roles, datacenters});
  }

  void apply_availability(Reader& read) {
    const bool is_mode = read.read<bool>();
    const auto number = read.read<std::size_t>();
    matching::AvailabilitySet set{static_cast<DatacenterId>(number)};
    if (is_mode) set.subject = static_cast<ModeId>(number);
    read(set.availability.status, set.availability.max_matches_per_tick);
    engine.restore(set);
  }

  void apply_offer(Reader& read) {
    matching::OfferChanged changed;
    std::vector<ReadTeam> held;
    read(changed.offer.match, changed.offer.revision, changed.offer.datacenter, changed.since,
         changed.deadline, held);
    std::vector<OfferedTeam> teams;
    teams.reserve(held.size());
    for (const ReadTeam& team : held) teams.push_back({team.parties, team.open_seats});
    changed.offer.teams = teams;
    engine.restore(changed);
  }

  void apply_learnt(Reader& read) {
    matching::PoolLearnt learnt;
    std::vector<matching::Rating> ratings;
    read(learnt.pool.number, learnt.pool.text, learnt.pace, ratings);
    learnt.new_ratings = ratings;
    engine.restore(learnt);
  }

  void apply_progress(Reader& read) {
    matching::Progress queue;
    lobby::LobbyProgress games;
    read(queue.now, queue.next_stamp, queue.next_match, games);
    engine.restore(queue);
    lobby.restore(games);
    registry.restore(parties::PartyProgress{queue.now, read.read<std::uint64_t>()});
  }

  std::tuple<ChangedKeys<Kind::game, MatchId, lobby::Game>,
             ChangedKeys<Kind::instance, InstanceId, lobby::Instance>,
             ChangedKeys<Kind::cooldown, PlayerId, lobby::Pause>,
             ChangedKeys<Kind::refill_pause, InstanceSpec, lobby::Pause>,
             ChangedKeys<Kind::offences, PlayerId, lobby::OffenceHistory>,
             ChangedKeys<Kind::consent, PlayerId, lobby::ReadyConsent>,
             ChangedKeys<Kind::failures, InstanceSpec, lobby::StartFailures>>
      of_the_lobby_;
  static_assert(std::tuple_size_v<decltype(of_the_lobby_)> + 1 ==
                std::variant_size_v<lobby::Change>);
  ChangedKeys<Kind::party, PartyId, parties::PartyRecord> parties_;
  bool has_changes_ = false;
  bool had_penalties_ = true;
  ReadTicket ticket_;  // It keeps its memory.
};

HubJournal::HubJournal(Hub& hub) : parts_{std::make_unique<Parts>(hub)} {}

HubJournal::~HubJournal() {
  parts_->engine.set_journal({});
  parts_->lobby.set_journal({});
  parts_->registry.set_journal({});
}

void HubJournal::apply(const Reader::Record& record, const Rules& rules) try {
  parts_->apply(static_cast<Kind>(record.kind), Reader{record}, rules);
} catch (const std::logic_error& misfit) {
  throw Unreadable{misfit.what()};
}

void HubJournal::skip_unrecorded_instances() {
  parts_->lobby.context.progress.last_instance += 1'000'000;
}

// Only the matchmaker needed the rules so far. Here the other parts get them.
void HubJournal::go_live(Time now, const Rules& rules, std::string& out) {
  parts_->listen(out);
  // New rules would undo `set_penalties`, but these are not new.
  const bool has_penalties = parts_->lobby.context.progress.has_penalties;
  if (const auto error = parts_->hub.replace_rules(now, rules)) throw Unreadable{error->message};
  parts_->lobby.context.progress.has_penalties = has_penalties;
}

void HubJournal::raise_ids_to(std::uint64_t least) {
  matching::Progress queue = parts_->engine.progress();
  queue.next_stamp = std::max(queue.next_stamp, least);
  queue.next_match = std::max(queue.next_match, MatchId{least});
  parts_->engine.restore(queue);
  std::uint64_t& last_instance = parts_->lobby.context.progress.last_instance;
  last_instance = std::max(last_instance, least);
  parts_->registry.restore(
      parties::PartyProgress{queue.now, std::max(parts_->registry.last_party(), least)});
}

bool HubJournal::is_settled() const {
  return parts_->engine.is_settled();
}

bool HubJournal::has_changes() const {
  return parts_->has_changes();
}

void HubJournal::close_batch(std::string& out) {
  parts_->close_batch(Writer{out});
}

void HubJournal::snapshot(std::string& out) {
  parts_->snapshot(out);
}

}  // namespace muster::store
