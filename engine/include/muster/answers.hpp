#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "muster/types.hpp"

namespace muster {

/// Why a ticket waits. Its texts are for people, and their wording may change.
struct Explanation {
  struct Removal {
    /// "same", "window", "ping", "block", "recent", "solos_apart", the attribute of another
    /// dimension, or the name of a plug-in.
    std::string rule;
    std::size_t tickets = 0;
  };

  /// What stands in its way. Later releases may add some at the end.
  enum class Cause : std::uint8_t {
    none,         ///< It has a match.
    paused,       ///< The mode is, or every data centre that it could play in.
    cap,          ///< It has a match, which a cap on matches or a bound on the search holds back.
    alone,        ///< Nobody else is in its pool.
    players,      ///< Too few could meet it, even without any one rule.
    party_sizes,  ///< Enough could, but their parties do not fill the teams.
    roles,        ///< Enough could, but too few of them accept some role, or some faction.
    rule,      ///< It would have a match without the rule named in `rule`, or will as that relaxes.
    wait,      ///< Its match needs a shape, bots or a short-handed start, after a longer wait.
    patience,  ///< It has a match, and its mode may wait for a better one.
  };

  /// Players whom the fullest match that it could be in still lacks.
  struct Need {
    std::size_t players = 0;
    /// The roles or factions, any one of which each must accept. Empty if anybody will do.
    std::vector<std::string> any_of{};
  };

  /// What would complete a match, such as "needs 1 tank".
  std::string summary{};
  /// Such as "5v5, ranked, region=oce".
  std::string pool{};
  Duration wait{};
  std::optional<double> window{};  ///< Absent if the ticket ignores windows.
  std::optional<Latency> ping_limit{};

  /// The other tickets of the mode, by the first rule that keeps each from this one.
  std::vector<Removal> removed{};
  /// Those that no rule removes.
  std::size_t candidates = 0;
  /// Those that were not looked at, in a pool of over 1,024.
  std::size_t unexamined = 0;

  /// If nobody comes, cancels or is matched meanwhile, the first tick after this long has a match
  /// for it. Absent if there is none before it times out. Backfill is not foreseen. In a patient
  /// mode, it may be matched sooner.
  std::optional<Duration> matches_in{};

  Cause cause = Cause::none;
  std::string rule{};  ///< For `Cause::rule`, a name as in `Removal`.
  /// Empty if it has a match, now or in `matches_in`, or if nobody's coming would help.
  std::vector<Need> needs{};
};

/// Such as "party_sizes".
[[nodiscard]] std::string_view name_of(Explanation::Cause cause);

/// The tickets of a mode that wait with a rating from `rating` up to the next step.
struct RatingCount {
  ModeId mode{};
  double rating = 0;
  std::size_t tickets = 0;
};

/// The kind of ticket whose wait is to be estimated.
struct WaitQuery {
  ModeId mode{};
  double rating = 0;
  std::size_t party_size = 1;
  std::optional<RoleId> role{};  ///< The first choice of its first player. If absent, any.
};

/// From the latest such tickets of the nearest ratings that were matched or timed out.
struct WaitEstimate {
  Duration median{};
  Duration p90{};
  std::size_t samples = 0;
};

}  // namespace muster
