#include <mpi.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/parallel/transport.h"

namespace cosift {
namespace {

static_assert(sizeof(Index) == sizeof(std::int64_t));

struct Layout {
  std::vector<int> counts;
  std::vector<int> offsets;
};

Layout layout_of(const Indices& counts) {
  Layout layout;
  Index offset = 0;
  for (const Index count : counts) {
    layout.counts.push_back(static_cast<int>(count));
    layout.offsets.push_back(static_cast<int>(offset));
    offset += count;
  }
  return layout;
}

bool are_ones(const Indices& counts) {
  return std::ranges::count(counts, 1) == std::ssize(counts);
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

// MPI counts are ints, so long buffers go in pieces.
template <class Send>
void in_pieces(void* items, Index count, Index item_bytes, Send send) {
  constexpr Index piece = Index{1} << 27;
  for (Index first = 0; first < count; first += piece) {
    send(static_cast<std::byte*>(items) + first * item_bytes,
         static_cast<int>(std::min(piece, count - first)));
  }
}

std::pair<MPI_Datatype, MPI_Op> operation_of(Transport::Reduction reduction) {
  using enum Transport::Reduction;
  MPI_Op operation = reduction == real_min || reduction == index_min ? MPI_MIN : MPI_SUM;
  if (reduction == real_sum || reduction == real_min) return {MPI_DOUBLE, operation};
  return {reduction == wrapping_sum ? MPI_UINT64_T : MPI_INT64_T, operation};
}

class MpiTransport final : public Transport {
 public:
  // `make` is given the place for a new communicator.
  template <class Make>
  explicit MpiTransport(Make make) {
    make(&comm_);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  ~MpiTransport() override { MPI_Comm_free(&comm_); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool shares_memory() const override { return false; }

  std::shared_ptr<const Transport> split(int group) const override {
    return std::make_shared<MpiTransport>(
        [&](MPI_Comm* part) { MPI_Comm_split(comm_, group, rank_, part); });
  }

  std::shared_ptr<const Transport> node() const override {
    return std::make_shared<MpiTransport>([&](MPI_Comm* part) {
      MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, part);
    });
  }

  void reduce(void* values, Index count, Reduction reduction) const override {
    const auto operation = operation_of(reduction);
    in_pieces(values, count, sizeof(double), [&](void* piece, int length) {
      MPI_Allreduce(MPI_IN_PLACE, piece, length, operation.first, operation.second, comm_);
    });
  }

  void broadcast(void* bytes, Index count, int from) const override {
    in_pieces(bytes, count, 1,
              [&](void* piece, int length) { MPI_Bcast(piece, length, MPI_BYTE, from, comm_); });
  }

  void gather(const void* mine, void* all, const Indices& counts, std::size_t item_bytes,
              bool to_all) const override {
    const Layout layout = layout_of(counts);
    with_item_type(item_bytes, [&](MPI_Datatype item) {
      if (!to_all) {
        MPI_Gatherv(mine, layout.counts[rank_], item, all, layout.counts.data(),
                    layout.offsets.data(), item, 0, comm_);
      } else if (are_ones(counts)) {
        MPI_Allgather(mine, 1, item, all, 1, item, comm_);
      } else {
        MPI_Allgatherv(mine, layout.counts[rank_], item, all, layout.counts.data(),
                       layout.offsets.data(), item, comm_);
      }
    });
  }

  void scatter(const void* all, void* mine, const Indices& counts,
               std::size_t item_bytes) const override {
    const Layout layout = layout_of(counts);
    with_item_type(item_bytes, [&](MPI_Datatype item) {
      MPI_Scatterv(all, layout.counts.data(), layout.offsets.data(), item, mine,
                   layout.counts[rank_], item, 0, comm_);
    });
  }

  void all_to_all(const void* send, const Indices& send_counts, void* receive,
                  const Indices& receive_counts, std::size_t item_bytes) const override {
    const Layout out = layout_of(send_counts);
    const Layout in = layout_of(receive_counts);
    with_item_type(item_bytes, [&](MPI_Datatype item) {
      MPI_Alltoallv(send, out.counts.data(), out.offsets.data(), item, receive, in.counts.data(),
                    in.offsets.data(), item, comm_);
    });
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

std::shared_ptr<const Transport> duplicate(MPI_Comm original) {
  return std::make_shared<MpiTransport>([&](MPI_Comm* copy) { MPI_Comm_dup(original, copy); });
}

}  // namespace

std::shared_ptr<const Transport> mpi_transport(int fortran_handle) {
  return duplicate(MPI_Comm_f2c(fortran_handle));
}

std::shared_ptr<const Transport> mpi_world() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0 ? duplicate(MPI_COMM_WORLD) : nullptr;
}

}  // namespace cosift
