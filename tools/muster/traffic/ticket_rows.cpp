#include "traffic/ticket_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "files/csv.hpp"
#include "files/input_error.hpp"
#include "muster/attributes.hpp"
#include "server/config/names.hpp"
#include "traffic/columns.hpp"
#include "traffic/labels.hpp"
#include "traffic/notation.hpp"
#include "traffic/table.hpp"

namespace muster::cli {
namespace {

class RowReader {
 public:
  RowReader(const Csv& rows, const Columns& columns, const Vocabulary& vocabulary,
            TicketRows& table)
      : path_{rows.path},
        vocabulary_{vocabulary},
        columns_{columns},
        notation_{rows, columns},
        table_{table} {}

  TicketRow read(std::size_t line, std::span<const std::string> fields) {
    line_ = line;
    fields_ = fields;
    check_width();
    notice_unnamed_columns();
    TicketRow row{.line = line,
                  .player = mention(required("player", columns_.player)),
                  .rating = rating(),
                  .time = moment("time", columns_.time),
                  .cancel = moment("cancel", columns_.cancel),
                  .changed = moment("changed", columns_.changed),
                  .ranked = flag("ranked", columns_.ranked).value_or(true),
                  .ignore_window = flag("ignore_window", columns_.ignore_window).value_or(false),
                  .no_fill = flag("no_fill", columns_.no_fill).value_or(false)};
    read_modes(row);
    if (const auto& party = text(columns_.party); !party.empty())
      row.party = table_.parties(net::composed(party));
    row.attributes = attributes(row.mode);
    if (row.mode < vocabulary_.modes.size()) row.extras = extras(row);
    return row;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError{path_, line_, cause}; }

  void check_width() const {
    if (fields_.size() < columns_.count ||
        !std::ranges::all_of(fields_.subspan(columns_.count), &std::string::empty)) {
      fail(fmt::format("the header has {} fields, but this row has {}", columns_.count,
                       fields_.size()));
    }
  }

  void notice_unnamed_columns() {
    std::erase_if(unnamed_, [this](std::size_t column) {
      if (fields_[column].empty()) return false;
      table_.notices.push_back(fmt::format("column {} has no name, so it is not read", column + 1));
      return true;
    });
  }

  // Without a date, a clock is read as the time since 0.
  void notice_midnight(std::chrono::microseconds clock) {
    if (std::exchange(last_clock_, clock) - clock < std::chrono::hours{12} ||
        std::exchange(has_passed_midnight_, true))
      return;
    table_.notices.push_back(
        fmt::format("the clock goes back on line {}: to pass midnight, times need a date", line_));
  }

  [[nodiscard]] const std::string& text(Column column) const {
    if (!column) return absent_;
    const std::string& field = fields_[*column];
    // How databases write an empty value. A player can have any name.
    return (field == "NULL" || field == "\\N") && column != columns_.player ? absent_ : field;
  }

  [[nodiscard]] const std::string& required(std::string_view name, Column column) const {
    if (text(column).empty()) fail(fmt::format("{} is empty", name));
    return text(column);
  }

  template <class Value>
  std::optional<Value> interpret(std::string_view name, Column column,
                                 std::optional<Value> (Notation::*as)(std::string_view,
                                                                      std::size_t)) {
    if (!column) return std::nullopt;
    try {
      return (notation_.*as)(text(column), *column);
    } catch (const Ambiguity& ambiguity) {
      fail(fmt::format("{} {} {}", name, in_quotes(text(column)), ambiguity.what()));
    }
  }

  double rating() {
    const std::string& field = required("rating", columns_.rating);
    const std::optional<double> number = interpret("rating", columns_.rating, &Notation::number);
    if (!number) fail(fmt::format("rating {} is not a number such as 1500.5", in_quotes(field)));
    return *number;
  }

  [[nodiscard]] std::optional<bool> flag(std::string_view name, Column column) const {
    if (text(column).empty()) return std::nullopt;
    const std::optional<bool> value = parse_flag(text(column));
    if (!value) fail(fmt::format("{} {} is neither true nor false", name, in_quotes(text(column))));
    return value;
  }

  std::optional<std::chrono::microseconds> moment(std::string_view name, Column column) {
    if (text(column).empty()) return std::nullopt;
    const std::optional<Moment> value = interpret(name, column, &Notation::moment);
    if (!value) {
      fail(fmt::format("{} {} is neither seconds (up to {}) nor a timestamp such as {}", name,
                       in_quotes(text(column)), Moment::most_seconds.count(),
                       "2025-05-01T12:00:00Z"));
    }
    if (time_kind_ && time_kind_ != value->kind) {
      fail(fmt::format("{} {} is {}, but the first time in the file is {}", name,
                       in_quotes(text(column)), describe(value->kind), describe(*time_kind_)));
    }
    if (value->kind == Moment::Kind::seconds && text(column).find(':') != std::string::npos)
      notice_midnight(value->offset);
    time_kind_ = value->kind;
    table_.has_timestamps = value->kind != Moment::Kind::seconds;
    return value->offset;
  }

  // A list that names an unknown mode is an unknown mode itself.
  void read_modes(TicketRow& row) {
    const std::string& field = text(columns_.mode);
    row.mode = row.modes = field.empty() ? 0 : table_.modes(field);
    modes_.clear();
    std::vector<std::string> names;
    for (const std::string_view written :
         items(row.mode < vocabulary_.modes.size() ? Column{} : columns_.mode)) {
      names.push_back(net::spelt_as_in(vocabulary_.modes, written, &Vocabulary::Mode::name));
      const auto mode = std::ranges::find(vocabulary_.modes, names.back(), &Vocabulary::Mode::name);
      if (mode == vocabulary_.modes.end()) return modes_.clear();
      modes_.push_back(static_cast<std::size_t>(mode - vocabulary_.modes.begin()));
    }
    if (modes_.empty()) return modes_.push_back(row.mode);
    row.mode = modes_.front();
    row.modes = table_.modes(fmt::to_string(fmt::join(names, "|")));
  }

  std::size_t attributes(std::size_t mode) {
    values_.clear();
    if (mode < columns_.attributes.size()) {
      for (const Column column : columns_.attributes[mode].of_ticket)
        values_.push_back(attribute_value(text(column)));
    }
    return table_.attributes(values_);
  }

  std::size_t extras(const TicketRow& row) {
    const auto any_mode = [this](const auto& has) {
      return std::ranges::any_of(modes_,
                                 [&](std::size_t mode) { return has(vocabulary_.modes[mode]); });
    };
    const bool uses_ping = any_mode([](const Vocabulary::Mode& mode) { return mode.uses_ping; });
    const auto is_given = [this](Column column) { return !text(column).empty(); };
    if (!uses_ping && modes_.size() == 1 &&
        std::ranges::none_of(columns_.attributes[row.mode].of_player, is_given,
                             &Columns::Named::column) &&
        std::ranges::none_of(std::array{columns_.roles, columns_.recent, columns_.block,
                                        columns_.streak, columns_.leave},
                             is_given)) {
      return 0;
    }

    Extras& extras = table_.extras.emplace_back();
    extras.recent = others(columns_.recent, row.player);
    extras.blocked = others(columns_.block, row.player);
    read_attributes(row, extras);
    if (any_mode([](const Vocabulary::Mode& mode) { return !mode.roles.empty(); }))
      read_roles(extras);
    if (uses_ping) read_pings(extras);
    if (const auto streak = number("streak", columns_.streak, -1e6, 1e6)) {
      if (*streak != std::trunc(*streak)) fail("streak must be a whole number");
      extras.streak = static_cast<int>(*streak);
    }
    if (const auto seconds = number("leave", columns_.leave, 0, 1e9)) {
      extras.leave =
          std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>{*seconds});
    }
    return table_.extras.size() - 1;
  }

  // What a later mode reads of the whole ticket goes with each player.
  void read_attributes(const TicketRow& row, Extras& extras) {
    const auto add = [&](const Columns::Named& attribute) {
      if (text(attribute.column).empty() ||
          std::ranges::count(extras.attributes, attribute.name, &Extras::Value::name) > 0)
        return;
      if (attribute.lists_players)
        table_.lists_of_players.emplace_back(table_.extras.size() - 1, extras.attributes.size());
      extras.attributes.push_back({attribute.name, value_of(attribute)});
    };
    for (const std::size_t mode : modes_) {
      const auto& [of_ticket, of_player] = columns_.attributes[mode];
      std::ranges::for_each(of_player, add);
      for (std::size_t at = 0; mode != row.mode && at < of_ticket.size(); ++at) {
        if (of_ticket[at]) add({vocabulary_.modes[mode].ticket_attributes[at], *of_ticket[at]});
      }
    }
    if (modes_.size() > 1)
      extras.attributes.push_back(
          {std::string{attributes::modes}, table_.modes.values()[row.modes]});
  }

  std::string value_of(const Columns::Named& attribute) {
    if (attribute.is_number) {
      if (const auto number = interpret("the value", attribute.column, &Notation::number))
        return fmt::to_string(*number);
    }
    if (!attribute.lists_players)
      return attribute_value(fmt::to_string(fmt::join(items(attribute.column), "|")));
    std::vector<std::uint64_t> mentions;
    for (const std::string_view name : items(attribute.column))
      mentions.push_back(fmt::underlying(mention(name)));
    return fmt::to_string(fmt::join(mentions, "|"));
  }

  void read_roles(Extras& extras) const {
    for (const std::string_view name : items(columns_.roles)) {
      const auto role =
          std::ranges::find(vocabulary_.roles, net::spelt_as_in(vocabulary_.roles, name));
      const auto id = static_cast<RoleId>(role - vocabulary_.roles.begin());
      if (role == vocabulary_.roles.end()) {
        extras.unknown_role = name;
      } else if (std::ranges::count(extras.roles, id) == 0) {
        extras.roles.push_back(id);
      }
    }
  }

  void read_pings(Extras& extras) {
    extras.pings.reserve(columns_.pings.size());
    for (std::size_t datacenter = 0; datacenter < columns_.pings.size(); ++datacenter) {
      if (const auto ms = number("a ping of", columns_.pings[datacenter], 0, 1e6)) {
        extras.pings.push_back(
            {static_cast<DatacenterId>(datacenter),
             std::chrono::round<Latency>(std::chrono::duration<double, std::milli>{*ms})});
      }
    }
  }

  PlayerId mention(std::string_view name) {
    table_.players.emplace_back(name);
    return PlayerId{table_.players.size() - 1};
  }

  // Whoever lists themselves means nothing by it.
  std::vector<PlayerId> others(Column column, PlayerId self) {
    std::vector<PlayerId> players;
    for (const std::string_view name : items(column)) {
      if (name != table_.players[static_cast<std::size_t>(self)]) players.push_back(mention(name));
    }
    return players;
  }

  [[nodiscard]] std::vector<std::string_view> items(Column column) const {
    std::vector<std::string_view> all;
    for (const absl::string_view item : absl::StrSplit(text(column), '|', absl::SkipWhitespace{})) {
      const absl::string_view bare = absl::StripAsciiWhitespace(item);
      all.emplace_back(bare.data(), bare.size());
    }
    return all;
  }

  std::optional<double> number(std::string_view name, Column column, double least, double most) {
    if (text(column).empty()) return std::nullopt;
    const std::optional<double> value = interpret(name, column, &Notation::number);
    if (!value || *value < least || *value > most) {
      fail(fmt::format("{} {} is not a number from {:.0f} to {:.0f}", name, in_quotes(text(column)),
                       least, most));
    }
    return value;
  }

  const std::string_view path_;
  const Vocabulary& vocabulary_;
  const Columns& columns_;
  Notation notation_;
  TicketRows& table_;
  std::vector<std::size_t> unnamed_ = columns_.unnamed;  // Those that have had no value so far.
  std::optional<Moment::Kind> time_kind_;
  std::chrono::microseconds last_clock_{};
  bool has_passed_midnight_ = false;
  std::vector<std::string> values_;
  const std::string absent_;

  // Of the row being read.
  std::size_t line_ = 0;
  std::span<const std::string> fields_;
  std::vector<std::size_t> modes_;
};

// Gives each mention of a player the id of the first. Done row by row, each would wait for the
// cache.
void identify_players(TicketRows& table) {
  const std::vector<std::string>& names = table.players;
  const auto hash = [&](std::uint32_t mention) {
    return absl::Hash<std::string>{}(names[mention]);
  };
  const auto are_equal = [&](std::uint32_t one, std::uint32_t other) {
    return names[one] == names[other];
  };
  absl::flat_hash_set<std::uint32_t, decltype(hash), decltype(are_equal)> firsts{0, hash,
                                                                                 are_equal};
  firsts.reserve(names.size());
  std::vector<std::uint32_t> ids(names.size());
  constexpr std::uint32_t lead = 16;
  for (std::uint32_t mention = 0; mention < names.size(); ++mention) {
    if (mention + lead < names.size()) firsts.prefetch(mention + lead);
    ids[mention] = *firsts.insert(mention).first;
  }

  const auto identify = [&](PlayerId& player) {
    player = PlayerId{ids[static_cast<std::size_t>(player)]};
  };
  for (TicketRow& row : table.rows) identify(row.player);
  for (Extras& extras : table.extras) {
    std::ranges::for_each(extras.recent, identify);
    std::ranges::for_each(extras.blocked, identify);
  }
  for (const auto& [extras, position] : table.lists_of_players) {
    std::string& list = table.extras[extras].attributes[position].text;
    std::vector<std::uint32_t> players;
    for (const absl::string_view mention : absl::StrSplit(list, '|', absl::SkipEmpty{}))
      players.push_back(ids[std::stoul(std::string{mention})]);
    list = fmt::to_string(fmt::join(players, "|"));
  }
}

}  // namespace

TicketRows read_ticket_rows(const TextFile& file, Vocabulary& vocabulary, const OnLine& on_line,
                            const ColumnNames& renamed) {
  TicketRows table;
  for (const Vocabulary::Mode& mode : vocabulary.modes) table.modes(mode.name);

  // The second bound keeps blank lines from claiming more than rows could.
  const auto rows = std::min<std::size_t>(
      static_cast<std::size_t>(std::ranges::count(file.text, '\n')), file.text.size() / 8);
  table.rows.reserve(rows);
  table.players.reserve(rows);

  const Table found = find_table(
      file,
      {{player_names.begin(), player_names.end()}, {rating_names.begin(), rating_names.end()}},
      renamed);
  const Columns columns{found.header, vocabulary, file.path, found.header_line};
  if (found.has_title)
    table.notices.push_back(
        fmt::format("all above the header on line {} is skipped", found.header_line));
  table.unused_columns = columns.unused;
  table.missing_columns = columns.missing;
  RowReader reader{found.rows, columns, vocabulary, table};
  for_each_csv_row(found.rows, [&](std::size_t line, std::span<const std::string> fields) {
    on_line(line);
    table.rows.push_back(reader.read(line, fields));
  });
  identify_players(table);
  return table;
}

}  // namespace muster::cli
