#include "check/rules/read_columns.h"

#include <algorithm>
#include <cctype>

#include "support/base/text.h"

namespace lakepact::rules {

bool Mentions(std::string_view sql, std::string_view name) {
  const std::string text = AsciiLower(sql);
  const std::string word = AsciiLower(name);
  const auto in_word = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !in_word(at - 1)) && !in_word(at + word.size())) return true;
  }
  return false;
}

bool Reads(const contract::Rule& rule, const cast::FieldRef* owner, const cast::FieldRef& column) {
  const bool owns = owner != nullptr && owner->path.front() == column.path.front();
  if (rule.kind != contract::RuleKind::kSql) {
    return rule.columns.empty() ? owns : std::ranges::contains(rule.columns, column.name);
  }
  return (owns && rule.sql.text.contains('{')) || Mentions(rule.sql.text, column.name);
}

}  // namespace lakepact::rules
