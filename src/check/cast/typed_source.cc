#include "check/cast/typed_source.h"

#include <arrow/type_fwd.h>
#include <algorithm>

#include "contract/storage_type.h"

namespace lakepact::cast {
namespace {

bool HasMask(const Caster& caster) { return caster.field().mask != contract::Mask::kNone; }

}  // namespace

bool FieldRef::IsConfidential() const {
  return masked || std::ranges::any_of(Children(), &FieldRef::IsConfidential);
}

std::vector<FieldRef> FieldRef::Children() const {
  std::vector<FieldRef> children;
  for (int i = 0; i < std::ssize(caster->children()); ++i) {
    FieldRef& child = children.emplace_back(*this);
    child.caster = &caster->children()[i];
    child.path.push_back(i);
    child.name += ChildSuffix(field().type, i);
    child.masked = masked || HasMask(*child.caster);
  }
  return children;
}

const Column& FieldRef::In(const Batch& batch) const {
  const Column* column = &batch.columns[path.front()];
  for (size_t level = 1; level < path.size(); ++level) column = &column->children[path[level]];
  return *column;
}

columnar::Rows FieldRef::ToBatchRows(const Batch& batch, columnar::Rows positions) const {
  for (FieldRef parent{.path = path}; parent.path.size() > 1 && !positions.empty();) {
    parent.path.pop_back();
    positions = columnar::Parents(parent.In(batch).offsets, positions);
  }
  return positions;
}

TypedSource::TypedSource(source::Source& source, const std::vector<contract::Field>& fields,
                         const std::atomic<bool>* cancelled, Diagnostics& findings)
    : source_(source), cancelled_(cancelled) {
  casters_.reserve(fields.size());
  for (const contract::Field& field : fields) {
    const Caster& caster = casters_.emplace_back(field, findings);
    fields_.push_back({.caster = &caster,
                       .path = {static_cast<int>(fields_.size())},
                       .name = field.stored_name(),
                       .masked = HasMask(caster)});
  }
}

TypedSource::Scan TypedSource::StartScan(const std::vector<int>& columns) const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const int column : columns) names.push_back(fields_[column].name);
  const std::shared_ptr<source::Scan> scan = source_.StartScan(std::move(names));

  const auto new_reader = [this, scan, columns]() -> Reader {
    // The deleter keeps the scan alive, so that the reader is destroyed before it.
    const std::shared_ptr<source::Scan::Reader> reader(
        scan->NewReader().release(), [scan](const source::Scan::Reader* done) { delete done; });
    return [this, reader, columns](Batch& batch) {
      ThrowIfCancelled();
      batch = {.columns = std::vector<Column>(casters_.size())};
      if (!reader->Next(batch.origin)) return false;
      for (size_t i = 0; i < columns.size(); ++i) {
        const columnar::ArrayPtr raw = std::move(batch.origin.columns[i]);
        batch.columns[columns[i]] =
            casters_[columns[i]].Cast(raw ? raw : columnar::Nulls(arrow::utf8(), batch.rows()));
      }
      return true;
    };
  };
  return {.new_reader = new_reader, .progress = [scan] { return scan->progress(); }};
}

void TypedSource::ThrowIfCancelled() const {
  if (cancelled_ != nullptr && *cancelled_) {
    throw Error(codes::kCancelled, "interrupted; nothing was committed");
  }
}

}  // namespace lakepact::cast
