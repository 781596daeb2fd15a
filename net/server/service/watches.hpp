#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "muster/hub.hpp"
#include "muster/wire/state.hpp"
#include "server/service/outcomes.hpp"
#include "server/service/session.hpp"

namespace muster::net {

/// The replicated lists that somebody watches. A list exists only while it is watched, and is
/// compared with the hub only after `touch`.
class Watches {
 public:
  explicit Watches(Hub& hub) : hub_{hub} {}

  /// The session must `leave` before it is destroyed.
  [[nodiscard]] Answer<wire::Nothing> add(Session& session, std::uint32_t id,
                                          const wire::Watch& request);
  [[nodiscard]] Answer<wire::Nothing> remove(Session& session, std::uint32_t id);
  void leave(Session& session) { by_session_.erase(&session); }

  void touch(wire::Watch::Of list, std::uint64_t id = 0);
  /// Writes a delta for each watch that is out of date, unless its session is behind.
  void deliver();

 private:
  class List;
  template <class Item>
  class ListOf;
  using Name = std::pair<wire::Watch::Of, std::uint64_t>;

  struct Watch {
    std::shared_ptr<List> list{};
    std::uint64_t version = 0;
  };

  [[nodiscard]] std::shared_ptr<List> make_list(Name name) const;

  Hub& hub_;
  std::map<Name, std::weak_ptr<List>> lists_;
  std::unordered_map<Session*, std::map<std::uint32_t, Watch>> by_session_;
};

}  // namespace muster::net
