#include "formats/xlsx/workbook.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "formats/xlsx/cell_text.h"
#include "formats/xlsx/xml_reader.h"
#include "lakepact/diagnostic.h"

namespace lakepact::xlsx {
namespace {

constexpr size_t kMaxParts = 100'000;

// The parts that one part refers to.
class Relationships final : public XmlHandler {
 public:
  // An empty `owner` stands for the package itself.
  Relationships(const Package& package, const std::filesystem::path& owner)
      : package_(package), folder_(owner.parent_path()) {
    const std::string name = folder_ / "_rels" / (owner.filename().string() + ".rels");
    XmlReader(package.Open(name), package.path, *this).ReadAll();
  }

  void Start(std::string_view name, const XmlAttributes& attributes) override {
    if (name != "Relationship") return;
    if (links_.size() == kMaxParts) ThrowDamaged(package_.path, "it has too many parts");
    // The strict and the transitional schema end the names of their types alike.
    const std::string_view type = attributes["Type"];
    links_[std::string(attributes["Id"])] = {
        .type = std::string(type.substr(type.rfind('/') + 1)),
        .part = (folder_ / attributes["Target"]).lexically_normal().relative_path()};
  }

  // Empty if there is none.
  std::string PartOfType(std::string_view type) const {
    const auto found =
        std::ranges::find_if(links_, [&](const auto& each) { return each.second.type == type; });
    return found == links_.end() ? "" : found->second.part;
  }

  std::string WorksheetWithId(std::string_view id) const {
    const auto found = links_.find(std::string(id));
    if (found == links_.end()) ThrowDamaged(package_.path, "one of its sheets is missing");
    return found->second.type == "worksheet" ? found->second.part : "";
  }

 private:
  struct Link {
    std::string type;
    std::string part;
  };

  const Package& package_;
  std::filesystem::path folder_;
  std::map<std::string, Link> links_;
};

class WorkbookHandler final : public XmlHandler {
 public:
  WorkbookHandler(const Relationships& links, Workbook& book) : links_(links), book_(book) {}

  void Start(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "workbookPr") {
      // An extension has an element of the same name, without this attribute.
      book_.counts_from_1904 |= attributes.IsTrue("date1904");
    } else if (name == "calcPr") {
      book_.awaits_calculation = attributes.IsTrue("fullCalcOnLoad");
    } else if (name == "sheet") {
      if (book_.sheets.size() == kMaxParts) {
        ThrowDamaged(book_.package.path, "it has too many sheets");
      }
      const std::string_view state = attributes["state"];
      book_.sheets.push_back({.name = Unescaped(std::string(attributes["name"])),
                              .part = links_.WorksheetWithId(attributes["id"]),
                              .is_hidden = !state.empty() && state != "visible"});
    }
  }

 private:
  const Relationships& links_;
  Workbook& book_;
};

}  // namespace

Workbook ReadWorkbook(Package package) {
  Workbook book{.package = std::move(package)};
  const std::string& path = book.package.path;
  const std::string main = Relationships(book.package, "").PartOfType("officeDocument");
  if (main.empty()) ThrowDamaged(path, "it holds no workbook");
  if (main.ends_with(".bin")) {
    throw Error(codes::kUnsupported, fmt::format("{} is a binary workbook (.xlsb)", path),
                "save it as an Excel Workbook (.xlsx)");
  }
  const Relationships links(book.package, main);
  WorkbookHandler handler(links, book);
  XmlReader(book.package.Open(main), path, handler).ReadAll();
  if (book.sheets.empty()) ThrowDamaged(path, "it holds no sheet");
  book.strings_part = links.PartOfType("sharedStrings");
  if (const std::string styles = links.PartOfType("styles"); !styles.empty()) {
    book.styles = ReadCellStyles(book.package, styles);
  }
  return book;
}

}  // namespace lakepact::xlsx
