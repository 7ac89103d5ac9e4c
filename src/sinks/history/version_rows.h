#pragma once

// How a dimension's target holds the sightings of a member, under the key and a start.
//
// - A version is an ordinary row.
// - A dated sighting that is no version is a remembered row, which starts at its date.
// - If the start column is also the date column, the early start of the first version would erase
//   its date. So that sighting is a remembered row as well.
// - A remembered row says in its note which columns its input lacked. A version has no room for
//   that, so one more remembered row, the memo, has the notes of all the member's versions.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sinks/history/derived_write.h"
#include "sinks/history/timeline.h"

namespace lakepact::sink {

/// The rows of some members, with the columns that a dimension fills.
struct VersionColumns {
  /// Both must outlive it.
  VersionColumns(const VersionLayout& layout, const KeyRows& input);

  const Moment& StartOf(int32_t row) const { return *starts[row]; }
  /// Empty for null, and for a column that is switched off.
  static std::string_view At(const ArrayPtr& text, int32_t row);

  const VersionLayout& layout;
  const KeyRows& input;
  Moments starts;
  Moments times;
  /// As text; null for a column that is switched off.
  ArrayPtr surrogate_keys;
  ArrayPtr reasons;
  ArrayPtr numbers;
  ArrayPtr notes;
  std::vector<ArrayPtr> keys;
};

/// What the target holds of one member.
struct StoredMember {
  /// Reads the key at index `key`, and puts its sightings into the empty `timeline`.
  static StoredMember Read(const VersionColumns& columns, size_t key, Timeline& timeline);

  /// Every row, by its start.
  std::map<int64_t, int32_t> rows;
  /// In the order of their starts.
  std::vector<int32_t> versions;
  std::optional<int32_t> memo;
};

/// Collects the rows that bring the target up to the timelines of some members.
class VersionWriter {
 public:
  /// `columns` must outlive it.
  explicit VersionWriter(const VersionColumns& columns) : columns_(columns) {}

  struct Member {
    StoredMember stored;
    /// The last of the incoming rows that count.
    int32_t cause = 0;
    /// The current version is written even if it is unchanged.
    bool refreshes = false;
  };
  void Add(Member member, const std::vector<Sighting>& sightings);

  std::vector<DerivedRows> Finish();

 private:
  struct Row {
    Cells cells;
    Moment start;
    std::optional<Moment> end;
    bool is_current = false;
    int64_t number = 0;
    std::string surrogate_key;
    /// Of a remembered row, the note.
    std::string reason;
  };
  struct Output {
    std::vector<Row> rows;
    std::vector<int32_t> causes;
  };
  using Versions = std::vector<const Sighting*>;

  void AddVersions(const Versions& versions);
  void AddRemembered(const std::vector<Sighting>& sightings);
  void AddMemo(const std::vector<Sighting>& sightings, const Versions& versions);
  Moment Claim(const Moment& start);
  Moment FirstStart(const Sighting& first) const;
  std::optional<size_t> StoredIndex(int64_t start) const;
  int64_t StoredNumber(size_t index) const;
  bool IsStored(const Row& row, const Sighting& sighting) const;
  std::string SurrogateKey(const Sighting& sighting, const Moment& start,
                           const Versions& versions) const;
  void Put(Output& out, Row row) const;
  BatchPtr Build(std::vector<Row> rows, bool remembered) const;

  const VersionColumns& columns_;
  Member member_;
  /// The member's stored rows that nothing has taken the place of yet, by their start.
  std::map<int64_t, int32_t> unclaimed_;
  Output versions_;
  Output remembered_;
  std::vector<Cells> deleted_;
  std::vector<int32_t> deletion_causes_;
};

}  // namespace lakepact::sink
