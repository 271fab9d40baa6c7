#include "engine/parallel/communicator.h"

#include <mpi.h>

#include <algorithm>
#include <climits>
#include <exception>
#include <new>

#include "engine/base/error.h"

namespace cosift {
namespace {

static_assert(sizeof(Index) == sizeof(std::int64_t));

// A failure that all ranks have heard of. It is no Error, so that watched work cannot catch it.
struct Abandoned {
  Error error;
};

struct Layout {
  std::vector<int> counts;
  std::vector<int> offsets;
};

Layout layout_of(const Indices& counts) {
  Layout layout;
  Index offset = 0;
  for (const Index count : counts) {
    if (offset + count > INT_MAX) throw std::length_error("a message exceeds 2^31 items");
    layout.counts.push_back(static_cast<int>(count));
    layout.offsets.push_back(static_cast<int>(offset));
    offset += count;
  }
  return layout;
}

// Counting in items, not bytes, keeps large messages within MPI's int counts.
template <class Send>
void with_item_type(std::size_t item_bytes, Send send) {
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
  MPI_Type_commit(&item);
  send(item);
  MPI_Type_free(&item);
}

Index bytes_in(const Indices& counts, std::size_t item_bytes) {
  return std::reduce(counts.begin(), counts.end()) * static_cast<Index>(item_bytes);
}

void copy_items(const void* from, void* to, const Indices& counts, std::size_t item_bytes) {
  std::copy_n(static_cast<const std::byte*>(from), bytes_in(counts, item_bytes),
              static_cast<std::byte*>(to));
}

}  // namespace

struct Communicator::Handle {
  MPI_Comm comm = MPI_COMM_NULL;
  std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>();

  explicit Handle(std::shared_ptr<Traffic> shared) : traffic(std::move(shared)) {}
  explicit Handle(MPI_Comm original) { MPI_Comm_dup(original, &comm); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { MPI_Comm_free(&comm); }
};

Communicator::Communicator(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {
  MPI_Comm_rank(handle_->comm, &rank_);
  MPI_Comm_size(handle_->comm, &size_);
}

Communicator Communicator::world() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0 ? Communicator(std::make_shared<Handle>(MPI_COMM_WORLD)) : self();
}

Communicator Communicator::self() {
  return {};
}

Communicator Communicator::duplicate(int fortran_handle) {
  return Communicator(std::make_shared<Handle>(MPI_Comm_f2c(fortran_handle)));
}

Communicator Communicator::split(int group) const {
  if (size_ == 1) return *this;
  auto part = std::make_shared<Handle>(handle_->traffic);
  MPI_Comm_split(handle_->comm, group, rank_, &part->comm);
  return Communicator(std::move(part));
}

Communicator Communicator::node() const {
  if (size_ == 1) return *this;
  auto part = std::make_shared<Handle>(handle_->traffic);
  MPI_Comm_split_type(handle_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part->comm);
  return Communicator(std::move(part));
}

Traffic Communicator::traffic() const {
  return handle_ ? *handle_->traffic : Traffic();
}

// Nothing that can throw may come between this and the MPI call.
void Communicator::begin_call(Index bytes) const {
  if (is_watched_) {
    try {
      Communicator(handle_).agree([] {});
    } catch (const Error& error) {
      throw Abandoned{error};
    }
  }
  ++handle_->traffic->calls;
  handle_->traffic->bytes += bytes;
}

// MPI counts are ints, so long buffers go in pieces.
template <class T, class Send>
void Communicator::in_pieces(std::span<T> values, Send send) const {
  if (size_ == 1) return;
  constexpr std::size_t piece = std::size_t{1} << 27;
  begin_call(static_cast<Index>(values.size_bytes()));
  for (std::size_t first = 0; first < values.size(); first += piece) {
    send(values.data() + first, static_cast<int>(std::min(piece, values.size() - first)));
  }
}

void Communicator::sum(std::span<double> values) const {
  in_pieces(values, [&](double* piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_DOUBLE, MPI_SUM, handle_->comm);
  });
}

double Communicator::sum(double value) const {
  sum(std::span(&value, 1));
  return value;
}

Index Communicator::sum(Index value) const {
  if (size_ == 1) return value;
  begin_call(sizeof(value));
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, handle_->comm);
  return value;
}

void Communicator::wrapping_sum(std::span<std::uint64_t> values) const {
  in_pieces(values, [&](std::uint64_t* piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_UINT64_T, MPI_SUM, handle_->comm);
  });
}

void Communicator::min(std::span<double> values) const {
  in_pieces(values, [&](double* piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_DOUBLE, MPI_MIN, handle_->comm);
  });
}

Index Communicator::min(Index value) const {
  if (size_ == 1) return value;
  begin_call(sizeof(value));
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, handle_->comm);
  return value;
}

Indices Communicator::counts_of(Index mine) const {
  if (size_ == 1) return {mine};
  Indices counts(size_);
  begin_call(size_ * Index{sizeof(mine)});
  MPI_Allgather(&mine, 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, handle_->comm);
  return counts;
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int from) const {
  in_pieces(bytes, [&](std::byte* piece, int count) {
    MPI_Bcast(piece, count, MPI_BYTE, from, handle_->comm);
  });
}

void Communicator::collect_items(const void* mine, void* all, const Indices& counts,
                                 std::size_t item_bytes, Recipients recipients) const {
  if (size_ == 1) {
    copy_items(mine, all, counts, item_bytes);
    return;
  }
  const Layout layout = layout_of(counts);
  begin_call(bytes_in(counts, item_bytes));
  with_item_type(item_bytes, [&](MPI_Datatype item) {
    if (recipients == Recipients::all) {
      MPI_Allgatherv(mine, layout.counts[rank_], item, all, layout.counts.data(),
                     layout.offsets.data(), item, handle_->comm);
    } else {
      MPI_Gatherv(mine, layout.counts[rank_], item, all, layout.counts.data(),
                  layout.offsets.data(), item, 0, handle_->comm);
    }
  });
}

void Communicator::scatter_items(const void* all, void* mine, const Indices& counts,
                                 std::size_t item_bytes) const {
  if (size_ == 1) {
    copy_items(all, mine, counts, item_bytes);
    return;
  }
  const Layout layout = layout_of(counts);
  begin_call(bytes_in(counts, item_bytes));
  with_item_type(item_bytes, [&](MPI_Datatype item) {
    MPI_Scatterv(all, layout.counts.data(), layout.offsets.data(), item, mine, layout.counts[rank_],
                 item, 0, handle_->comm);
  });
}

Indices Communicator::counts_for_me(const Indices& send_counts) const {
  if (size_ == 1) return send_counts;
  Indices counts(size_);
  begin_call(size_ * Index{sizeof(Index)});
  MPI_Alltoall(send_counts.data(), 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, handle_->comm);
  return counts;
}

void Communicator::swap_items(const void* send, const Indices& send_counts, void* receive,
                              const Indices& receive_counts, std::size_t item_bytes) const {
  if (size_ == 1) {
    copy_items(send, receive, send_counts, item_bytes);
    return;
  }
  const Layout out = layout_of(send_counts);
  const Layout in = layout_of(receive_counts);
  begin_call(bytes_in(receive_counts, item_bytes));
  with_item_type(item_bytes, [&](MPI_Datatype item) {
    MPI_Alltoallv(send, out.counts.data(), out.offsets.data(), item, receive, in.counts.data(),
                  in.offsets.data(), item, handle_->comm);
  });
}

void Communicator::all_to_all(std::span<const double> send, const Indices& send_counts,
                              std::span<double> receive, const Indices& receive_counts) const {
  swap_items(send.data(), send_counts, receive.data(), receive_counts, sizeof(double));
}

void Communicator::agree(const std::function<void()>& work) const {
  auto kind = Error::Kind::runtime;
  std::string message;
  Index failed_rank = rank_;
  try {
    work();
    failed_rank = size_;
  } catch (const Error& error) {
    kind = error.kind();
    message = error.what();
  } catch (const std::bad_alloc&) {
    message = "out of memory. Ask for more memory, or spread the ranks over more nodes.";
  } catch (const std::exception& error) {
    message = error.what();
  }
  const int first = static_cast<int>(min(failed_rank));
  if (first == size_) return;
  kind = from_rank(kind, first);
  throw Error(kind, from_rank(message, first));
}

void Communicator::on_root(const std::function<void()>& work) const {
  agree([&] {
    if (is_root()) work();
  });
}

void Communicator::together(const std::function<void()>& work) const {
  std::exception_ptr thrown;
  bool is_stop = false;
  try {
    work();
  } catch (const Error& error) {
    thrown = std::current_exception();
    is_stop = error.kind() == Error::Kind::stopped;
  }
  for (const bool stops : {false, true}) {
    agree([&] {
      if (thrown && is_stop == stops) std::rethrow_exception(thrown);
    });
  }
}

// The `agree` here meets the one in the other ranks' next begin_call, or else their own here.
void Communicator::watch(const std::function<void(const Communicator&)>& work) const {
  Communicator watched = *this;
  watched.is_watched_ = true;
  std::exception_ptr thrown;
  try {
    work(watched);
  } catch (const Abandoned& abandoned) {
    throw abandoned.error;
  } catch (const std::exception&) {
    thrown = std::current_exception();
  }
  agree([&] {
    if (thrown) std::rethrow_exception(thrown);
  });
}

}  // namespace cosift
