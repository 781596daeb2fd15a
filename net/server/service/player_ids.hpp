#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "muster/types.hpp"

namespace muster::net {

struct State;

/// Throws `schema::BadInput` unless a player can have it.
void check_player_id(std::string_view id);

/// Players' text ids, and the numbers that stand for them in the engine.
///
/// An id that is a plain number is that number, and any other is its hash. If that is somebody
/// else's already, the id is *displaced* to a further hash.
///
/// Invariants:
/// 1. No two ids have one number, and no id gets a number under which the hub or a profile knows a
///    player.
/// 2. An id is kept while they know its player, and for as long afterwards as an event can name it.
class PlayerIds {
 public:
  struct Entry {
    std::string id{};
    bool is_displaced = false;
    std::vector<MatchId> left_matches{};  ///< Whose results may still name them.
    bool is_unused = false;               ///< As of the last sweep, and ever since.
  };

  struct Use {
    bool keeps = true;        ///< A new id is stored.
    bool takes_hash = false;  ///< See `wire::Identify`.
  };

  /// Gives the numbers for one request. Throws `schema::BadInput`.
  class Translator {
   public:
    Translator(PlayerIds& ids, Use use) : ids_{ids}, use_{use} {}
    PlayerId operator()(std::string_view id) const;

   private:
    PlayerIds& ids_;
    Use use_;
    mutable absl::flat_hash_set<PlayerId> plain_;  // The hub does not know these yet.
  };

  explicit PlayerIds(State& state) : state_{state} {}

  /// Null for a player whose id is the number.
  [[nodiscard]] const Entry* find(PlayerId number) const;
  [[nodiscard]] std::string operator()(PlayerId number) const;
  void write(PlayerId number, std::string& id) const;
  [[nodiscard]] std::size_t size() const { return size_; }

  void note_released(PlayerId number, MatchId match);
  /// At once, for an erased player whom no event names any more.
  void forget_if_unused(PlayerId number);
  /// Forgets some of those that are no longer needed. Call it often.
  void sweep();

  /// An empty id is forgotten.
  void restore(PlayerId number, Entry entry);
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Table& table : tables_) {
      for (const auto& [number, entry] : table) visit(number, entry);
    }
  }

 private:
  using Table = absl::flat_hash_map<PlayerId, Entry>;

  [[nodiscard]] static std::size_t table_of(PlayerId number);
  [[nodiscard]] PlayerId number_for(std::string_view id, Use use,
                                    absl::flat_hash_set<PlayerId>& plain);
  [[nodiscard]] bool is_known(PlayerId number) const;
  [[nodiscard]] bool is_unused(PlayerId number, const Entry& entry) const;
  [[nodiscard]] bool is_running(MatchId match) const;
  void keep(PlayerId number, const Entry& entry);

  State& state_;
  std::array<Table, 1024> tables_;  // Many, so that growing or sweeping one is a short pause.
  absl::flat_hash_map<std::string, PlayerId> displaced_;
  std::size_t size_ = 0;
  std::size_t next_to_sweep_ = 0;
  Time swept_at_ = Time::max();
};

}  // namespace muster::net
