#include <cassert>
#include <vector>

#include "lobby/games.hpp"
#include "lobby/seating.hpp"

namespace muster::lobby {
namespace {

/// Longer than the slowest retry of a failing start, and too short to have gone far.
constexpr std::chrono::seconds life_of_a_consent{60};

}  // namespace

void Games::check_readiness(Game& game) {
  if (!awaits_replacements(game) &&
      std::ranges::count(game.seats, Seat::State::asked, &Seat::state) == 0)
    wait_for_instance(game);
}

bool Games::has_consented(const Game& game, const Seat& seat) {
  const ReadyConsent* const consent = consents.find(seat.player);
  const bool is_of_the_ticket =
      consent != nullptr && consent->queued_at == game.tickets[seat.ticket].view().queued_at();
  if (!is_of_the_ticket) consents.erase(seat.player);
  return is_of_the_ticket;
}

void Games::wait_for_instance(Game& game) {
  game.stage = Game::Stage::booking;
  game.ends_at = context_.now() + context_.rules.instances.spawn_time;
  waiting_[game.spec].insert(game.id);
  serve_waiting(game.spec);
}

// A kind with no mode stands for every mode, and sorts just before them.
void Games::serve_waiting() {
  for (const InstanceSpec& chance : fleet_.take_chances()) {
    std::vector<InstanceSpec> kinds;
    for (auto next = waiting_.lower_bound(chance); next != waiting_.end(); ++next) {
      const auto& [build, datacenter, mode] = next->first;
      if (build != chance.build || datacenter != chance.datacenter ||
          (!chance.mode.empty() && mode != chance.mode))
        break;
      kinds.push_back(next->first);
    }
    std::ranges::sort(kinds, {},
                      [this](const InstanceSpec& kind) { return *waiting_.at(kind).begin(); });
    for (const InstanceSpec& kind : kinds) serve_waiting(kind);
    fleet_.probe(chance);
  }
}

void Games::serve_waiting(const InstanceSpec& spec) {
  for (auto games = waiting_.find(spec); games != waiting_.end(); games = waiting_.find(spec)) {
    Game& oldest = *ledger.edit(*games->second.begin());
    assert(oldest.lacks_instance());
    if (!book(oldest)) return;
    oldest.ends_at = Time::max();
    stop_waiting(oldest);
  }
}

// After a loss it would rather spawn, as the spare ones may have died together.
bool Games::book(Game& game) {
  const InstanceCommand set_match{.kind = InstanceCommand::Kind::set_match,
                                  .match = game.id,
                                  .mode = game.spec.mode,
                                  .ranked = game.ranked,
                                  .teams = game.teams.size()};
  const auto has_bots = [](const Side& team) { return !team.bots.empty(); };
  if (!game.has_lost_instance && std::ranges::none_of(game.teams, has_bots))
    game.instance = fleet_.claim(game.spec, set_match);
  if (game.instance) return true;
  if (game.spawns < context_.rules.instances.spawn_attempts)
    game.instance = fleet_.spawn_for(game.spec, set_match);
  // The host may have no way to spawn, if its instances are started elsewhere.
  if (!game.instance) game.instance = fleet_.claim(game.spec, set_match);
  if (game.instance) ++game.spawns;
  if (is_allocated(game)) request_instance(game);
  return game.instance.has_value();
}

void Games::stop_waiting(const Game& game) {
  const auto games = waiting_.find(game.spec);
  if (games == waiting_.end()) return;
  games->second.erase(game.id);
  if (games->second.empty()) waiting_.erase(games);
}

std::size_t Games::waiting() const {
  std::size_t count = 0;
  for (const auto& [spec, games] : waiting_) count += games.size();
  return count;
}

// Players who have been assigned cannot be sent elsewhere within the same match.
void Games::lose_instance(Game& game) {
  outages_.note_failed_start(game.spec);
  game.has_lost_instance = true;
  if (game.stage == Game::Stage::running || game.spawns >= context_.rules.instances.spawn_attempts)
    return abort(game, Code::no_instance);
  wait_for_instance(game);
}

// A ticket that others let down gets more time than one for which there is no server anyway.
void Games::abort(Game& game, Code cause) {
  const ModeRules* const mode = context_.find_mode(game.spec.mode);
  const Duration most_wait =
      mode == nullptr ? Duration::max() : mode->max_wait * (cause == Code::no_instance ? 1 : 2);
  std::vector<bool> is_whole(game.tickets.size(), true);
  for (const Seat& seat : game.seats)
    is_whole[seat.ticket] = is_whole[seat.ticket] && seat.is_held();
  for (const Seat& seat : game.seats) {
    if (cause == Code::no_instance && game.rules.ready_check && is_whole[seat.ticket] &&
        seat.state != Seat::State::asked) {
      consents.put(seat.player, {game.tickets[seat.ticket].view().queued_at(),
                                 context_.now() + life_of_a_consent});
    }
  }
  const std::vector<SavedTicket> tickets = game.tickets;
  context_.outbox.post(&LobbyListener::on_match_aborted, {context_.now(), game.id, cause});
  close(game);
  for (std::size_t ticket = 0; ticket < tickets.size(); ++ticket) {
    if (is_whole[ticket]) give_back(tickets[ticket], most_wait);
  }
}

}  // namespace muster::lobby
