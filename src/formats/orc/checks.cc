#include "formats/orc/checks.h"

#include <algorithm>
#include <list>
#include <memory>
#include <orc/OrcFile.hh>
#include <string>

namespace lakepact::datafile {
namespace {

constexpr uint64_t kRowsAtOnce = 4096;
constexpr uint64_t kMaxPrecision = 38;

class Stream final : public orc::InputStream {
 public:
  explicit Stream(const InputFile& file) : file_(file) {}

  uint64_t getLength() const override { return file_.size(); }
  uint64_t getNaturalReadSize() const override { return 128 << 10; }
  const std::string& getName() const override { return name_; }
  void read(void* out, uint64_t length, uint64_t offset) override {
    if (offset > getLength() ||
        file_.ReadAt(static_cast<int64_t>(offset), {static_cast<char*>(out), length}) != length) {
      throw orc::ParseError("the file ends early");
    }
  }

 private:
  const InputFile& file_;
  std::string name_ = "the file";
};

bool HasNullKey(const orc::ColumnVectorBatch* batch) {
  if (const auto* map = dynamic_cast<const orc::MapVectorBatch*>(batch)) {
    return (map->keys && map->keys->hasNulls) || HasNullKey(map->keys.get()) ||
           HasNullKey(map->elements.get());
  }
  if (const auto* list = dynamic_cast<const orc::ListVectorBatch*>(batch)) {
    return HasNullKey(list->elements.get());
  }
  if (const auto* choice = dynamic_cast<const orc::UnionVectorBatch*>(batch)) {
    return std::ranges::any_of(choice->children, HasNullKey);
  }
  const auto* record = dynamic_cast<const orc::StructVectorBatch*>(batch);
  return record != nullptr && std::ranges::any_of(record->fields, HasNullKey);
}

bool HoldsOversizedDecimal(const orc::Type& type) {
  for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    if (HoldsOversizedDecimal(*type.getSubtype(i))) return true;
  }
  return type.getKind() == orc::DECIMAL && type.getPrecision() > kMaxPrecision;
}

}  // namespace

bool HasOversizedDecimal(const InputFile& file) {
  return HoldsOversizedDecimal(orc::createReader(std::make_unique<Stream>(file), {})->getType());
}

bool HasNullMapKey(const InputFile& file, int64_t offset, const std::vector<int>& columns) {
  const auto reader = orc::createReader(std::make_unique<Stream>(file), {});
  orc::RowReaderOptions options;
  options.include(std::list<uint64_t>(columns.begin(), columns.end())).range(offset, 1);
  const auto rows = reader->createRowReader(options);
  const auto batch = rows->createRowBatch(kRowsAtOnce);
  while (rows->next(*batch)) {
    if (HasNullKey(batch.get())) return true;
  }
  return false;
}

}  // namespace lakepact::datafile
