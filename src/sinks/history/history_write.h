#pragma once

// Puts scd2 or soft deletes before the writers of any sink with a key. One writer has to see all
// the stored rows of its keys, so such a write has one lane.

#include <functional>
#include <memory>

#include "sinks/history.h"
#include "sinks/sink.h"

namespace lakepact::sink {

/// `sink` must outlive it.
std::unique_ptr<table::Committer> NewHistoryCommitter(Sink& sink, const History& history,
                                                      table::WriteOptions options);

/// The ends of its order in other processes. `store` makes the sink's own writer.
std::unique_ptr<table::Writer> OpenHistoryWriter(
    const table::WriteOrder& order,
    std::function<std::unique_ptr<table::Writer>(const table::WriteOptions&)> store);
std::unique_ptr<table::Router> OpenHistoryRouter(table::Router::Post post);

}  // namespace lakepact::sink
