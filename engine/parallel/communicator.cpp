#include "engine/parallel/communicator.h"

#include <algorithm>
#include <climits>
#include <exception>
#include <new>

#include "engine/base/error.h"
#include "engine/parallel/transport.h"

namespace cosift {
namespace {

using Reduction = Transport::Reduction;

// A failure that all ranks have heard of. It is no Error, so that watched work cannot catch it.
struct Abandoned {
  Error error;
};

// MPI counts items in ints. Threads keep to that too, so that no run works on one and not the
// other.
void require_countable(const Indices& counts) {
  if (std::reduce(counts.begin(), counts.end()) > INT_MAX)
    throw std::length_error("a message exceeds 2^31 items");
}

Index bytes_in(const Indices& counts, std::size_t item_bytes) {
  return std::reduce(counts.begin(), counts.end()) * static_cast<Index>(item_bytes);
}

void copy_items(const void* from, void* to, const Indices& counts, std::size_t item_bytes) {
  std::copy_n(static_cast<const std::byte*>(from), bytes_in(counts, item_bytes),
              static_cast<std::byte*>(to));
}

}  // namespace

Communicator::Communicator(std::shared_ptr<const Transport> transport,
                           std::shared_ptr<Traffic> traffic)
    : transport_(std::move(transport)),
      traffic_(std::move(traffic)),
      rank_(transport_->rank()),
      size_(transport_->size()) {}

Communicator Communicator::world() {
  std::shared_ptr<const Transport> transport = mpi_world();
  return transport ? Communicator(std::move(transport)) : self();
}

Communicator Communicator::self() {
  return {};
}

Communicator Communicator::duplicate(int fortran_handle) {
  return Communicator(mpi_transport(fortran_handle));
}

void Communicator::on_threads(int count, const std::function<void(const Communicator&)>& work) {
  run_threads(count, [&](std::shared_ptr<const Transport> transport) {
    work(Communicator(std::move(transport)));
  });
}

Communicator Communicator::split(int group) const {
  if (size_ == 1) return *this;
  begin_call(0);
  return Communicator(transport_->split(group), traffic_);
}

Communicator Communicator::node() const {
  if (size_ == 1) return *this;
  begin_call(0);
  return Communicator(transport_->node(), traffic_);
}

bool Communicator::shares_memory() const {
  return size_ > 1 && transport_->shares_memory();
}

Traffic Communicator::traffic() const {
  return traffic_ ? *traffic_ : Traffic();
}

// Nothing that can throw may come between this and the transport's call.
void Communicator::begin_call(Index bytes) const {
  if (is_watched_) {
    try {
      Communicator(transport_, traffic_).agree([] {});
    } catch (const Error& error) {
      throw Abandoned{error};
    }
  }
  ++traffic_->calls;
  traffic_->bytes += bytes;
}

template <class T, class Kind>
void Communicator::reduce(std::span<T> values, Kind reduction) const {
  if (size_ == 1) return;
  begin_call(static_cast<Index>(values.size_bytes()));
  transport_->reduce(values.data(), std::ssize(values), reduction);
}

void Communicator::sum(std::span<double> values) const {
  reduce(values, Reduction::real_sum);
}

double Communicator::sum(double value) const {
  sum(std::span(&value, 1));
  return value;
}

Index Communicator::sum(Index value) const {
  reduce(std::span<Index>(&value, 1), Reduction::index_sum);
  return value;
}

void Communicator::wrapping_sum(std::span<std::uint64_t> values) const {
  reduce(values, Reduction::wrapping_sum);
}

void Communicator::min(std::span<double> values) const {
  reduce(values, Reduction::real_min);
}

Index Communicator::min(Index value) const {
  reduce(std::span<Index>(&value, 1), Reduction::index_min);
  return value;
}

Indices Communicator::counts_of(Index mine) const {
  Indices counts(size_);
  collect_items(&mine, counts.data(), Indices(size_, 1), sizeof(Index), Recipients::all);
  return counts;
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int from) const {
  if (size_ == 1) return;
  begin_call(std::ssize(bytes));
  transport_->broadcast(bytes.data(), std::ssize(bytes), from);
}

void Communicator::collect_items(const void* mine, void* all, const Indices& counts,
                                 std::size_t item_bytes, Recipients recipients) const {
  if (size_ == 1) {
    copy_items(mine, all, counts, item_bytes);
    return;
  }
  require_countable(counts);
  begin_call(bytes_in(counts, item_bytes));
  transport_->gather(mine, all, counts, item_bytes, recipients == Recipients::all);
}

void Communicator::scatter_items(const void* all, void* mine, const Indices& counts,
                                 std::size_t item_bytes) const {
  if (size_ == 1) {
    copy_items(all, mine, counts, item_bytes);
    return;
  }
  require_countable(counts);
  begin_call(bytes_in(counts, item_bytes));
  transport_->scatter(all, mine, counts, item_bytes);
}

Indices Communicator::counts_for_me(const Indices& send_counts) const {
  Indices counts(size_);
  const Indices ones(size_, 1);
  swap_items(send_counts.data(), ones, counts.data(), ones, sizeof(Index));
  return counts;
}

void Communicator::swap_items(const void* send, const Indices& send_counts, void* receive,
                              const Indices& receive_counts, std::size_t item_bytes) const {
  if (size_ == 1) {
    copy_items(send, receive, send_counts, item_bytes);
    return;
  }
  require_countable(send_counts);
  require_countable(receive_counts);
  begin_call(bytes_in(receive_counts, item_bytes));
  transport_->all_to_all(send, send_counts, receive, receive_counts, item_bytes);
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
