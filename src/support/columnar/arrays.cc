#include "support/columnar/arrays.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/util/bitmap_ops.h>
#include <algorithm>
#include <iterator>

#include "support/columnar/status.h"

namespace lakepact::columnar {
namespace {

void Clear(arrow::Buffer& bitmap, const Rows& rows, int64_t offset = 0) {
  for (const int32_t row : rows) arrow::bit_util::ClearBit(bitmap.mutable_data(), offset + row);
}

std::shared_ptr<arrow::Buffer> AllSet(int64_t length) {
  std::shared_ptr<arrow::Buffer> bitmap = Unwrap(arrow::AllocateBitmap(length));
  std::fill_n(bitmap->mutable_data(), bitmap->size(), 0xFF);
  return bitmap;
}

template <typename List>
void SplitList(const arrow::Array& array, NestedParts& parts) {
  const auto& list = static_cast<const List&>(array);
  parts.offsets.assign(list.length() + 1, 0);
  for (int64_t i = 0; i < list.length(); ++i) {
    const int64_t size = list.IsValid(i) ? list.value_length(i) : 0;
    parts.offsets[i + 1] = parts.offsets[i] + static_cast<int32_t>(size);
  }
  // Arrow cannot make an empty array of a type that holds an extension, such as a UUID.
  parts.children = {parts.offsets.back() == 0 ? list.values()->Slice(0, 0)
                                              : Unwrap(list.Flatten())};
}

}  // namespace

Rows Union(const Rows& a, const Rows& b) {
  Rows result;
  std::ranges::set_union(a, b, std::back_inserter(result));
  return result;
}

Rows Difference(const Rows& a, const Rows& b) {
  if (b.empty()) return a;
  Rows result;
  std::ranges::set_difference(a, b, std::back_inserter(result));
  return result;
}

Rows NullRows(const arrow::Array& array) {
  // One spare slot lets the loop write first and count after, without a branch.
  Rows rows(array.null_count() + 1);
  size_t count = 0;
  if (const uint8_t* const validity = array.null_bitmap_data(); validity && rows.size() > 1) {
    for (int64_t i = 0, length = array.length(), offset = array.offset(); i < length; ++i) {
      rows[count] = static_cast<int32_t>(i);
      count += arrow::bit_util::GetBit(validity, offset + i) ? 0 : 1;
    }
  } else {
    for (; count + 1 < rows.size(); ++count) rows[count] = static_cast<int32_t>(count);
  }
  rows.resize(count);
  return rows;
}

ArrayPtr Nulls(const TypePtr& type, int64_t length) {
  return Unwrap(arrow::MakeArrayOfNull(type, length));
}

ArrayPtr TextArray(const std::vector<std::string_view>& values) {
  arrow::StringBuilder builder;
  for (const std::string_view value : values) Check(builder.Append(value));
  return Unwrap(builder.Finish());
}

ArrayPtr Plain(const ArrayPtr& array) {
  switch (array->type_id()) {
    case arrow::Type::DICTIONARY: {
      const auto& encoded = static_cast<const arrow::DictionaryArray&>(*array);
      return Unwrap(arrow::compute::Take(*Plain(encoded.dictionary()), *encoded.indices()));
    }
    case arrow::Type::EXTENSION:
      return Plain(static_cast<const arrow::ExtensionArray&>(*array).storage());
    case arrow::Type::LARGE_STRING:
    case arrow::Type::STRING_VIEW:
      return Unwrap(arrow::compute::Cast(*array, arrow::utf8()));
    case arrow::Type::LARGE_BINARY:
    case arrow::Type::BINARY_VIEW:
    case arrow::Type::FIXED_SIZE_BINARY:
      return Unwrap(arrow::compute::Cast(*array, arrow::binary()));
    default:
      return array;
  }
}

ArrayPtr TryCast(const ArrayPtr& array, const TypePtr& type) {
  if (array->type()->Equals(type)) return array;
  return arrow::compute::Cast(*array, type).ValueOr(nullptr);
}

ArrayPtr Take(const ArrayPtr& array, const Rows& rows) {
  const arrow::Int32Array indexes(std::ssize(rows), arrow::Buffer::Wrap(rows));
  return Unwrap(arrow::compute::Take(*array, indexes));
}

ArrayPtr AllBut(const Rows& dropped, int64_t length) {
  const auto bitmap = AllSet(length);
  Clear(*bitmap, dropped);
  return std::make_shared<arrow::BooleanArray>(length, bitmap);
}

ArrayPtr Keep(const ArrayPtr& array, const ArrayPtr& filter) {
  return Unwrap(arrow::compute::Filter(array, filter)).make_array();
}

std::shared_ptr<arrow::Buffer> Validity(const arrow::Array& array, const Rows& also_null) {
  if (array.null_count() == 0 && also_null.empty()) return nullptr;
  const auto bitmap = AllSet(array.length());
  if (array.null_count() > 0) {
    arrow::internal::CopyBitmap(array.null_bitmap_data(), array.offset(), array.length(),
                                bitmap->mutable_data(), 0);
  }
  Clear(*bitmap, also_null);
  return bitmap;
}

ArrayPtr WithNulls(const ArrayPtr& array, const Rows& rows) {
  if (rows.empty()) return array;
  const auto data = array->data()->Copy();
  data->buffers[0] = AllSet(data->offset + data->length);
  Clear(*data->buffers[0], Union(NullRows(*array), rows), data->offset);
  data->null_count = arrow::kUnknownNullCount;
  return arrow::MakeArray(data);
}

NestedParts Split(const ArrayPtr& array) {
  NestedParts parts{.length = array->length(), .validity = Validity(*array)};
  switch (array->type_id()) {
    case arrow::Type::STRUCT:
      parts.children = Unwrap(static_cast<const arrow::StructArray&>(*array).Flatten());
      break;
    case arrow::Type::MAP: {
      const auto data = array->data()->Copy();
      data->type = arrow::list(array->type()->field(0));
      SplitList<arrow::ListArray>(arrow::ListArray(data), parts);
      parts.children = Split(parts.children.front()).children;
      break;
    }
    case arrow::Type::LARGE_LIST:
      SplitList<arrow::LargeListArray>(*array, parts);
      break;
    case arrow::Type::FIXED_SIZE_LIST:
      SplitList<arrow::FixedSizeListArray>(*array, parts);
      break;
    case arrow::Type::LIST:
      SplitList<arrow::ListArray>(*array, parts);
      break;
    default:
      throw Error(codes::kUnsupported, "cannot read values of type " + array->type()->ToString());
  }
  return parts;
}

ArrayPtr Assemble(const TypePtr& type, const NestedParts& parts) {
  arrow::ArrayDataVector children;
  for (const ArrayPtr& child : parts.children) children.push_back(child->data());
  arrow::BufferVector buffers = {parts.validity};
  if (type->id() != arrow::Type::STRUCT)
    buffers.push_back(arrow::Buffer::FromVector(parts.offsets));
  if (type->id() == arrow::Type::MAP) {
    children = {arrow::ArrayData::Make(type->field(0)->type(), parts.offsets.back(), {nullptr},
                                       children, 0)};
  }
  return arrow::MakeArray(arrow::ArrayData::Make(type, parts.length, buffers, children));
}

Rows Parents(const std::vector<int32_t>& offsets, const Rows& child_rows) {
  if (offsets.empty()) return child_rows;
  Rows parents;
  int32_t parent = 0;
  for (const int32_t child : child_rows) {
    while (offsets[parent + 1] <= child) ++parent;
    if (parents.empty() || parents.back() != parent) parents.push_back(parent);
  }
  return parents;
}

}  // namespace lakepact::columnar
