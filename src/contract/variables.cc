#include "contract/variables.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>

#include "contract/codes.h"
#include "contract/odcs/odcs.h"
#include "contract/sql_dialect.h"
#include "contract/sql_text.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

// What a text is for, which decides how a value goes into it.
enum class Use { kSetting, kProse, kSql, kPlace, kGlob };

// The words that a rule's SQL has for its own table and column, and for what holds the table.
constexpr std::string_view kOwnNames = "object table model property column field dataset";
constexpr std::string_view kQualifiers = "schema project catalog database";

struct Mention {
  size_t length = 0;
  std::string_view name;
  std::optional<std::string_view> fallback;
  bool has_dollar = false;
};

std::optional<Mention> MentionAt(std::string_view text) {
  const size_t open = text.starts_with("${") ? 2 : static_cast<size_t>(text.starts_with('{'));
  if (open == 0) return std::nullopt;
  size_t end = open;
  while (end < text.size() &&
         (text[end] == '_' || std::isalnum(static_cast<unsigned char>(text[end])) != 0)) {
    ++end;
  }
  if (end == open || std::isdigit(static_cast<unsigned char>(text[open])) != 0) return std::nullopt;
  Mention mention{.name = text.substr(open, end - open), .has_dollar = open == 2};
  if (mention.has_dollar && text.substr(end).starts_with(":-")) {
    const size_t close = std::min(text.find('}', end), text.size());
    mention.fallback = text.substr(end + 2, close - end - 2);
    end = close;
  }
  if (!text.substr(end).starts_with('}')) return std::nullopt;
  mention.length = end + 1;
  return mention;
}

bool HoldsPlaceholder(std::string_view value) {
  for (; !value.empty(); value.remove_prefix(1)) {
    const std::optional<Mention> mention = MentionAt(value);
    const std::string name = mention ? AsciiLower(mention->name) : "";
    if (IsAmong(name, kOwnNames) || IsAmong(name, kQualifiers)) return true;
  }
  return false;
}

Use UseOf(const Node& mapping, std::string_view parent, std::string_view key, Use inherited) {
  if (IsAmong(parent, "rename mappings mapping columns aliases defaults")) return inherited;
  if (IsAmong(
          key,
          "description businessName businessImpact tags examples team roles support price owner "
          "contact title metadata environments extensions upstream downstream compliance "
          "implementation authoritativeDefinitions transformLogic transformDescription "
          "transformSourceObjects dataGranularityDescription synonyms context")) {
    return Use::kProse;
  }
  if (parent == "customProperties") {
    const std::string_view name = key == "value" ? mapping["property"].text() : key;
    const bool is_read = name.starts_with("lakelogic") || name.starts_with("lakepact");
    return is_read ? inherited : Use::kProse;
  }
  if (inherited == Use::kProse) return inherited;
  if (IsAmong(key, "query sql sql_duckdb filter key_expr aggregations")) return Use::kSql;
  if (IsAmong(parent, "source servers links") && IsAmong(key, "path location pattern")) {
    return Use::kGlob;
  }
  const bool is_place =
      parent == "servers" || (parent == "schema" && key == "physicalName") ||
      IsAmong(key, "path location table table_name dataset target target_path contract");
  return is_place ? Use::kPlace : inherited;
}

}  // namespace

class Variables::Filler {
 public:
  Filler(Variables& variables, const Node& root, Diagnostics& findings)
      : variables_(variables), root_(root), findings_(findings) {}

  // `key` is the nearest above `node`.
  Node Fill(const Node& node, std::string_view key, Use use) {
    if (node.is_sequence()) {
      std::vector<Node> items;
      for (const Node& item : node.items()) items.push_back(Fill(item, key, use));
      return Node::Sequence(std::move(items), node.origin());
    }
    if (node.is_mapping()) {
      std::vector<NodeEntry> entries;
      for (const auto& [name, value] : node.entries()) {
        const Use inner = UseOf(node, key, name.text(), use);
        if (inner == Use::kSql) dialect_ = key == "quality" ? DialectOfRule(node) : SqlDialect();
        entries.push_back({name, Fill(value, name.text(), inner)});
      }
      return Node::Mapping(std::move(entries), node.origin());
    }
    if (!node.text().contains('{')) return node;
    return Node::Scalar(node.kind(), use == Use::kSql ? FillSql(node, key) : FillText(node, use),
                        node.origin());
  }

 private:
  // The reader reports what is wrong with these settings.
  SqlDialect DialectOfRule(const Node& rule) {
    Diagnostics ignored;
    Reader reader(ignored);
    const auto settled = [](const Node& mapping) {
      const Node custom = Node::Scalar(Node::Kind::kString, "customProperties");
      const Node restored = odcs::RestoreKeys(Node::Mapping({{custom, mapping[custom.text()]}}));
      return Either(restored[kDialectKey], mapping[kDialectKey]);
    };
    std::vector<Server> servers = odcs::ReadServers(root_["servers"], reader);
    for (Server& server : servers) {
      for (std::string* const text : {&server.name, &server.type, &server.environment}) {
        *text = FillText(Node::Scalar(Node::Kind::kString, *text), Use::kProse);
      }
    }
    return DialectOf(servers, FillText(Either(settled(rule), settled(root_)), Use::kProse));
  }

  std::optional<std::string_view> Value(const Mention& mention, const Node& node, Use use,
                                        bool needed) {
    const std::string name(mention.name);
    const auto found = variables_.values_.find(name);
    variables_.used_.insert(name);
    if (found != variables_.values_.end() && (!found->second.empty() || !mention.fallback)) {
      return found->second;
    }
    if (!mention.fallback && needed) {
      variables_.unset_.push_back({name, node.origin(), use == Use::kPlace || use == Use::kGlob});
    }
    return mention.fallback;
  }

  std::string FillText(const Node& node, Use use) {
    const bool takes_bare_braces = use == Use::kPlace || use == Use::kGlob;
    std::string text;
    for (std::string_view rest = node.text(); !rest.empty();) {
      const std::optional<Mention> mention = MentionAt(rest);
      const size_t length = mention ? mention->length : 1;
      const auto value = mention && (mention->has_dollar || takes_bare_braces)
                             ? Value(*mention, node, use, use != Use::kProse)
                             : std::nullopt;
      // A default is the contract's own text, and may be a glob.
      if (value && use == Use::kGlob && value != mention->fallback) {
        text += EscapeGlob(*value);
      } else {
        text += value.value_or(rest.substr(0, length));
      }
      rest.remove_prefix(length);
    }
    return text;
  }

  std::optional<std::string_view> SqlValue(const Mention& mention, const Node& node,
                                           std::string_view key, bool in_quotes) {
    const std::string word = AsciiLower(mention.name);
    const bool is_qualifier = IsAmong(word, kQualifiers);
    if (!mention.fallback && (IsAmong(word, kOwnNames) || (is_qualifier && key == "query"))) {
      return std::nullopt;
    }
    // In quotes, bare braces may well belong to a pattern, as in \p{L}.
    return Value(mention, node, Use::kSql, !is_qualifier && (mention.has_dollar || !in_quotes));
  }

  std::string FillSql(const Node& node, std::string_view key) {
    SqlText sql(dialect_);
    for (std::string_view rest = node.text(); !rest.empty();) {
      const std::optional<Mention> mention = MentionAt(rest);
      if (!mention) {
        sql.Copy(rest);
        continue;
      }
      const auto value = SqlValue(*mention, node, key, sql.in_quotes());
      const std::string_view written = rest.substr(0, mention->length);
      rest.remove_prefix(mention->length);
      if (!value) {
        sql.text() += written;
      } else if (HoldsPlaceholder(*value) || !sql.Insert(*value, rest)) {
        findings_.Add(At(node.origin(),
                         {.code = codes::kInvalidValue,
                          .message = fmt::format("the value of {} would change the SQL around it",
                                                 mention->name),
                          .hint = "give a value without braces, or put the variable in quotes"}));
      }
    }
    return std::move(sql.text());
  }

  Variables& variables_;
  const Node& root_;
  Diagnostics& findings_;
  /// Of the SQL that is being filled.
  SqlDialect dialect_;
};

Node Variables::Fill(const Node& root, Diagnostics& findings) {
  return Filler(*this, root, findings).Fill(root, "", Use::kSetting);
}

std::vector<std::string> Variables::Unused() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : values_) {
    if (!used_.contains(name)) names.push_back(name);
  }
  return names;
}

std::string Variables::Suggest(std::string_view name) const {
  const std::vector<std::string_view> names(used_.begin(), used_.end());
  return SuggestClosest(name, names);
}

std::optional<std::string> FindVariable(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const auto mention = MentionAt(text)) return std::string(mention->name);
  }
  return std::nullopt;
}

Diagnostic UnsetVariable(std::string_view name, const Origin& origin) {
  return At(origin, {.code = codes::kUnsetVariable,
                     .message = fmt::format("the variable {} has no value", name),
                     .hint = fmt::format("pass --var {}=VALUE", name)});
}

std::string EscapeGlob(std::string_view text) {
  std::string glob;
  for (const char c : text) {
    glob += std::string_view("*?[").contains(c) ? fmt::format("[{}]", c) : std::string(1, c);
  }
  return glob;
}

}  // namespace lakepact::contract
