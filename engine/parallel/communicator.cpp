#include "engine/parallel/communicator.h"

#include <mpi.h>

#include <algorithm>
#include <climits>
#include <new>

#include "engine/base/error.h"

namespace cosift {
namespace {

static_assert(sizeof(Index) == sizeof(std::int64_t));

// MPI counts are ints, so long buffers go in pieces.
template <class T, class Send>
void in_pieces(std::span<T> values, Send send) {
  constexpr std::size_t piece = std::size_t{1} << 27;
  for (std::size_t first = 0; first < values.size(); first += piece) {
    send(values.data() + first, static_cast<int>(std::min(piece, values.size() - first)));
  }
}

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

}  // namespace

struct Communicator::Handle {
  MPI_Comm comm = MPI_COMM_NULL;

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
  return Communicator(std::make_shared<Handle>(MPI_COMM_WORLD));
}

Communicator Communicator::self() {
  return Communicator(std::make_shared<Handle>(MPI_COMM_SELF));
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
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, handle_->comm);
  return value;
}

void Communicator::min(std::span<double> values) const {
  in_pieces(values, [&](double* piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_DOUBLE, MPI_MIN, handle_->comm);
  });
}

Index Communicator::min(Index value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, handle_->comm);
  return value;
}

Indices Communicator::counts_of(Index mine) const {
  Indices counts(size_);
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
  const Layout layout = layout_of(counts);
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
  MPI_Type_commit(&item);
  if (recipients == Recipients::all) {
    MPI_Allgatherv(mine, layout.counts[rank_], item, all, layout.counts.data(),
                   layout.offsets.data(), item, handle_->comm);
  } else {
    MPI_Gatherv(mine, layout.counts[rank_], item, all, layout.counts.data(), layout.offsets.data(),
                item, 0, handle_->comm);
  }
  MPI_Type_free(&item);
}

void Communicator::all_to_all(std::span<const double> send, const Indices& send_counts,
                              std::span<double> receive, const Indices& receive_counts) const {
  const Layout out = layout_of(send_counts);
  const Layout in = layout_of(receive_counts);
  MPI_Alltoallv(send.data(), out.counts.data(), out.offsets.data(), MPI_DOUBLE, receive.data(),
                in.counts.data(), in.offsets.data(), MPI_DOUBLE, handle_->comm);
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

}  // namespace cosift
