#include "lobby/machine.hpp"

namespace muster::lobby {
namespace {

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <class... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

template <class Key, class Record>
void restore_in(machine::Ledger<Key, Record>& ledger,
                const machine::Written<Key, Record>& written) {
  if (written.record == nullptr) return ledger.erase(written.key);
  ledger.put(written.key, *written.record);
}

void restore_in(auto& /*the ledger of other records*/, const auto& /*written*/) {}

}  // namespace

// Instances first: a player who cannot join a dead one is not at fault.
void Machine::begin(Time now) {
  context.clock.advance(now);
  context.progress.now = context.now();
  cooldowns.expire();
  while (const std::optional<Fleet::News> news = fleet.expire()) games.hear(*news, {});
  games.serve_waiting();
  games.expire();
}

void Machine::end() {
  games.serve_waiting();
  outages.publish();
  for_each_ledger([this](auto& ledger) {
    ledger.commit([this](const auto& key, const auto* record) {
      if (journal_) journal_(machine::Written{key, record});
      if constexpr (std::is_same_v<decltype(key), const MatchId&>)
        context.outbox.post(&LobbyListener::on_match_changed, {context.now(), key});
    });
  });
  if (journal_) journal_(context.progress);
  context.outbox.flush();
}

void Machine::snapshot(const Journal& journal) {
  for_each_ledger([&](auto& ledger) {
    ledger.for_each([&](const auto& key, const auto& record) {
      journal(machine::Written{key, &record});
    });
  });
  journal(context.progress);
}

void Machine::restore(const Change& change) {
  const auto finish = [this](const LobbyProgress& progress) {
    context.progress = progress;
    context.clock.advance(progress.now);
    for_each_ledger([](auto& ledger) {
      ledger.commit([](const auto& /*key*/, const auto* /*reported before*/) {});
    });
  };
  std::visit(Overloaded{[this](const machine::Written<MatchId, Game>& game) {
                          games.restore(game.key, game.record);
                        },
                        [this](const machine::Written<InstanceId, Instance>& instance) {
                          fleet.restore(instance.key, instance.record);
                        },
                        [this](const auto& written) {
                          for_each_ledger([&](auto& ledger) { restore_in(ledger, written); });
                        },
                        finish},
             change);
}

}  // namespace muster::lobby
