#include "server/service/watches.hpp"

#include <functional>
#include <vector>

#include "base/numbers.hpp"
#include "muster/replicated_list.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {
namespace {

constexpr std::size_t watches_per_session = 4096;

template <class Item>
std::vector<ListEntry<Item>> by_player(const std::vector<Item>& items) {
  std::vector<ListEntry<Item>> entries;
  entries.reserve(items.size());
  for (const Item& item : items) entries.push_back({.id = number_of(item.player), .item = item});
  return entries;
}

}  // namespace

class Watches::List {
 public:
  virtual ~List() = default;

  /// Brings a follower from `version` up to date, and returns its new one.
  [[nodiscard]] virtual std::uint64_t write_delta(std::uint64_t version, std::uint32_t watch,
                                                  Session& session) = 0;

  bool is_stale = true;
};

template <class Item>
class Watches::ListOf final : public List {
 public:
  using Read = std::function<std::vector<ListEntry<Item>>()>;

  explicit ListOf(Read read) : read_{std::move(read)} {}

  std::uint64_t write_delta(std::uint64_t version, std::uint32_t watch, Session& session) override {
    if (std::exchange(is_stale, false)) items_.assign(read_());
    if (version != items_.version())
      session.send(wire::delta_type, watch, items_.delta_since(version));
    return items_.version();
  }

 private:
  Read read_;
  ReplicatedList<Item> items_;
};

std::shared_ptr<Watches::List> Watches::make_list(Name name) const {
  Hub& hub = hub_;
  const std::uint64_t id = name.second;
  switch (name.first) {
    case wire::Watch::Of::queues:
      return std::make_shared<ListOf<wire::ModeCount>>([&hub] {
        std::vector<ListEntry<wire::ModeCount>> entries;
        for (const wire::ModeCount& count : mode_counts(hub.matchmaker()))
          entries.push_back(
              {.id = number_of(*hub.matchmaker().find_mode(count.mode)), .item = count});
        return entries;
      });
    case wire::Watch::Of::party:
      return std::make_shared<ListOf<wire::Member>>([&hub, id] {
        const Party* const party = hub.parties().find(PartyId{id});
        return by_player(to_wire(party == nullptr ? Party{} : *party, hub.matchmaker()).members);
      });
    case wire::Watch::Of::match:
      return std::make_shared<ListOf<wire::Seat>>([&hub, id] {
        return by_player(
            to_wire(hub.lobby().find(MatchId{id}).value_or(HeldMatch{}), hub.matchmaker()).seats);
      });
  }
  return nullptr;
}

Answer<wire::Nothing> Watches::add(Session& session, std::uint32_t id, const wire::Watch& request) {
  std::map<std::uint32_t, Watch>& watches = by_session_[&session];
  if (watches.contains(id)) return invalid("a watch has this request id already");
  if (watches.size() == watches_per_session) return invalid("a connection can have 4096 watches");
  const Name name{request.list, request.list == wire::Watch::Of::queues ? 0 : request.id};
  std::shared_ptr<List> list = lists_[name].lock();
  if (!list) lists_[name] = list = make_list(name);
  if (!list) return invalid("there is no such list");
  watches[id].list = std::move(list);
  return wire::Nothing{};
}

Answer<wire::Nothing> Watches::remove(Session& session, std::uint32_t id) {
  if (by_session_[&session].erase(id) == 0) return invalid("there is no such watch");
  return wire::Nothing{};
}

void Watches::touch(wire::Watch::Of list, std::uint64_t id) {
  const auto named = lists_.find({list, id});
  if (named == lists_.end()) return;
  if (const std::shared_ptr<List> watched = named->second.lock()) watched->is_stale = true;
}

void Watches::deliver() {
  std::erase_if(lists_, [](const auto& named) { return named.second.expired(); });
  for (auto& [session, watches] : by_session_) {
    for (auto& [id, watch] : watches) {
      if (session->is_behind() || session->ending) break;
      watch.version = watch.list->write_delta(watch.version, id, *session);
    }
  }
}

}  // namespace muster::net
