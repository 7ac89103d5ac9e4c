#include "lake/rows/value_checks.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <fmt/format.h>
#include <algorithm>
#include <memory>
#include <utility>

#include "lake/rows/columns.h"
#include "lake/write/commit.h"

namespace lakepact::table {
namespace {

// Checks one node of a column. Only the values that a row reaches count: those under a null parent
// or outside a slice, and a dictionary's unused entries, are never written.
class Checker {
 public:
  Checker(std::string path, const arrow::Array& values, const DataType& type)
      : path_(std::move(path)), values_(values), type_(type) {
    for (size_t i = 0; i < type.children.size(); ++i) {
      auto child =
          std::make_unique<Checker>(ChildPath(path_, type, i), Child(i), type.children[i].type);
      if (child->needed()) children_.push_back(std::move(child));
    }
  }

  bool needed() const {
    return (!type_.nullable && values_.null_count() > 0) || HasLength() || IsCoarse() ||
           !children_.empty();
  }

  void Check(int64_t begin, int64_t end) const {
    for (int64_t row = begin; row < end; ++row) {
      if (values_.IsValid(row)) {
        CheckValue(row);
      } else if (!type_.nullable) {
        Reject("a null");
      }
    }
  }

 private:
  bool HasLength() const { return (IsText(type_) || IsBytes(type_)) && type_.length < kMaxLength; }
  bool IsCoarse() const { return IsTimestamp(type_) && type_.precision < 6; }

  template <typename ArrayType>
  const ArrayType& As() const {
    return static_cast<const ArrayType&>(values_);
  }

  const arrow::Array& Child(size_t index) const {
    if (type_.root == TypeRoot::kRow) return *As<arrow::StructArray>().field(index);
    if (type_.root == TypeRoot::kArray) return *As<arrow::ListArray>().values();
    return *static_cast<const arrow::StructArray&>(*As<arrow::ListArray>().values()).field(index);
  }

  std::string_view Bytes(int64_t row) const {
    if (values_.type_id() != arrow::Type::DICTIONARY) return As<arrow::BinaryArray>().GetView(row);
    const auto& encoded = As<arrow::DictionaryArray>();
    return static_cast<const arrow::BinaryArray&>(*encoded.dictionary())
        .GetView(encoded.GetValueIndex(row));
  }

  bool IsTooLong(std::string_view bytes) const {
    if (std::ssize(bytes) <= type_.length) return false;
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    return IsBytes(type_) || std::ranges::count_if(bytes, starts_character) > type_.length;
  }

  void CheckValue(int64_t row) const {
    if (HasLength() && IsTooLong(Bytes(row))) Reject("a value that is too long");
    if (IsCoarse() &&
        As<arrow::TimestampArray>().Value(row) % (type_.precision == 5 ? 10 : 100) != 0) {
      Reject("a value with too many digits after the second");
    }
    for (const auto& child : children_) {
      if (type_.root == TypeRoot::kRow) {
        child->Check(row, row + 1);
      } else {
        child->Check(As<arrow::ListArray>().value_offset(row),
                     As<arrow::ListArray>().value_offset(row + 1));
      }
    }
  }

  [[noreturn]] void Reject(std::string_view what) const {
    throw Error(
        codes::kSchemaMismatch,
        fmt::format("\"{}\" holds {} for the table's type {}", path_, what, ToString(type_)),
        "state the limit in the contract, so that such rows are quarantined");
  }

  std::string path_;
  const arrow::Array& values_;
  const DataType& type_;
  std::vector<std::unique_ptr<Checker>> children_;
};

}  // namespace

void CheckValues(const arrow::Array& values, const DataField& column) {
  const Checker checker(column.name, values, column.type);
  if (checker.needed()) checker.Check(0, values.length());
}

}  // namespace lakepact::table
