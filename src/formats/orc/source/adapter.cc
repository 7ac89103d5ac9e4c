#include "formats/orc/source/adapter.h"

#include <memory>
#include <utility>

#include "formats/orc/checks.h"
#include "formats/typed/hybrid_calendar.h"
#include "formats/typed/whole_columns.h"

namespace lakepact::source {
namespace {

class JulianColumns final : public WholeColumns {
 public:
  using WholeColumns::WholeColumns;

  columnar::ArrayPtr Present(int /*column*/, const columnar::ArrayPtr& decoded) const override {
    return HybridCalendar{.dates = true}.Rebase(decoded);
  }
};

class OrcFiles final : public GroupedAdapter {
 public:
  // A CSV header may start with these letters too, as in ORCID. So they must also end the
  // postscript, after which comes only its length.
  bool Recognizes(const OpenFile& file) const override {
    if (!StartsWith(file, "ORC")) return false;
    const std::string end = LastBytes(*Seekable(file), 5);
    return end.starts_with("\3ORC");
  }

 protected:
  std::unique_ptr<GroupedFile> OpenGroups(const OpenFile& file) const override {
    const std::shared_ptr<const InputFile> content = Seekable(file);
    auto reader = datafile::OpenOrc(file.path, content);
    if (datafile::OrcFooter::Of(*content).has_julian_dates) {
      return std::make_unique<JulianColumns>(std::move(reader));
    }
    return std::make_unique<WholeColumns>(std::move(reader));
  }
};

}  // namespace

const Adapter& OrcAdapter() {
  static const OrcFiles kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
