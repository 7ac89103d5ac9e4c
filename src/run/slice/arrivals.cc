#include "run/slice/arrivals.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <span>

#include "contract/odcs/odcs.h"
#include "formats/input/name_order.h"
#include "run/slice/recall.h"
#include "sources/tables/delivery_places.h"

namespace lakepact::app {
namespace {

using source::Delivery;
using source::DeliveryPlace;
using source::SeriesOf;
using source::TakenFile;
using table::Arrival;

// The first sequence number for this run. It skips the numbers of earlier runs' quarantined rows
// too, since a replay will store those rows under them.
int64_t NextArrival(const SliceContext& context) {
  int64_t number = context.checkpoint.older.arrivals_end;
  for (const source::PastRun& run : context.checkpoint.runs) {
    for (const TakenFile& file : run.intake.files)
      number = std::max(number, file.arrival + SpanOf(file));
  }
  return context.log->NextArrival(number);
}

// Gives the inputs their ranks in the order of `key`, and their own order where that ties.
template <typename Key>
std::vector<size_t> Rank(std::vector<Arrival>& arrivals, Key key) {
  std::vector<size_t> order(arrivals.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, key);
  for (int rank = 0; const size_t input : order) arrivals[input].rank = rank++;
  return order;
}

void FindOvertakers(SliceContext& context, std::span<const TakenFile> files,
                    std::vector<Arrival>& arrivals) {
  std::multimap<std::string, size_t> inputs;
  std::vector<uint64_t> keys;
  for (size_t i = 0; i < files.size(); ++i) {
    inputs.emplace(SeriesOf(files[i].location), i);
    if (files[i].modified_ms == 0) continue;
    source::AddKeysOfLaterNames(context.checkpoint.older, files[i].location, keys);
  }
  source::Recall(*context.journal, keys, context.checkpoint);
  for (const source::PastRun& run : context.checkpoint.runs) {
    if (run.intake.is_replay()) continue;
    for (const TakenFile& taken : run.intake.files) {
      const auto [first, last] = inputs.equal_range(SeriesOf(taken.location));
      for (const size_t i : std::ranges::subrange(first, last) | std::views::values) {
        if (taken.arrival != 0 && source::IsNamedBefore(files[i].location, taken.location) &&
            table::TimesContradict(files[i].modified_ms, taken.modified_ms)) {
          arrivals[i].overtakers.push_back({taken.location, taken.arrival, SpanOf(taken)});
        }
      }
    }
  }
}

void ArriveNow(SliceContext& context, std::span<const TakenFile> files,
               std::vector<Arrival>& arrivals) {
  const std::string order = FileOrder(context);
  int64_t clock = NextArrival(context);
  const auto time = [&](size_t i) { return order == "times" ? files[i].modified_ms : 0; };
  for (const size_t i : Rank(arrivals, time)) {
    arrivals[i].first = clock;
    clock += arrivals[i].span = SpanOf(files[i]);
    // A file that --source names has the place that the user gave it, so its time is not compared.
    if (order.empty() && !std::ranges::contains(context.run.check.sources, arrivals[i].name)) {
      arrivals[i].modified_ms = files[i].modified_ms;
    }
  }
  if (order != "times") FindOvertakers(context, files, arrivals);
}

// When the inputs of earlier runs arrived. A file may have grown or moved since.
class FirstArrivals {
 public:
  FirstArrivals(const source::Checkpoint& checkpoint, int64_t oldest_commit) {
    for (const source::PastRun& run : checkpoint.runs) {
      // The newest run's snapshot may have expired. No run has changed the rows since, so the
      // oldest snapshot that is left can stand for it.
      const int64_t least = &run == &checkpoint.runs.back() ? oldest_commit : 0;
      for (const TakenFile& file : run.intake.files) {
        if (run.intake.is_replay() && by_location_.contains(file.location)) continue;
        Arrival arrival = Recorded(file);
        if (arrival.first == 0 && arrival.snapshot_id == 0)
          arrival.snapshot_id = std::max(run.snapshot_id, least);
        by_digest_[file.digest] = by_location_[file.location] = std::move(arrival);
      }
    }
  }

  Arrival Of(const TakenFile& file) {
    const auto found = by_location_.find(file.location);
    return found == by_location_.end() ? by_digest_[file.digest] : found->second;
  }

 private:
  Arrival Recorded(const TakenFile& file) const {
    Arrival arrival{
        .first = file.arrival, .span = SpanOf(file), .snapshot_id = file.arrival_snapshot_id};
    const auto before = by_location_.find(file.location);
    if (file.earlier_rows == 0 || before == by_location_.end()) return arrival;
    arrival.earlier_parts = before->second.earlier_parts;
    arrival.earlier_parts[file.earlier_rows] = before->second.first;
    return arrival;
  }

  std::map<std::string, Arrival> by_location_;
  std::map<std::string, Arrival> by_digest_;
};

void ArriveAgain(const SliceContext& context, std::span<const TakenFile> files,
                 std::vector<Arrival>& arrivals) {
  FirstArrivals earlier(context.checkpoint, context.log->OldestCommit());
  for (size_t i = 0; i < files.size(); ++i) {
    std::string name = std::move(arrivals[i].name);
    arrivals[i] = earlier.Of(files[i]);
    arrivals[i].name = std::move(name);
  }
  Rank(arrivals, [&](size_t i) { return std::pair(arrivals[i].first, arrivals[i].snapshot_id); });
}

// Puts the inputs from an append table in the order of the deliveries that first brought their
// rows.
class DeliveryOrder {
 public:
  DeliveryOrder(SliceContext& context, std::span<const TakenFile> files,
                std::vector<Arrival>& arrivals)
      : context_(context),
        files_(files),
        arrivals_(arrivals),
        replays_(context.intake.is_replay()),
        is_dated_(!context.plan.changes.order_columns.empty()) {}

  void Apply() {
    std::set<std::string> locations(std::from_range,
                                    std::views::transform(files_, &TakenFile::location));
    places_ = source::FindDeliveryPlaces(context_.fs, context_.intake.table.location, locations);
    if (places_.empty() || std::ranges::contains(arrivals_, 0, &Arrival::first)) return;
    const auto has_replayed = [&] {
      return std::ranges::any_of(std::views::values(places_), &DeliveryPlace::is_replayed);
    };
    if (replays_ || (!context_.intake.whole_table && has_replayed())) {
      FindTaken();
      locations.insert_range(
          std::views::transform(std::views::values(taken_), &TakenFile::location));
      places_ = source::FindDeliveryPlaces(context_.fs, context_.intake.table.location, locations);
      if (!has_replayed()) return;
    }
    Renumber();
  }

 private:
  void FindTaken() {
    RecallAllRuns(context_);
    for (const source::PastRun& run : context_.checkpoint.runs) {
      if (run.intake.table.location != context_.intake.table.location) continue;
      for (const TakenFile& file : run.intake.files) {
        if (file.arrival != 0) taken_[file.arrival] = &file;
      }
    }
  }

  const DeliveryPlace* PlaceOf(const TakenFile& file) const {
    const auto found = places_.find(file.location);
    return found == places_.end() ? nullptr : &found->second;
  }

  // Gives every input new sequence numbers, in the order of delivery. Those are above all stored
  // numbers, so the stored rows that are really newer have to be listed as overtakers.
  void Renumber() {
    // An input whose delivery is unknown stays behind the input before it.
    std::vector<Delivery> latest(files_.size());
    for (size_t i = 0; i < files_.size(); ++i) {
      if (const DeliveryPlace* const place = PlaceOf(files_[i])) {
        latest[i] = place->latest;
      } else if (i > 0) {
        latest[i] = latest[i - 1];
      }
    }
    const int64_t now = NextArrival(context_);
    const std::vector<size_t> order = Rank(arrivals_, [&](size_t i) { return latest[i]; });
    int64_t clock = now;
    for (size_t rank = 0; rank < order.size(); ++rank) {
      const size_t i = order[rank];
      AddStoredOvertakers(i, now);
      arrivals_[i].first = clock;
      clock += arrivals_[i].span = SpanOf(files_[i]);
      const DeliveryPlace* const own = PlaceOf(files_[i]);
      if (own == nullptr || is_dated_) continue;
      size_t begin = rank;
      while (begin > 0 && latest[order[begin - 1]] >= own->earliest) --begin;
      for (const size_t other : std::span(order).subspan(begin, rank - begin)) {
        const DeliveryPlace* const place = PlaceOf(files_[other]);
        if (place == nullptr || !own->Rivals(*place)) continue;
        AddRange(i, arrivals_[other].first, arrivals_[other].span, /*is_rival=*/true);
      }
    }
  }

  // Lists the stored rows that are newer than those of input `i`: all that were stored since its
  // rows should have been, except the rows that came from earlier deliveries.
  void AddStoredOvertakers(size_t i, int64_t now) {
    const DeliveryPlace* const own = PlaceOf(files_[i]);
    if (!replays_ && (own == nullptr || !own->is_replayed())) return;
    int64_t from = replays_ ? arrivals_[i].first : now;
    for (const auto& [first, file] : taken_) {
      const DeliveryPlace* const place = PlaceOf(*file);
      if (own == nullptr || place == nullptr) continue;
      const bool is_rival = own->Rivals(*place) && !is_dated_;
      if (place->earliest > own->latest) {
        from = std::min(from, first);
        continue;
      }
      if (from < first) AddRange(i, from, first - from, /*is_rival=*/false);
      if (from <= first) from = first + SpanOf(*file);
      if (is_rival) AddRange(i, first, SpanOf(*file), /*is_rival=*/true);
    }
    if (from < now) AddRange(i, from, now - from, /*is_rival=*/false);
  }

  void AddRange(size_t i, int64_t first, int64_t span, bool is_rival) {
    std::vector<Arrival::Overtaker>& ranges = arrivals_[i].overtakers;
    const std::string_view name = is_rival ? "" : "a later delivery";
    if (!ranges.empty() && ranges.back().name == name &&
        ranges.back().first + ranges.back().span == first) {
      ranges.back().span += span;
    } else {
      ranges.push_back({std::string(name), first, span});
    }
  }

  SliceContext& context_;
  std::span<const TakenFile> files_;
  std::vector<Arrival>& arrivals_;
  bool replays_;
  // A column orders the changes, so arrival only breaks ties.
  bool is_dated_;
  source::DeliveryPlaces places_;
  // The files that earlier runs took from the source, by their first sequence number.
  std::map<int64_t, const TakenFile*> taken_;
};

}  // namespace

std::string FileOrder(const SliceContext& context) {
  const std::string& flag = context.run.file_order;
  std::string order =
      flag.empty() ? contract::odcs::FindCustom(context.asset.custom_properties, "fileOrder").text()
                   : flag;
  if (order.empty() || order == "names" || order == "times") return order;
  throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is not an order of files", order),
              "the orders are names and times");
}

std::vector<Arrival> PlanArrivals(SliceContext& context, const source::Source& source) {
  const Plan& plan = context.plan;
  if (plan.primary_keys.empty() && plan.strategy != contract::Strategy::kScd2) return {};
  std::map<std::string, TakenFile*> records;
  for (TakenFile& file : context.intake.files) records[file.location] = &file;
  std::vector<TakenFile> files;
  std::vector<Arrival> arrivals;
  for (const source::Input& input : source.inputs()) {
    // A file that an overwrite reads again has no record in this run.
    const TakenFile* const record = records[LocationOf(input)];
    files.push_back(
        record != nullptr ? *record : TakenFile{.location = LocationOf(input), .size = input.size});
    arrivals.push_back({.name = input.path});
  }
  const bool replays = context.intake.is_replay();
  if (replays) {
    ArriveAgain(context, files, arrivals);
  } else {
    ArriveNow(context, files, arrivals);
  }
  if (context.intake.reads_table()) DeliveryOrder(context, files, arrivals).Apply();
  for (const auto& [file, arrival] : std::views::zip(files, arrivals)) {
    if (TakenFile* const record = records[file.location]) {
      record->arrival = arrival.first;
      record->arrival_snapshot_id = arrival.snapshot_id;
    }
  }
  // Without arrivals the writer numbers rows in the order of their keys, which takes less room in a
  // file. So they are passed on only where the order of the input can matter.
  const bool needed = plan.changes.has_winner || plan.changes.one_by_one ||
                      context.slice.traits.reads_table || context.asset.execution.native;
  return needed ? arrivals : std::vector<Arrival>();
}

}  // namespace lakepact::app
