#include "formats/orc/checks.h"

#include <algorithm>
#include <list>
#include <memory>
#include <orc/OrcFile.hh>
#include <string>
#include <string_view>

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

// A field of a Protocol Buffers message, which holds either a number or bytes.
struct ProtoField {
  uint64_t number = 0;
  std::string_view bytes;
};

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

// The fields with this id. The ORC library has parsed the message and written it anew.
std::vector<ProtoField> ProtoFields(std::string_view message, uint64_t id) {
  std::vector<ProtoField> fields;
  while (!message.empty()) {
    const uint64_t tag = TakeVarint(message);
    ProtoField field;
    if (tag % 8 == 0) field.number = TakeVarint(message);
    const uint64_t fixed_size = tag % 8 == 1 ? 8 : tag % 8 == 5 ? 4 : 0;
    const uint64_t size = tag % 8 == 2 ? TakeVarint(message) : fixed_size;
    field.bytes = message.substr(0, size);
    message.remove_prefix(field.bytes.size());
    if (tag / 8 == id) fields.push_back(field);
  }
  return fields;
}

ProtoField LastProtoField(std::string_view message, uint64_t id) {
  const std::vector<ProtoField> fields = ProtoFields(message, id);
  return fields.empty() ? ProtoField() : fields.back();
}

// Iceberg and Paimon count days as they do in any format, whatever the footer says.
bool IsOfTable(const orc::Type& root) {
  return root.getSubtypeCount() > 0 && (root.getSubtype(0)->hasAttributeKey("iceberg.id") ||
                                        root.getSubtype(0)->hasAttributeKey("paimon.id"));
}

}  // namespace

OrcFooter OrcFooter::Of(const InputFile& file) {
  // The ids of `FileTail.footer`, and of fields within that, in orc_proto.proto.
  constexpr uint64_t kFooter = 2, kEncryption = 10, kVariants = 3, kRoot = 1, kCalendar = 11;
  constexpr uint64_t kUnknownCalendar = 0, kJulianGregorian = 1;
  const auto reader = orc::createReader(std::make_unique<Stream>(file), {});
  const orc::Type& root = reader->getType();
  const std::string tail = reader->getSerializedFileTail();
  const std::string_view footer = LastProtoField(tail, kFooter).bytes;
  const uint64_t calendar = LastProtoField(footer, kCalendar).number;
  const bool is_of_java = reader->getWriterId() == orc::ORC_JAVA_WRITER;
  OrcFooter found{.has_julian_dates =
                      !IsOfTable(root) && (calendar == kJulianGregorian ||
                                           (calendar == kUnknownCalendar && is_of_java))};
  for (const ProtoField& variant :
       ProtoFields(LastProtoField(footer, kEncryption).bytes, kVariants)) {
    const uint64_t id = LastProtoField(variant.bytes, kRoot).number;
    for (uint64_t i = 0; i < root.getSubtypeCount(); ++i) {
      const orc::Type& column = *root.getSubtype(i);
      if (id == 0 || (column.getColumnId() <= id && id <= column.getMaximumColumnId())) {
        found.encrypted_columns.push_back(static_cast<int>(i));
      }
    }
  }
  return found;
}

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
