#include "formats/xlsx/adapter.h"

#include "formats/input/archive.h"
#include "formats/xlsx/sheet_cursor.h"

namespace lakepact::source {
namespace {

class Xlsx final : public Adapter {
 public:
  bool Recognizes(const OpenFile& file) const override {
    return ReadBytes(*OpenContent(file), 4) == "PK\3\4" &&
           xlsx::OpenPackage(file).find("xl/workbook.xml") != nullptr;
  }

  Heading ReadHeading(const OpenFile& file, const TextOptions& options) const override {
    return xlsx::ReadSheetHeading(xlsx::OpenPackage(file), options);
  }

  std::unique_ptr<Cursor> Open(const OpenFile& file, const TextOptions& options,
                               const Selection& selection, Input& /*input*/) const override {
    return xlsx::OpenSheet(xlsx::OpenPackage(file), options, selection.columns);
  }

  // A zip archive ends in its directory, so no part can be found in one that is cut off.
  Ending FindEnding(const OpenFile& file, const TextOptions& /*options*/) const override {
    xlsx::OpenPackage(file).Open("_rels/.rels");
    return Ending::kWhole;
  }
};

}  // namespace

const Adapter& XlsxAdapter() {
  static const Xlsx kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
