#include "sinks/history/history_write.h"

#include <utility>

#include "schemas/table/wire.h"
#include "sinks/history/derived_write.h"

namespace lakepact::contract {
LAKEPACT_WIRE(Scd2, track_columns, timestamp_field, surrogate_key, random_surrogate_key,
              effective_from_field, effective_to_field, current_flag_field, version_column,
              change_reason_column, effective_from_default, effective_to_default);
}  // namespace lakepact::contract

namespace lakepact::sink {

LAKEPACT_WIRE(UnknownMember, surrogate_key, values);
LAKEPACT_WIRE(Dimension, key, settings, default_time, newest_only, unknown_member, input_columns);
LAKEPACT_WIRE(SoftDeletes, flag_column, flag_value, time_column, reason_column, input_columns);
LAKEPACT_WIRE(History, dimension, soft_deletes, given);

namespace {

// The `WriteOrder::history`.
using HistoryOrder = std::pair<table::Schema, History>;

std::unique_ptr<table::Writer> NewHistoryWriter(const HistoryOrder& order,
                                                const table::WriteOptions& options,
                                                NewStoreWriter store) {
  const auto& [schema, history] = order;
  return history.dimension ? NewVersionWriter(schema, history, options, std::move(store))
                           : NewSoftDeleteWriter(schema, history, options, std::move(store));
}

class HistoryCommitter final : public table::Committer {
 public:
  HistoryCommitter(std::unique_ptr<table::Committer> store, HistoryOrder history)
      : store_(std::move(store)), history_(std::move(history)) {}

  std::unique_ptr<table::Writer> NewWriter(const table::WriteOptions& options) override {
    return NewHistoryWriter(history_, options,
                            std::bind_front(&Committer::NewWriter, store_.get()));
  }

  table::WriteOrder order() const override {
    table::WriteOrder order = store_->order();
    order.history = Encode(history_);
    return order;
  }

  void Prepare(table::Writers& writers) override { store_->Prepare(writers); }

  std::optional<std::map<std::string, int64_t>> RowsByPartition() const override {
    return store_->RowsByPartition();
  }

  table::CommitResult Commit(table::Writers& writers,
                             const table::CommitOptions& options) override {
    return store_->Commit(writers, options);
  }

  std::optional<Diagnostic> Tidy(int64_t snapshot_id) override { return store_->Tidy(snapshot_id); }

 private:
  std::unique_ptr<table::Committer> store_;
  HistoryOrder history_;
};

class HistoryRouter final : public table::Router {
 public:
  explicit HistoryRouter(Post post) : post_(std::move(post)) {}

  void Add(const BatchPtr& batch, const table::BatchRole& role) override {
    post_(/*lane=*/0, ToParcel(*batch, role));
  }

  void Flush() override {}

 private:
  Post post_;
};

}  // namespace

std::unique_ptr<table::Committer> NewHistoryCommitter(Sink& sink, const History& history,
                                                      table::WriteOptions options) {
  options.derived = true;
  return std::make_unique<HistoryCommitter>(sink.NewCommitter(options, /*max_lanes=*/1),
                                            HistoryOrder(sink.schema(), history));
}

std::unique_ptr<table::Writer> OpenHistoryWriter(const table::WriteOrder& order,
                                                 NewStoreWriter store) {
  return NewHistoryWriter(Decode<HistoryOrder>(order.history), order.options, std::move(store));
}

std::unique_ptr<table::Router> OpenHistoryRouter(table::Router::Post post) {
  return std::make_unique<HistoryRouter>(std::move(post));
}

}  // namespace lakepact::sink
