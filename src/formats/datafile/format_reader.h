#pragma once

// What `Reader` needs from each file format.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/avro/codec.h"
#include "lakepact/file_system.h"
#include "lakepact/predicate.h"
#include "support/columnar/arrays.h"

namespace lakepact::datafile {

inline constexpr int64_t kBatchRows = 64 << 10;
inline constexpr int64_t kBatchBytes = 16 << 20;

/// Rows that can be decoded on their own.
struct Group {
  /// The byte at which they begin.
  int64_t offset = 0;
  int64_t first_row = 0;
  int64_t rows = 0;
};

/// A field of a file's own schema. The root is a struct of the columns.
struct StoredField {
  std::string name;
  /// Without dictionary or extension.
  columnar::TypePtr type;
  std::optional<int> id;
  /// Its place among the primitive fields, or -1. Parquet numbers columns so.
  int leaf = -1;
  /// A struct's fields, a list's element, or a map's key and value.
  std::vector<StoredField> children;
  bool selected = false;
  /// A type that it is to become, if it is primitive and wanted.
  columnar::TypePtr wanted;
};

/// A struct's fields, a list's element, or a map's key and value.
const arrow::FieldVector& ChildFields(const arrow::DataType& type);

StoredField DescribeFields(const arrow::Schema& schema,
                           const std::string& id_key = "PARQUET:field_id");

/// Selects `field` and all that lies under it.
void SelectAll(StoredField& field);

class GroupDecoder {
 public:
  virtual ~GroupDecoder() = default;
  /// The next rows, at least one; call it only while the group has more. Structs hold only their
  /// selected fields, and a map may come as a list of pairs.
  virtual std::shared_ptr<arrow::RecordBatch> Next() = 0;
};

/// An open file. Thread-safe. Throws Errors that name the file.
class FormatReader {
 public:
  virtual ~FormatReader() = default;

  virtual StoredField Fields() const = 0;
  virtual const std::vector<Group>& groups() const = 0;
  /// Whether a nested column can be decoded in part. If not, all of it must be selected.
  virtual bool decodes_parts() const { return true; }

  /// What the writer noted in an Avro file's header under this key.
  virtual std::optional<std::string> FindNote(const std::string& /*key*/) const { return {}; }

  /// `root` came from `Fields` and has some selected. It and this reader must outlive the result.
  virtual std::unique_ptr<GroupDecoder> Decode(size_t group, const StoredField& root,
                                               bool keep_dictionaries) const = 0;

  /// What statistics say of a primitive field outside lists and maps, as values of `type`.
  virtual ValueRange Range(size_t /*group*/, const StoredField& /*field*/,
                           const columnar::TypePtr& /*type*/) const {
    return {};
  }
};

std::unique_ptr<FormatReader> OpenParquet(const std::string& path, std::unique_ptr<InputFile> file);
std::unique_ptr<FormatReader> OpenOrc(const std::string& path,
                                      std::shared_ptr<const InputFile> file);
std::unique_ptr<FormatReader> OpenAvro(const std::string& path,
                                       std::shared_ptr<const InputFile> file,
                                       avro::BlockUnpacker bzip2_or_xz = nullptr);

}  // namespace lakepact::datafile
