#include "matching/intake/admission.hpp"

#include <algorithm>
#include <array>

#include "matching/draft/card.hpp"

namespace muster::matching {
namespace {

bool has_seats_for_roles(const Roles& roles, const TicketRecord& ticket) {
  if (roles.empty()) return true;
  if (ticket.party_size == 1) return roles.accepted(ticket.roles_of(0)) != 0;
  std::array<std::uint64_t, Roles::most_room_words> words;
  const Roles::Room room{words.begin(), std::ranges::copy(roles.empty_room(), words.begin()).out};
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    if (!roles.take(room, std::array{roles.accepted(ticket.roles_of(player))})) return false;
  }
  return true;
}

bool has_team_for(const Mode& mode, const TicketRecord& ticket) {
  if (mode.rules().shapes.empty() && !mode.layout().has_named_factions()) return true;
  const Kind kind = mode.kind_of(ticket);
  const std::span<const Layout::Team> teams = mode.layout().teams();
  return std::ranges::any_of(mode.formations(), [&](const Formation& formation) {
    for (std::size_t team = 0; team < teams.size(); ++team) {
      if ((kind.factions & teams[team].bit) == 0 || kind.seats > teams[team].size) continue;
      if (formation.is_open() || formation.quotas[team][kind.seats] > 0) return true;
    }
    return false;
  });
}

}  // namespace

const DimensionRule* lacking_number(const Mode& mode, const TicketRecord& ticket) {
  for (const DimensionRule& rule : mode.rules().dimensions) {
    if (rule.kind == DimensionRule::Kind::distance && !mean_of(ticket, rule.attribute))
      return &rule;
  }
  return nullptr;
}

Code Admission::objection_to_draft(const Mode& mode, const TicketRecord& ticket) const {
  if (ticket.no_fill && !mode.rules().allow_no_fill) return Code::no_fill_not_allowed;
  if (!has_seats_for_roles(mode.roles(), ticket)) return Code::invalid_roles;
  if (!has_team_for(mode, ticket)) return Code::party_does_not_fit;
  if (lacking_number(mode, ticket) != nullptr) return Code::invalid_attribute;
  if (store_.availability().strands(mode, ticket)) return Code::datacenter_closed;
  return accepted;
}

std::optional<Code> Admission::readmit(TicketRecord& ticket, Time now) {
  ticket.kind = CommandKind::requeue;
  prepare(ticket, now);
  const Code objection = judge_and_admit(ticket);
  return objection == accepted ? std::nullopt : std::optional{objection};
}

void Admission::prefetch_pools(std::span<std::byte* const> commands) {
  if (!store_.pools().is_large()) return;
  pool_hashes_.clear();
  for (const std::byte* command : commands) {
    if (!is_ticket(kind_of(command))) continue;
    const TicketRecord& ticket = TicketRecord::at(command);
    if (!has_known_mode(ticket)) continue;
    store_.mode_of(ticket).write_pool_key(ticket, pool_key_);
    pool_hashes_.push_back(pool_key_.hash());
  }
  store_.pools().prefetch(pool_hashes_);
}

Code Admission::judge_and_admit(TicketRecord& ticket) {
  if (!has_known_mode(ticket)) return Code::unknown_mode;
  const Mode& mode = store_.mode_of(ticket);
  if (store_.availability().of(ticket.mode).status == Availability::Status::closed)
    return Code::mode_closed;
  if (ticket.party_size > mode.team_size()) return Code::party_too_large;
  if (!mode.allows_spread_of(ticket)) return Code::party_spread_too_wide;
  if (ticket.ignores_window && !mode.rules().allow_window_override)
    return Code::window_override_not_allowed;
  if (mode.drafts(ticket)) {
    if (const Code objection = objection_to_draft(mode, ticket); objection != accepted)
      return objection;
  }

  mode.write_pool_key(ticket, pool_key_);
  buckets::Pool* pool = store_.pools().find(pool_key_);
  if (ticket.kind != CommandKind::requeue) {
    if (store_.size() >= max_tickets_) return Code::too_many_tickets;
    if (pool == nullptr && store_.pools().size() >= max_pools_) return Code::too_many_pools;
  }
  if (pool == nullptr) {
    if (store_.holds_any(ticket.players())) return Code::already_queued;
    pool = &store_.pools().add(pool_key_);
  }
  if (!store_.add(ticket, *pool)) return Code::already_queued;
  if (!mode.drafts(ticket)) remember_accepted(mode, ticket, *pool);
  return accepted;
}

void Admission::remember_accepted(const Mode& mode, const TicketRecord& ticket,
                                  buckets::Pool& pool) {
  const ModeRules& rules = mode.rules();
  const bool has_party_rules = rules.party_max_spread > 0 || rules.full_party_only_vs_full_party;
  if ((has_party_rules && ticket.party_size > 1) || (!rules.same.empty() && ticket.has_details))
    return;
  last_accepted_.most_players = has_party_rules ? 1 : mode.team_size();
  last_accepted_.traits = ticket.traits();
  last_accepted_.pool = &pool;
  if (rules.same.empty()) return last_accepted_.strings.reset();
  // With payloads, the strings are as good as never the same.
  if (ticket.has_payloads) return forget_last_accepted();
  last_accepted_.strings = ticket.plain_strings();
}

std::string Admission::explain(Code objection, const TicketRecord& ticket) const {
  using std::to_string;
  switch (objection) {
    case Code::unknown_mode:
      return "the rules have no mode number " + to_string(static_cast<int>(ticket.mode));
    case Code::party_too_large:
      return "a party of " + to_string(ticket.party_size) + " does not fit a team of " +
             to_string(store_.mode_of(ticket).team_size());
    case Code::party_spread_too_wide:
      return "the party's ratings span more than the mode's party_max_spread";
    case Code::window_override_not_allowed:
      return "ignore_window needs allow_window_override in the mode's rules";
    case Code::mode_closed:
      return "the mode is closed";
    case Code::datacenter_closed:
      return "every data centre that the ticket could play in is closed";
    case Code::no_fill_not_allowed:
      return "no_fill needs allow_no_fill in the mode's rules";
    case Code::invalid_roles:
      return "a team has no seats for the roles that the ticket's players accept";
    case Code::party_does_not_fit:
      return "no shape, in a faction that the ticket accepts, takes a party of " +
             to_string(ticket.party_size);
    case Code::invalid_attribute:
      return "every player needs a number in " +
             lacking_number(store_.mode_of(ticket), ticket)->attribute;
    case Code::too_many_tickets:
      return "the limit of " + to_string(max_tickets_) + " waiting tickets is reached";
    case Code::too_many_pools:
      return "the limit of " + to_string(max_pools_) + " pools is reached";
    default:
      return "a player of this ticket is already queued";
  }
}

}  // namespace muster::matching
