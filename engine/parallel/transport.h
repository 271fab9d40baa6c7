#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "engine/base/index.h"

namespace cosift {

/// How the ranks of a Communicator reach each other: by MPI, or as threads. Every member is
/// collective except rank, size and shares_memory. Counts are in items, and one for each rank.
class Transport {
 public:
  /// Each is on values of eight bytes.
  enum class Reduction : std::uint8_t { real_sum, real_min, index_sum, index_min, wrapping_sum };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool shares_memory() const = 0;

  virtual std::shared_ptr<const Transport> split(int group) const = 0;
  virtual std::shared_ptr<const Transport> node() const = 0;

  virtual void reduce(void* values, Index count, Reduction reduction) const = 0;
  virtual void broadcast(void* bytes, Index count, int from) const = 0;
  /// To the root, or to all.
  virtual void gather(const void* mine, void* all, const Indices& counts, std::size_t item_bytes,
                      bool to_all) const = 0;
  virtual void scatter(const void* all, void* mine, const Indices& counts,
                       std::size_t item_bytes) const = 0;
  virtual void all_to_all(const void* send, const Indices& send_counts, void* receive,
                          const Indices& receive_counts, std::size_t item_bytes) const = 0;
};

/// A duplicate of an MPI communicator, given as MPI_Comm_c2f returns it.
std::shared_ptr<const Transport> mpi_transport(int fortran_handle);
/// A duplicate of MPI_COMM_WORLD, or null if MPI was not started.
std::shared_ptr<const Transport> mpi_world();

/// Runs `work` on `count` threads, of which the caller's is rank 0, and rethrows the first failure.
void run_threads(int count, const std::function<void(std::shared_ptr<const Transport>)>& work);

}  // namespace cosift
