#include "game_server/token_check.hpp"

#include <algorithm>

namespace muster::net {

Result<wire::RosterSeat> TokenCheck::admit(std::string_view text, const Game& game,
                                           std::uint64_t now_ms) {
  const std::optional<Token> token = Token::read(text, game.secret);
  if (!token || token->instance != game.instance || token->match != game.match)
    return Refusal{Code::forged_token, "the token is not one of this game's"};

  // A clock that is set back must not revive a token that has been forgotten.
  latest_ms_ = std::max(latest_ms_, now_ms);
  std::erase_if(used_, [this](const auto& used) { return used.second < latest_ms_; });
  if (token->expires_ms < latest_ms_) return Refusal{Code::expired_token, "the token has expired"};
  if (used_.contains(token->serial)) return Refusal{Code::used_token, "the token has been used"};

  const auto seat =
      std::ranges::find(game.seats, std::optional{token->player}, &wire::RosterSeat::player);
  if (seat == game.seats.end()) return Refusal{Code::no_seat, "the player has no seat"};
  used_[token->serial] = token->expires_ms;
  return *seat;
}

}  // namespace muster::net
