#include "contract/reader_options.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/reader.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

class OptionReader {
 public:
  OptionReader(Asset& asset, std::string_view owner, Diagnostics& findings)
      : asset_(asset), owner_(owner), reader_(findings) {}

  void Read(const NodeEntry& option) {
    name_ = AsciiLower(option.key.text());
    std::erase(name_, '_');
    const Node& value = option.value;
    if (!value.has_value() || ReadLayout(value) || ReadSpelling(value)) return;
    // These ask for what happens anyway.
    if (Is("inferschema multiline")) return;
    if (Is("recursivefilelookup") && reader_.Flag(value)) return;
    reader_.Fail(option.key, codes::kUnsupported,
                 fmt::format("{}.{} is not supported", owner_, option.key.text()),
                 "remove it; the options are sep, header, encoding, quote, escape, comment, "
                 "skip_rows, nullValue, decimal, thousands, numberUnits, ledgerSigns, dateFormat, "
                 "timestampFormat, rounding and the keys of a Data Package dialect");
  }

  void Finish() {
    FinishDialect();
    if (!numbers_.written.node.has_value()) return;
    if (numbers_.decimal_char.empty() || numbers_.decimal_char == numbers_.group_char) {
      reader_.Fail(numbers_.written.node, codes::kInvalidValue,
                   "the decimal point needs a character of its own",
                   "set decimal to one that is not that of thousands");
    }
    if (states_decimal_ && (numbers_.decimal_char == "." || numbers_.decimal_char == ",")) {
      asset_.text_format.decimal_char = numbers_.decimal_char;
    }
    for (Field& field : asset_.fields) {
      const TypeKind kind = field.type.kind;
      if (field.spelling.written.node.has_value()) continue;
      if (kind == TypeKind::kInteger || kind == TypeKind::kFloat || kind == TypeKind::kDecimal) {
        field.spelling = numbers_;
      }
    }
  }

 private:
  static constexpr int64_t kMaxSkipped = 1000;

  bool Is(std::string_view names) const { return IsAmong(name_, names); }

  // A lone value is a list of one.
  std::vector<std::string> Texts(const Node& value) {
    const auto items = value.is_scalar() ? std::span(&value, 1) : reader_.List(value);
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const Node& item : items) texts.push_back(reader_.Text(item));
    return texts;
  }

  // Reads `value` as the setting `key` of a Data Package dialect.
  void SetDialect(std::string key, const Node& value) {
    Node name = Node::Scalar(Node::Kind::kString, std::move(key), value.origin());
    std::erase_if(dialect_, [&](const NodeEntry& entry) { return entry.key == name; });
    dialect_.push_back({std::move(name), value});
  }

  bool ReadLayout(const Node& value) {
    static constexpr std::pair<const char*, std::string_view> kDialect[] = {
        {"header", "header hasheader"},
        {"quoteChar", "quote quotechar"},
        {"doubleQuote", "doublequote"},
        {"escapeChar", "escape escapechar"},
        {"commentChar", "comment commentchar commentprefix"},
        {"commentRows", "commentrows"},
        {"skipBlankRows", "skipblankrows"},
        {"headerRows", "headerrows"},
        {"headerJoin", "headerjoin"},
        {"lineTerminator", "linesep lineterminator eolchar"},
        {"skipInitialSpace", "skipinitialspace ignoreleadingwhitespace"},
        {"sheetName", "sheet sheetname"},
        {"sheetNumber", "sheetnumber sheetid"},
        {"member", "member"},
        {"property", "property"},
        {"itemType", "itemtype"},
        {"itemKeys", "itemkeys"}};
    const auto* const known =
        std::ranges::find_if(kDialect, [&](const auto& each) { return Is(each.second); });
    if (known != std::end(kDialect)) {
      SetDialect(known->first, value);
    } else if (Is("sep separator delimiter delim")) {
      SetDialect("delimiter",
                 value.text() == "\\t" ? Node::Scalar(Node::Kind::kString, "\t") : value);
    } else if (Is("skiprows skip")) {
      skipped_ = reader_.Integer(value, 0, kMaxSkipped).value_or(0);
    } else if (Is("encoding charset")) {
      asset_.text_format.encoding = reader_.Text(value);
    } else if (Is("nullvalue nullvalues navalues nullstr missingvalues")) {
      asset_.text_format.missing_values.emplace(1).append_range(Texts(value));
    } else if (Is("numberunits")) {
      asset_.text_format.number_units = Texts(value);
    } else if (Is("ledgersigns")) {
      asset_.text_format.ledger_signs = reader_.Flag(value);
    } else if (Is("rounding")) {
      const Node key = Node::Scalar(Node::Kind::kString, "rounding");
      asset_.text_format.rounding = ReadTextFormat(Node::Mapping({{key, value}}), reader_).rounding;
    } else {
      return false;
    }
    return true;
  }

  bool ReadSpelling(const Node& value) {
    if (Is("decimal decimalchar decimalseparator")) {
      numbers_.decimal_char = reader_.Text(value);
      states_decimal_ = true;
    } else if (Is("decimalcomma")) {
      numbers_.decimal_char = reader_.Flag(value) ? "," : ".";
      states_decimal_ = true;
    } else if (Is("thousands groupchar")) {
      numbers_.group_char = reader_.Text(value);
    } else if (Is("barenumber")) {
      numbers_.bare_number = reader_.Flag(value);
    } else if (Is("dateformat timestampformat")) {
      SetFormat(Is("dateformat") ? TypeKind::kDate : TypeKind::kTimestamp, value);
      return true;
    } else {
      return false;
    }
    numbers_.written.node = value;
    return true;
  }

  void SetFormat(TypeKind kind, const Node& value) {
    const std::optional<Literal> format = reader_.Scalar(value);
    for (Field& field : asset_.fields) {
      if (field.type.kind != kind || field.constraints.format || !field.spelling.strptime.empty())
        continue;
      if (value.text().contains('%')) {
        field.spelling.strptime = value.text();
      } else {
        field.constraints.format = format;
      }
    }
  }

  // What the options leave open stays as an ODCS custom property has it.
  void FinishDialect() {
    Dialect& dialect = asset_.text_format.dialect;
    for (const NodeEntry& entry : dialect.written.node.entries()) {
      if (!std::ranges::contains(dialect_, entry.key, &NodeEntry::key)) dialect_.push_back(entry);
    }
    if (!dialect_.empty()) {
      const Node key = Node::Scalar(Node::Kind::kString, "dialect");
      Dialect read =
          ReadTextFormat(Node::Mapping({{key, Node::Mapping(dialect_)}}), reader_).dialect;
      // A command may have settled these, which no key then states.
      if (!read.skip_blank_rows.has_value()) read.skip_blank_rows = dialect.skip_blank_rows;
      read.doubts_blank_rows = dialect.doubts_blank_rows;
      dialect = std::move(read);
    }
    if (dialect.header) {
      for (int64_t& row : dialect.header_rows) row += skipped_;
    } else {
      for (int64_t row = 1; row <= skipped_; ++row) dialect.comment_rows.push_back(row);
    }
  }

  Asset& asset_;
  std::string_view owner_;
  Reader reader_;
  std::string name_;
  std::vector<NodeEntry> dialect_;
  int64_t skipped_ = 0;
  FieldSpelling numbers_;
  bool states_decimal_ = false;
};

}  // namespace

void ApplyReaderOptions(Asset& asset, Diagnostics& findings) {
  if (!asset.execution.source) return;
  OptionReader reader(asset, "source.options", findings);
  for (const NodeEntry& option : asset.execution.source->options.entries()) reader.Read(option);
  reader.Finish();
}

// The options for numbers and dates go to the fields of those types, so one of each stands in.
TextFormat LinkFormat(const Link& link, Diagnostics& findings) {
  Asset asset{.fields = {{.type = {.kind = TypeKind::kFloat}},
                         {.type = {.kind = TypeKind::kTimestamp}},
                         {.type = {.kind = TypeKind::kDate}}}};
  OptionReader reader(asset, "links.options", findings);
  for (const NodeEntry& option : link.options.entries()) reader.Read(option);
  reader.Finish();
  TextFormat format = std::move(asset.text_format);
  const FieldSpelling& numbers = asset.fields.front().spelling;
  if (format.decimal_char.empty() && numbers.group_char == ",") format.decimal_char = ".";
  if (!numbers.bare_number || (numbers.decimal_char != "." && numbers.decimal_char != ",")) {
    Reader(findings).Fail(link.options, codes::kUnsupported,
                          "a link has no declared fields, which these options for numbers need",
                          "use a point or a comma as decimal, and name units with numberUnits");
  }
  for (const Field& field : asset.fields) {
    if (!field.spelling.strptime.empty()) format.date_format = field.spelling.strptime;
    if (field.constraints.format) format.date_format = field.constraints.format->text;
  }
  format.null_values = std::exchange(format.missing_values, {}).value_or(format.null_values);
  std::erase(format.null_values, "");
  return format;
}

}  // namespace lakepact::contract
