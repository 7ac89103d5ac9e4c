#pragma once

// Paimon's tags as Iceberg refs, and the tag that pins a view's snapshot.

#include <span>
#include <vector>

#include "lake/paimon/tags.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// All but `kPinTag` and `main`, which is a branch in Iceberg.
std::vector<paimon::Tag> TagsToPublish(const paimon::Store& store);

/// Whether Java Paimon's publisher wrote this version, or wrote an earlier one, which
/// `MarkJavaPublished` has noted.
bool HasJavaPublished(const iceberg::TableMetadata& view);
void MarkJavaPublished(iceberg::TableMetadata& view);

/// Gives a ref to each tag whose commit the view lists, drops all other refs, and sets `main` where
/// that is safe.
void SetRefs(iceberg::TableMetadata& view, std::span<const paimon::Tag> tags, bool exact);

bool IsTagged(const iceberg::TableMetadata& view, const iceberg::Snapshot& snapshot);

/// Notes in the view that each of `tags` has a ref or cannot have one.
void MarkTagsDone(iceberg::TableMetadata& view, std::span<const paimon::Tag> tags);
bool AreTagsDone(const iceberg::TableMetadata& view, std::span<const paimon::Tag> tags);

/// Moves `kPinTag` to the commit that `snapshot` shows. Returns whether it wrote.
bool Pin(const paimon::Store& store, const iceberg::Snapshot& snapshot);
void Unpin(const paimon::Store& store);

}  // namespace lakepact::publish
