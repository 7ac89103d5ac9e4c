#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "lakepact/iceberg/types.h"

namespace lakepact::iceberg {

/// Lower case as Java's root locale has it, which decides what names are equal ignoring case.
std::u32string FoldName(std::string_view name);

/// The fields of a struct, which must outlive this, by id and by name. Thread-safe.
class FieldIndex {
 public:
  struct Entry {
    const Field* field;
    const Field* parent;
    std::string full_name;
  };

  /// Throws Error with kInvalidArgument if two fields share an id or a full name.
  explicit FieldIndex(const Type& root);

  const std::unordered_map<int, Entry>& entries() const { return by_id_; }
  const Entry* Find(int id) const;
  const Field* Find(std::string_view name) const;
  /// Throws Error with kInvalidArgument if any two names differ only in case.
  const Field* FindIgnoringCase(std::string_view name) const;

 private:
  using ByName = std::unordered_map<std::string, const Field*>;

  void Visit(const Type& type, const Field* parent, const std::string& full_prefix,
             const std::string& short_prefix, ByName& short_names);
  void Add(Entry entry);
  void IndexFoldedNames() const;

  std::unordered_map<int, Entry> by_id_;
  ByName by_name_;
  mutable std::once_flag folded_;
  mutable std::unordered_map<std::u32string, const Field*> by_folded_name_;
  mutable std::string collision_;
};

}  // namespace lakepact::iceberg
