#include "matching/rules/demands.hpp"

#include <algorithm>

#include "matching/rules/mutual_range.hpp"
#include "muster/attributes.hpp"

namespace muster::matching {
namespace {

// A party demands what its most demanding player does.
AttributeReader demand_reader(std::string name, PartyValue party) {
  using enum AttributeReader::Type;
  return {std::move(name),
          party == PartyValue::common_items ? list : number,
          {},
          {party, IfMissing::any}};
}

AttributeReader least_rating_reader() {
  return demand_reader(std::string{attributes::min_rating}, PartyValue::most);
}

AttributeReader most_rating_reader() {
  return demand_reader(std::string{attributes::max_rating}, PartyValue::least);
}

std::optional<Objection> objection_to_range(const TicketRecord& ticket,
                                            const AttributeReader& least,
                                            const AttributeReader& most) {
  for (const AttributeReader* end : {&least, &most}) {
    if (end->objection_to(ticket))
      return Objection{Code::invalid_attribute, end->name() + " must be a number"};
  }
  if (least.number_of(ticket, 0).value_or(-infinity) <=
      most.number_of(ticket, 0).value_or(infinity))
    return std::nullopt;
  return Objection{Code::invalid_attribute, least.name() + " is over " + most.name()};
}

}  // namespace

Demands::Demands(const ModeRules& rules) {
  for (std::size_t number = 0; number < rules.dimensions.size(); ++number) {
    if (rules.dimensions[number].kind == DimensionRule::Kind::demand)
      on_attributes_.emplace_back(rules.dimensions[number], number);
  }
}

std::optional<Objection> Demands::objection_to(const TicketRecord& ticket) const {
  for (const OnAttribute& demand : on_attributes_) {
    if (auto objection = demand.objection_to(ticket)) return objection;
  }
  // An earlier release accepted any text here, and such a ticket keeps its place.
  if (!ticket.has_rating_range || ticket.kind == CommandKind::requeue) return std::nullopt;
  return objection_to_range(ticket, least_rating_reader(), most_rating_reader());
}

void Demands::compile(const TicketRecord& ticket, CompiledHead& head,
                      CompiledValues& values) const {
  for (const OnAttribute& demand : on_attributes_) demand.compile(ticket, values);
  if (!ticket.has_rating_range) return;
  const auto read_into = [&](Rating& end, const AttributeReader& reader) {
    if (const std::optional<double> given = reader.number_of(ticket, 0))
      end = static_cast<Rating>(to_points(std::clamp(*given, -limits::rating, limits::rating)));
  };
  read_into(head.least_rating, least_rating_reader());
  read_into(head.most_rating, most_rating_reader());
}

void Demands::read(TicketTerms& ticket) const {
  const auto is_made = [&](const OnAttribute& demand) { return demand.is_made_by(ticket); };
  ticket.has_demands = !is_waived_ && (ticket.record->has_rating_range ||
                                       std::ranges::any_of(on_attributes_, is_made));
}

bool Demands::accepts(const TicketTerms& ticket, const TicketTerms& other) const {
  assert(ticket.has_demands);
  if (other.is_placeholder()) return true;
  const CompiledHead head = CompiledHead::of(ticket.values);
  return head.least_rating <= other.own_rating() && other.own_rating() <= head.most_rating &&
         std::ranges::all_of(on_attributes_, [&](const OnAttribute& demand) {
           return !demand.is_made_by(ticket) || demand.accepts(ticket, other);
         });
}

Demands::OnAttribute::OnAttribute(const DimensionRule& rule, std::size_t number)
    : BuiltInDimension{rule,
                       number,
                       AttributeReader::Type::list,
                       {PartyValue::own, IfMissing::empty}},
      least_{demand_reader(std::string{attributes::least_demanded} + rule.attribute,
                           PartyValue::most)},
      most_{demand_reader(std::string{attributes::most_demanded} + rule.attribute,
                          PartyValue::least)},
      accepted_{demand_reader(std::string{attributes::accepted} + rule.attribute,
                              PartyValue::common_items)} {}

std::optional<Objection> Demands::OnAttribute::objection_to(const TicketRecord& ticket) const {
  if (auto objection = reader().objection_to(ticket)) return objection;
  if (CompiledValues items; accepted_.append_items(ticket, 0, items) && items.empty())
    return Objection{Code::invalid_attribute,
                     "the players have no item in common in " + accepted_.name()};
  return objection_to_range(ticket, least_, most_);
}

void Demands::OnAttribute::compile(const TicketRecord& ticket, CompiledValues& values) const {
  const auto append_list = [&](const AttributeReader& from, std::size_t player) {
    const std::size_t length = values.size();
    values.push_back(any_item);
    const bool counts = from.append_items(ticket, player, values);
    if (counts) values[length] = values.size() - length - 1;
    return counts;
  };
  const std::size_t begin = values.size();
  values.push_back(to_word(least_.number_of(ticket, 0).value_or(-infinity)));
  values.push_back(to_word(most_.number_of(ticket, 0).value_or(infinity)));
  append_list(accepted_, 0);
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    const std::size_t before = values.size();
    values.push_back(to_word(reader().number_of(ticket, player).value_or(std::nan(""))));
    if (!append_list(reader(), player)) values.resize(before);
  }
  end_section(values, number(), begin);
}

bool Demands::OnAttribute::is_made_by(const TicketTerms& ticket) const {
  const Section ours = section_of(ticket.values, number());
  return insists(ticket) &&
         (number_of(ours[0]) > -infinity || number_of(ours[1]) < infinity || ours[2] != any_item);
}

bool Demands::OnAttribute::accepts(const TicketTerms& ticket, const TicketTerms& other) const {
  const auto take_accepted = [](Section& rest) -> std::optional<Section> {
    rest = rest.subspan(2);
    if (rest.front() != any_item) return take_list(rest);
    rest = rest.subspan(1);
    return std::nullopt;
  };
  Section ours = section_of(ticket.values, number());
  const double least = number_of(ours[0]);
  const double most = number_of(ours[1]);
  const bool has_range = least > -infinity || most < infinity;
  const std::optional<Section> accepted = take_accepted(ours);

  Section theirs = section_of(other.values, number());
  for (take_accepted(theirs); !theirs.empty();) {
    const double value = number_of(theirs.front());
    theirs = theirs.subspan(1);
    const Section items = take_list(theirs);
    const bool is_in_range = least <= value && value <= most;  // Not if it is no number.
    if ((has_range && !is_in_range) ||
        (accepted && std::ranges::find_first_of(items, *accepted) == items.end()))
      return false;
  }
  return true;
}

}  // namespace muster::matching
