#include "contract/text_format.h"

#include <fmt/format.h>
#include <algorithm>
#include <type_traits>
#include <utility>

#include "contract/epoch.h"
#include "contract/reader.h"
#include "contract/rounding.h"
#include "contract/spelled_values.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

constexpr std::string_view kMatchNames[] = {"default", "exact",    "equal",
                                            "subset",  "superset", "partial"};
constexpr std::string_view kFormNames[] = {
    "plain",         "year",           "yearmonth", "duration", "geopoint",
    "geopointArray", "geopointObject", "geojson",   "topojson", "base64"};

Names NamesOf(FieldsMatch) { return kMatchNames; }
Names NamesOf(ValueForm) { return kFormNames; }

// Each calls `visit` with a setting's key and member, so that one list serves to read and to write.
template <typename Visit>
void ForEachSetting(std::type_identity<Dialect>, Visit visit) {
  visit("delimiter", &Dialect::delimiter);
  visit("lineTerminator", &Dialect::line_terminator);
  visit("quoteChar", &Dialect::quote_char);
  visit("doubleQuote", &Dialect::double_quote);
  visit("escapeChar", &Dialect::escape_char);
  visit("nullSequence", &Dialect::null_sequence);
  visit("skipInitialSpace", &Dialect::skip_initial_space);
  visit("header", &Dialect::header);
  visit("headerRows", &Dialect::header_rows);
  visit("headerJoin", &Dialect::header_join);
  visit("commentChar", &Dialect::comment_char);
  visit("commentRows", &Dialect::comment_rows);
  visit("skipBlankRows", &Dialect::skip_blank_rows);
  visit("property", &Dialect::property);
  visit("itemType", &Dialect::item_type);
  visit("itemKeys", &Dialect::item_keys);
  visit("sheetName", &Dialect::sheet_name);
  visit("sheetNumber", &Dialect::sheet_number);
  visit("table", &Dialect::table);
  visit("member", &Dialect::member);
}

template <typename Visit>
void ForEachSetting(std::type_identity<TextFormat>, Visit visit) {
  visit("path", &TextFormat::paths);
  visit("data", &TextFormat::data);
  visit("format", &TextFormat::format);
  visit("compression", &TextFormat::compression);
  visit("encoding", &TextFormat::encoding);
  visit("dialect", &TextFormat::dialect);
  visit("missingValues", &TextFormat::missing_values);
  visit("fieldsMatch", &TextFormat::fields_match);
  visit("decimalChar", &TextFormat::decimal_char);
  visit("dateFormat", &TextFormat::date_format);
  visit("nullValues", &TextFormat::null_values);
  visit("numberUnits", &TextFormat::number_units);
  visit("ledgerSigns", &TextFormat::ledger_signs);
  visit("rounding", &TextFormat::rounding);
}

template <typename Visit>
void ForEachSetting(std::type_identity<FieldSpelling>, Visit visit) {
  visit("missingValues", &FieldSpelling::missing_values);
  visit("decimalChar", &FieldSpelling::decimal_char);
  visit("groupChar", &FieldSpelling::group_char);
  visit("bareNumber", &FieldSpelling::bare_number);
  visit("trueValues", &FieldSpelling::true_values);
  visit("falseValues", &FieldSpelling::false_values);
  visit("strptime", &FieldSpelling::strptime);
  visit("listDelimiter", &FieldSpelling::list_delimiter);
  visit("form", &FieldSpelling::form);
}

template <typename Settings>
Names KeysOf() {
  static const std::vector<std::string_view> keys = [] {
    std::vector<std::string_view> found;
    ForEachSetting(std::type_identity<Settings>(),
                   [&](std::string_view key, auto) { found.push_back(key); });
    return found;
  }();
  return keys;
}

// Sets a setting from a node that has a value.
struct SettingReader {
  template <typename Settings>
  Settings All(const Node& mapping) {
    Settings settings{.written = {mapping}};
    ForEachSetting(std::type_identity<Settings>(), [&](std::string_view key, auto member) {
      if (mapping[key].has_value()) Read(mapping[key], settings.*member);
    });
    return settings;
  }

  void Read(const Node& node, std::string& out) { out = reader.Text(node); }
  void Read(const Node& node, bool& out) { out = reader.Bool(node).value_or(out); }
  void Read(const Node& node, int64_t& out) { out = reader.Integer(node, 1).value_or(out); }
  static void Read(const Node& node, InlineData& out) { out.node = node; }

  template <typename T>
  void Read(const Node& node, std::optional<T>& out) {
    Read(node, out.emplace());
  }

  // A lone value is a list of one, and an entry may be a labelled `value`.
  template <typename T>
  void Read(const Node& node, std::vector<T>& out) {
    out.clear();
    for (const Node& item : node.is_scalar() ? std::span(&node, 1) : reader.List(node)) {
      const Node& value = Either(item["value"], item);
      if (value.has_value()) Read(value, out.emplace_back());
    }
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  void Read(const Node& node, Enum& out) {
    out = static_cast<Enum>(reader.Choice(node, NamesOf(out), "a known setting").value_or(0));
  }

  void Read(const Node& node, Dialect& out) {
    static constexpr std::string_view kDescriptive[] = {
        "$schema", "csvddfVersion", "caseSensitiveHeader", "name", "title", "description"};
    if (!reader.IsMapping(node)) return;
    reader.CheckKeys(node, {.enforced = KeysOf<Dialect>(), .descriptive = kDescriptive});
    out = All<Dialect>(node);
  }

  Reader& reader;
};

struct SettingWriter {
  template <typename Settings>
  static Node All(const Settings& settings) {
    const Settings defaults;
    std::vector<NodeEntry> entries;
    ForEachSetting(std::type_identity<Settings>(), [&](const char* key, auto member) {
      if (settings.*member == defaults.*member) return;
      entries.push_back({Write(std::string(key)), Write(settings.*member)});
    });
    return entries.empty() ? Node() : Node::Mapping(std::move(entries));
  }

  static Node Write(const std::string& text) { return Node::Scalar(Node::Kind::kString, text); }
  static Node Write(bool flag) { return Node::Scalar(Node::Kind::kBool, fmt::to_string(flag)); }
  static Node Write(int64_t n) { return Node::Scalar(Node::Kind::kInteger, fmt::to_string(n)); }
  static Node Write(const InlineData& data) { return data.node; }
  static Node Write(const Dialect& dialect) { return All(dialect); }

  template <typename T>
  static Node Write(const std::optional<T>& value) {
    return Write(*value);
  }

  template <typename T>
  static Node Write(const std::vector<T>& values) {
    std::vector<Node> items;
    items.reserve(values.size());
    for (const T& value : values) items.push_back(Write(value));
    return Node::Sequence(std::move(items));
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  static Node Write(Enum value) {
    return Write(std::string(NamesOf(value)[static_cast<size_t>(value)]));
  }
};

}  // namespace

bool operator==(const InlineData& a, const InlineData& b) {
  const auto same = [](const Node& x, const Node& y) { return InlineData{x} == InlineData{y}; };
  const auto same_entry = [&](const NodeEntry& x, const NodeEntry& y) {
    return x.key.text() == y.key.text() && same(x.value, y.value);
  };
  return a.node.kind() == b.node.kind() && a.node.text() == b.node.text() &&
         std::ranges::equal(a.node.items(), b.node.items(), same) &&
         std::ranges::equal(a.node.entries(), b.node.entries(), same_entry);
}

TextFormat ReadTextFormat(const Node& mapping, Reader& reader) {
  auto format = SettingReader{reader}.All<TextFormat>(mapping);
  format.format = AsciiLower(format.format);
  if (!format.decimal_char.empty() && format.decimal_char != "." && format.decimal_char != ",") {
    reader.Fail(mapping["decimalChar"], codes::kInvalidValue,
                "the decimalChar of a whole input is a point or a comma",
                "set any other character on each property");
  }
  if (const auto way = reader.Choice(mapping["rounding"], kRoundingNames, "a way of rounding")) {
    format.rounding = kRoundingNames[*way];
  }
  try {
    const std::string& dates = format.date_format;
    if (!dates.empty() && !EpochNamed(dates)) ReadDateFormat(dates);
  } catch (const Error& error) {
    reader.Fail(mapping["dateFormat"], error.code(), error.what(), error.diagnostic().hint);
  }
  return format;
}

FieldSpelling ReadFieldSpelling(const Node& mapping, Reader& reader) {
  auto spelling = SettingReader{reader}.All<FieldSpelling>(mapping);
  if (spelling.decimal_char.empty() || spelling.decimal_char == spelling.group_char) {
    reader.Fail(Either(mapping["decimalChar"], mapping["groupChar"]), codes::kInvalidValue,
                "the decimal point needs a character of its own",
                "set decimalChar to one that is not the groupChar");
  }
  return spelling;
}

bool StatesMarks(const FieldSpelling& spelling) {
  return spelling.decimal_char != "." || !spelling.group_char.empty() ||
         spelling.written.node["decimalChar"].has_value();
}

Names TextFormatKeys() { return KeysOf<TextFormat>(); }
Names FieldSpellingKeys() { return KeysOf<FieldSpelling>(); }

Node WriteTextFormat(const TextFormat& format) { return SettingWriter::All(format); }
Node WriteFieldSpelling(const FieldSpelling& spelling) { return SettingWriter::All(spelling); }

}  // namespace lakepact::contract
