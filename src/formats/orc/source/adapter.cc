#include "formats/orc/source/adapter.h"

#include <memory>

#include "formats/typed/whole_columns.h"

namespace lakepact::source {
namespace {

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
    return std::make_unique<WholeColumns>(datafile::OpenOrc(file.path, Seekable(file)));
  }
};

}  // namespace

const Adapter& OrcAdapter() {
  static const OrcFiles kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
