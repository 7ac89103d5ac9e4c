#include "sinks/history/timeline.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace lakepact::sink {
namespace {

constexpr auto kSeen = [](const Sighting& sighting) { return sighting.seen.micros; };

}  // namespace

Sighting* Timeline::Find(int64_t micros) {
  const auto found = std::ranges::lower_bound(sightings_, micros, {}, kSeen);
  return found != sightings_.end() && found->seen.micros == micros ? &*found : nullptr;
}

const Sighting* Timeline::InForce(int64_t micros) const {
  for (auto at = std::ranges::upper_bound(sightings_, micros, {}, kSeen);
       at != sightings_.begin();) {
    if ((--at)->is_version) return &*at;
  }
  return nullptr;
}

void Timeline::Insert(Sighting sighting) {
  const auto next = std::ranges::upper_bound(sightings_, sighting.seen.micros, {}, kSeen);
  sightings_.insert(next, std::move(sighting));
}

void Timeline::Put(Sighting sighting) {
  Sighting* const old = Find(sighting.seen.micros);
  if (old == nullptr) {
    sighting.changed = true;
    return Insert(std::move(sighting));
  }
  if (sighting.exact < old->exact) return;
  sighting.cells.Take(sighting.lacks, old->cells);
  sighting.cells.Take(layout_.left_out, old->cells);
  std::vector<int> lacks;
  std::ranges::set_intersection(sighting.lacks, old->lacks, std::back_inserter(lacks));
  if (lacks == old->lacks && SameInput(sighting.cells, old->cells)) return;
  old->cells = std::move(sighting.cells);
  old->exact = sighting.exact;
  old->lacks = std::move(lacks);
  old->dated = sighting.dated;
  old->changed = true;
}

void Timeline::Resolve() {
  const Sighting* in_force = nullptr;
  // Whether the next stored sighting may now follow another version than it did, and has to be
  // compared again.
  bool moved = false;
  for (Sighting& sighting : sightings_) {
    sighting.is_version = in_force == nullptr || sighting.was_version;
    if (in_force != nullptr && (sighting.changed || moved)) {
      sighting.cells.Take(sighting.lacks, in_force->cells);
      sighting.changed |= !sighting.lacks.empty();
      sighting.differences = Differences(in_force->cells, sighting.cells);
      sighting.is_version = !sighting.differences.empty();
    }
    if (sighting.is_version) {
      in_force = &sighting;
      moved = sighting.changed || !sighting.was_version;
    } else {
      moved |= sighting.was_version;
    }
  }
}

std::string Timeline::Differences(const Cells& a, const Cells& b) const {
  std::string names;
  for (const int column : layout_.tracked) {
    if (SameValue(rows_, column, a, b)) continue;
    names.append(names.empty() ? "" : ",").append(layout_.fields[column].name);
  }
  return names;
}

bool Timeline::SameInput(const Cells& a, const Cells& b) const {
  return std::ranges::all_of(layout_.inputs,
                             [&](int column) { return SameValue(rows_, column, a, b); });
}

}  // namespace lakepact::sink
