#include "matching/intake/variant_builder.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "matching/ticket/encoded_ticket.hpp"
#include "matching/ticket/item_list.hpp"
#include "muster/attributes.hpp"

namespace muster::matching {
namespace {

/// Those with the most first choices are picked from among so many.
constexpr std::size_t most_combinations = 1024;

bool is_new(const TicketRecord& ticket) {
  return ticket.kind != CommandKind::requeue;
}

// Only those that the mode reads: an earlier release gave no meaning to any such name.
std::optional<Objection> objection_to_ratings(const TicketRecord& ticket, const ModeRules& mode) {
  for (const Attribute& attribute : ticket.attributes()) {
    const std::optional<double> rating = number_in(attribute.value);
    if (!attributes::is_rating(attribute.name) || attribute.value.empty() ||
        (rating && std::abs(*rating) <= limits::rating))
      continue;
    const auto is_for = [&](const Role& role) {
      return attribute.name == attributes::rating(role.name) ||
             attribute.name == attributes::rating(role.name, mode.name);
    };
    if (is_for({}) || std::ranges::any_of(mode.roles, is_for))
      return Objection{Code::invalid_rating,
                       std::string{attribute.name} + " must be a number from -1000000 to 1000000"};
  }
  return std::nullopt;
}

}  // namespace

double rating_in_play(const TicketRecord& ticket, std::size_t player, const ModeRules& mode,
                      std::optional<std::size_t> role) {
  const std::string_view name = role ? mode.roles[*role].name : std::string_view{};
  return std::clamp(attributes::rating_in(ticket.view(), player, mode.name, name).rating,
                    -limits::rating, limits::rating);
}

std::optional<Objection> VariantBuilder::build(const TicketRecord& ticket) {
  variants_.clear();
  std::optional<Objection> first = list_modes(ticket);
  for (const ModeId id : modes_) {
    std::optional<Objection> objection = add_mode(ticket, id);
    if (objection && modes_.size() > 1)
      objection->reason = "in " + mode_of(id).rules().name + ", " + objection->reason;
    if (!first) first = std::move(objection);
  }
  return is_new(ticket) || variants_.empty() ? first : std::nullopt;
}

std::optional<Objection> VariantBuilder::list_modes(const TicketRecord& ticket) {
  modes_.clear();
  std::optional<Objection> objection;
  const std::string key{attributes::modes};
  for_each_item(ticket.attribute(key, 0), [&](std::string_view name) {
    const auto id = static_cast<ModeId>(rules_.catalog().modes.number_of(name));
    if (!rules_.availability().is_in_rules(id)) {
      objection = {Code::unknown_mode, "the rules do not have every one of its modes"};
    } else if (std::ranges::count(modes_, id) == 0) {
      modes_.push_back(id);
    }
  });
  if (std::ranges::count(modes_, ticket.mode) == 0) {
    if (!rules_.availability().is_in_rules(ticket.mode)) {
      objection = {Code::unknown_mode, "the rules have no mode number " +
                                           std::to_string(static_cast<int>(ticket.mode))};
    } else {
      if (!modes_.empty())
        objection = {Code::invalid_attribute, key + " must list the ticket's mode"};
      modes_.insert(modes_.begin(), ticket.mode);
    }
  }
  for (std::size_t player = 1; player < ticket.party_size; ++player) {
    if (ticket.attribute(key, player) != ticket.attribute(key, 0))
      objection = {Code::invalid_attribute, "the players of a party must agree on " + key};
  }
  if (modes_.size() <= limits::ticket_modes) return objection;
  modes_.resize(limits::ticket_modes);
  return Objection{Code::invalid_attribute, "a ticket can wait in at most 8 modes"};
}

std::optional<Objection> VariantBuilder::add_mode(const TicketRecord& ticket, ModeId id) {
  const Mode& mode = mode_of(id);
  std::optional<Objection> objection = mode.roles().objection_to(ticket);
  if (!objection && is_new(ticket)) objection = objection_to_ratings(ticket, mode.rules());
  if (!objection) objection = mode.same().objection_to(ticket);
  if (objection) return objection;

  choices_.assign(ticket.party_size, {});
  accepted_.clear();
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    list_choices(ticket, player, mode);
    accepted_.push_back(mode.roles().accepted(ticket.roles_of(player)));
  }
  combination_.assign(ticket.party_size, 0);
  combinations_.clear();
  combine(mode.roles(), 0);
  std::ranges::stable_sort(combinations_, {}, [](const Combination& combination) {
    return std::reduce(combination.begin(), combination.end(), 0);
  });

  TicketRequest request = views_.of(ticket);
  request.mode = id;
  const std::size_t before = variants_.size();
  for (const Combination& combination : combinations_) {
    if (variants_.size() - before == TicketRecord::most_variants / modes_.size()) break;
    objection = add(request, ticket, combination);
  }
  return variants_.size() > before ? std::nullopt : objection;
}

void VariantBuilder::list_choices(const TicketRecord& ticket, std::size_t player,
                                  const Mode& mode) {
  std::vector<Choice>& choices = choices_[player];
  const Roles& roles = mode.roles();
  const RoleSet measured = mode.bounds().measured_roles();
  const auto add_role = [&](RoleId id) {
    const RoleSet role = roles.first_choice({&id, 1});
    if (role == 0) return;
    const double rating = rating_in_play(ticket, player, mode.rules(), std::countr_zero(role));
    auto alike = std::ranges::find_if(choices, [&](const Choice& choice) {
      return (choice.set & role) != 0 ||
             (choice.rating == rating && ((choice.set | role) & measured) == 0);
    });
    if (alike == choices.end()) alike = choices.insert(alike, {rating});
    alike->set |= role;
    alike->roles.push_back(id);
  };
  const std::span<const RoleId> listed = ticket.roles_of(player);
  std::ranges::for_each(listed, add_role);
  for (std::size_t role = 0; listed.empty() && role < roles.size(); ++role)
    add_role(roles.id(role));
  if (choices.empty()) choices.push_back({rating_in_play(ticket, player, mode.rules(), {})});
  // Whoever has no wish among their roles is not given one.
  if (choices.size() == 1) choices.front().roles.assign(listed.begin(), listed.end());
}

// A choice is made only if a team can still seat the whole party, so there are no dead ends.
void VariantBuilder::combine(const Roles& roles, std::size_t player) {
  if (player == choices_.size()) return combinations_.push_back(combination_);
  const RoleSet all = accepted_[player];
  for (std::size_t position = 0; position < choices_[player].size(); ++position) {
    combination_[player] = static_cast<std::uint8_t>(position);
    accepted_[player] = choices_[player][position].set;
    if (combinations_.size() < most_combinations && roles.can_seat(accepted_))
      combine(roles, player + 1);
  }
  accepted_[player] = all;
}

std::optional<Objection> VariantBuilder::add(TicketRequest request, const TicketRecord& ticket,
                                             const Combination& combination) {
  players_.assign(request.players.begin(), request.players.end());
  for (std::size_t player = 0; player < players_.size(); ++player) {
    const Choice& choice = choices_[player][combination[player]];
    players_[player].rating = choice.rating;
    players_[player].roles = choice.roles;
  }
  request.players = players_;
  EncodedTicket encoded{request, ticket.kind};
  TicketRecord& variant = encoded.record();
  const Mode& mode = mode_of(request.mode);
  variant.id = ticket.id;
  variant.variant = (variants_.size() + 1) & TicketRecord::most_variants;
  variant.rating = mode.rating_of(variant);
  std::optional<Objection> objection = mode.objection_to(variant);
  if (!objection) variants_.emplace_back(variant);
  return objection;
}

}  // namespace muster::matching
