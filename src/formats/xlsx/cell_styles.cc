#include "formats/xlsx/cell_styles.h"

#include <algorithm>
#include <map>
#include <string>

#include "formats/xlsx/xml_reader.h"
#include "support/base/text.h"

namespace lakepact::xlsx {
namespace {

// Excel allows 65,490.
constexpr size_t kMaxStyles = 1 << 20;
constexpr size_t kMaxPadding = 40;

// A workbook names these formats only by number. Those from 27 to 36 and from 50 on are the East
// Asian and Thai ones.
CellStyle BuiltInStyle(int64_t id) {
  const auto within = [id](int64_t first, int64_t last) { return id >= first && id <= last; };
  if (id == 46 || id == 79) return {.has_time = true, .is_duration = true};
  if (id == 22 || id == 77) return {.has_date = true, .has_time = true};
  if (within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80)) {
    return {.has_time = true};
  }
  // 34, 35, 52, 53, 55 and 56 are dates in some languages and times in others.
  if (within(34, 35) || within(52, 53) || within(55, 56)) return {.has_time = true};
  return {.has_date = within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81)};
}

// The format in lower case, without its literal text, colours, conditions and locales.
std::string CodesOf(std::string_view format) {
  std::string codes;
  while (!format.empty()) {
    const char first = format.front();
    size_t size = 1;
    if (first == '"' || first == '[') {
      size = std::min(format.find(first == '"' ? '"' : ']', 1), format.size() - 1) + 1;
      const bool is_elapsed =
          first == '[' && size > 2 && format.find_first_not_of("hmsHMS", 1) == size - 1;
      if (is_elapsed) codes += '[';
    } else if (first == '\\' || first == '_' || first == '*') {
      size = std::min<size_t>(2, format.size());
    } else if (EqualsIgnoreAsciiCase(format.substr(0, 7), "general")) {
      size = 7;
    } else {
      codes += first;
    }
    format.remove_prefix(size);
  }
  return AsciiLower(codes);
}

class StylesHandler final : public XmlHandler {
 public:
  explicit StylesHandler(const Package& package) : package_(package) {}

  // Conditional formats and named styles use the same elements, in other lists.
  void Start(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "numFmts") in_formats_ = true;
    if (name == "cellXfs") in_cell_styles_ = true;
    const int64_t id = ParseInt64(attributes["numFmtId"]).value_or(0);
    if (in_formats_ && name == "numFmt") formats_[id] = StyleOfFormat(attributes["formatCode"]);
    if (in_cell_styles_ && name == "xf") format_ids_.push_back(id);
    if (formats_.size() + format_ids_.size() > kMaxStyles) {
      ThrowDamaged(package_.path, "it has too many styles");
    }
  }

  void End(std::string_view name) override {
    if (name == "numFmts") in_formats_ = false;
    if (name == "cellXfs") in_cell_styles_ = false;
  }

  std::vector<CellStyle> Styles() const {
    std::vector<CellStyle> styles;
    styles.reserve(format_ids_.size());
    for (const int64_t id : format_ids_) {
      const auto own = formats_.find(id);
      styles.push_back(own == formats_.end() ? BuiltInStyle(id) : own->second);
    }
    return styles;
  }

 private:
  const Package& package_;
  bool in_formats_ = false;
  bool in_cell_styles_ = false;
  std::map<int64_t, CellStyle> formats_;
  std::vector<int64_t> format_ids_;
};

}  // namespace

CellStyle StyleOfFormat(std::string_view format) {
  if (format.size() > 1 && format.size() <= kMaxPadding &&
      format.find_first_not_of('0') == std::string_view::npos) {
    return {.padded_width = static_cast<uint8_t>(format.size())};
  }
  std::string codes = CodesOf(format);
  codes.resize(std::min(codes.find(';'), codes.size()));
  // Some writers leave a unit unquoted, as in `0 days`. A date has zeros only in `ss.000`.
  const size_t digit = codes.find_first_of("0#?");
  if (digit < codes.find_first_of("s[")) return {};
  const bool has_time = codes.find_first_of("hs[") != std::string::npos;
  // `m` is the minute beside an hour or a second, and otherwise the month.
  const bool has_date =
      codes.find_first_of("yd") != std::string::npos || (!has_time && codes.contains('m'));
  return {.has_date = has_date, .has_time = has_time, .is_duration = codes.contains('[')};
}

std::vector<CellStyle> ReadCellStyles(const Package& package, std::string_view part) {
  StylesHandler handler(package);
  XmlReader(package.Open(part), package.path, handler).ReadAll();
  return handler.Styles();
}

}  // namespace lakepact::xlsx
