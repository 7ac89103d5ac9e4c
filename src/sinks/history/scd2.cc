#include <arrow/record_batch.h>
#include <algorithm>
#include <mutex>
#include <utility>

#include "sinks/history.h"
#include "sinks/history/derived_write.h"
#include "sinks/history/version_rows.h"
#include "support/base/calendar.h"

namespace lakepact::sink {
namespace {

// Works out the versions to store for the keys of one batch.
class Versioner {
 public:
  Versioner(const VersionLayout& layout, const KeyRows& input, ArrivalOrder& arrivals)
      : layout_(layout),
        input_(input),
        arrivals_(arrivals),
        columns_(layout, input),
        writer_(columns_) {}

  std::vector<DerivedRows> Run() {
    for (size_t key = 0; key + 1 < input_.starts.size(); ++key) AddKey(key);
    return writer_.Finish();
  }

 private:
  void AddKey(size_t key) {
    std::vector<int32_t> dated;
    std::vector<int32_t> undated;
    std::optional<int32_t> unknown;
    for (int32_t row = input_.starts[key]; row < input_.starts[key + 1]; ++row) {
      if (input_.positions[row] == kUnknownMember) unknown = row;
      if (input_.is_incoming(row)) (columns_.times[row] ? dated : undated).push_back(row);
    }
    arrivals_.Sift(input_, key, undated);
    if (input_.positions[input_.starts[key]] < 0) arrivals_.SiftUntimed(input_, undated);
    if (dated.empty() && undated.empty() && !unknown) return;
    Timeline timeline(layout_, *input_.rows);
    VersionWriter::Member member{.stored = StoredMember::Read(columns_, key, timeline)};
    if (unknown && timeline.sightings().empty()) {
      const Moment start = layout_.first_start.value_or(layout_.now);
      timeline.Put({.cells = Cells(*unknown), .seen = start, .exact = start.micros});
    }
    AddDated(std::move(dated), timeline);
    timeline.Resolve();
    KeepLastOfEachInput(undated);
    for (const int32_t row : undated) AddUndated(row, timeline);
    member.cause = undated.empty() ? input_.starts[key + 1] - 1 : undated.back();
    // A replay has to know when the member was last seen, and the sequence number tells it.
    member.refreshes = !undated.empty();
    writer_.Add(std::move(member), timeline.sightings());
  }

  void KeepLastOfEachInput(std::vector<int32_t>& rows) const {
    size_t kept = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i + 1 == rows.size() || input_.RankOf(rows[i + 1]) != input_.RankOf(rows[i])) {
        rows[kept++] = rows[i];
      }
    }
    rows.resize(kept);
  }

  void AddDated(std::vector<int32_t> rows, Timeline& timeline) const {
    const auto time_of = [&](int32_t row) { return columns_.times[row]->micros; };
    if (layout_.dimension.newest_only) {
      std::ranges::stable_sort(
          rows, {}, [&](int32_t row) { return std::pair(input_.RankOf(row), time_of(row)); });
      KeepLastOfEachInput(rows);
    }
    if (rows.size() > 1) std::ranges::stable_sort(rows, {}, time_of);
    for (const int32_t row : rows) {
      Sighting sighting{.cells = Cells(row),
                        .seen = layout_.AsStart(*columns_.times[row]),
                        .exact = time_of(row),
                        .lacks = input_.traits(row).lacks};
      const Sighting* const old = timeline.Find(sighting.seen.micros);
      if (old != nullptr && old->stored && old->exact == sighting.exact &&
          arrivals_.LeavesOut(input_, row, input_.numbers[*old->stored])) {
        continue;
      }
      timeline.Put(std::move(sighting));
    }
  }

  void AddUndated(int32_t row, Timeline& timeline) const {
    Sighting sighting{.cells = Cells(row), .seen = NextTime(timeline), .dated = false};
    sighting.exact = INT64_MAX;
    if (const Sighting* const current = timeline.InForce(sighting.seen.micros)) {
      sighting.cells.Take(input_.traits(row).lacks, current->cells);
      if (timeline.Differences(current->cells, sighting.cells).empty()) return;
    }
    timeline.Put(std::move(sighting));
    timeline.Resolve();
  }

  // The date for a row that has none. It is later than every sighting of the member, even if the
  // clock is behind. But if starts are days, or the date is fixed, the row shares the last
  // sighting's date, which can hold only one version.
  Moment NextTime(Timeline& timeline) const {
    const Moment& now = layout_.now;
    if (timeline.sightings().empty()) {
      const std::optional<Moment>& origin = layout_.first_start;
      return origin && origin->micros < now.micros ? *origin : now;
    }
    const Moment& last = timeline.sightings().back().seen;
    if (last.micros < now.micros) return now;
    if (!layout_.dimension.default_time.empty()) return last;
    return layout_.AsStart({last.micros + 1, FormatTimestamp(last.micros + 1) + "Z"});
  }

  const VersionLayout& layout_;
  const KeyRows& input_;
  ArrivalOrder& arrivals_;
  VersionColumns columns_;
  VersionWriter writer_;
};

class Versioning final : public Derivation {
 public:
  explicit Versioning(VersionLayout layout) : layout_(std::move(layout)) {}

  void Note(const arrow::RecordBatch& incoming) override {
    const std::string& name = layout_.dimension.settings.timestamp_field;
    if (name.empty()) return;
    const Moments times = ReadMoments(incoming.columns()[*layout_.Find(name)], name);
    const std::scoped_lock lock(mutex_);
    for (const std::optional<Moment>& time : times) {
      if (time && (!earliest_ || time->micros < earliest_->micros)) earliest_ = time;
    }
  }

  bool IsOrdered() const override { return earliest_.has_value(); }

  // Only the remembered rows from the earliest incoming date on can change. So a daily snapshot
  // need not sort those of all the days before.
  std::vector<bool> Needs(const arrow::RecordBatch& remembered) const override {
    if (!earliest_ || layout_.dates_by_start()) return {};
    const int64_t from = layout_.AsStart(*earliest_).micros;
    const Moments starts =
        ReadMoments(remembered.columns()[layout_.start], layout_.fields[layout_.start].name);
    std::vector<bool> needed;
    needed.reserve(starts.size());
    for (const std::optional<Moment>& start : starts) needed.push_back(start->micros >= from);
    return needed;
  }

  void Begin() override {
    layout_.now = layout_.AsStart(ParseMoment(layout_.dimension.default_time).value_or(Now()));
  }

  std::vector<DerivedRows> Derive(const KeyRows& input, ArrivalOrder& arrivals) const override {
    return Versioner(layout_, input, arrivals).Run();
  }

 private:
  VersionLayout layout_;
  std::mutex mutex_;
  std::optional<Moment> earliest_;
};

ArrayPtr UnknownValue(const DataField& field, const Dimension& dimension) {
  for (const auto& [name, value] : dimension.unknown_member->values) {
    if (name == field.name && value) return ParseConstant(field, value);
  }
  const DataType& type = field.type;
  if (type.root == TypeRoot::kDate || IsTimestamp(type) ||
      field.name == dimension.settings.timestamp_field) {
    return MomentColumn(type,
                        {ParseMoment(dimension.settings.effective_from_default).value_or(Now())});
  }
  if (IsNested(type) || IsBytes(type)) return ParseConstant(field, std::nullopt);
  if (type.root == TypeRoot::kBoolean) return ParseConstant(field, "false");
  return ParseConstant(field, IsText(type) ? "Unknown" : "-1");
}

}  // namespace

std::unique_ptr<table::Writer> NewVersionWriter(const table::Schema& schema, const History& history,
                                                const table::WriteOptions& options,
                                                NewStoreWriter store) {
  const Dimension& dimension = history.dimension.value();
  const std::vector<DataField>& given = history.given;
  auto write = NewDerivedWriter(
      schema, given, dimension.key, options,
      std::make_unique<Versioning>(VersionLayout(dimension, schema, given)), std::move(store));
  if (dimension.unknown_member) {
    std::vector<ArrayPtr> row;
    row.reserve(given.size());
    for (const DataField& field : given) row.push_back(UnknownValue(field, dimension));
    write->Add(BatchOf(row), {.position = kUnknownMember});
  }
  return write;
}

}  // namespace lakepact::sink
