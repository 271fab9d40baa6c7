#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// Part `part` of `total` items cut into `parts` contiguous pieces of nearly equal size.
inline Range block_of(Index total, Index parts, Index part) {
  return {total * part / parts, total * (part + 1) / parts};
}

/// A group of ranks and its collectives. Copies share one MPI communicator. Every member is
/// collective except rank, size, is_root and share_of.
class Communicator {
 public:
  /// A duplicate of MPI_COMM_WORLD.
  static Communicator world();

  /// This rank alone.
  static Communicator self();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// This rank's piece of `total` items; it may be empty.
  Range share_of(Index total) const { return block_of(total, size_, rank_); }

  void sum(std::span<double> values) const;
  double sum(double value) const;
  Index sum(Index value) const;
  void min(std::span<double> values) const;
  Index min(Index value) const;

  template <class T>
  void broadcast(std::span<T> values, int from = 0) const {
    broadcast_bytes(std::as_writable_bytes(values), from);
  }

  /// A number, string or vector as rank `from` has it.
  template <class T>
  T from_rank(T value, int from) const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      broadcast(std::span(&value, 1), from);
    } else {
      value.resize(from_rank(value.size(), from));
      broadcast(std::span(value), from);
    }
    return value;
  }

  template <class T>
  T from_root(T value) const {
    return from_rank(std::move(value), 0);
  }

  /// Every rank's values in rank order, on all ranks.
  template <class T>
  auto all_gather(std::span<T> mine) const {
    return collect<std::remove_const_t<T>>(mine, Recipients::all);
  }

  /// Every rank's values in rank order on the root; nothing elsewhere.
  template <class T>
  auto gather(std::span<T> mine) const {
    return collect<std::remove_const_t<T>>(mine, Recipients::root);
  }

  /// Sends rank r the next `send_counts[r]` values, and receives in rank order.
  void all_to_all(std::span<const double> send, const Indices& send_counts,
                  std::span<double> receive, const Indices& receive_counts) const;

  /// Runs work that may fail on some ranks, then throws the lowest such rank's failure as an Error
  /// on all of them. The work must not communicate.
  void agree(const std::function<void()>& work) const;

  /// As agree, with work for the root alone.
  void on_root(const std::function<void()>& work) const;

 private:
  struct Handle;
  enum class Recipients : bool { root, all };

  explicit Communicator(std::shared_ptr<const Handle> handle);

  Indices counts_of(Index mine) const;
  void broadcast_bytes(std::span<std::byte> bytes, int from) const;
  void collect_items(const void* mine, void* all, const Indices& counts, std::size_t item_bytes,
                     Recipients recipients) const;

  template <class T>
  std::vector<T> collect(std::span<const T> mine, Recipients recipients) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const Indices counts = counts_of(std::ssize(mine));
    const bool receives = recipients == Recipients::all || is_root();
    std::vector<T> all(receives ? std::reduce(counts.begin(), counts.end()) : 0);
    collect_items(mine.data(), all.data(), counts, sizeof(T), recipients);
    return all;
  }

  std::shared_ptr<const Handle> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace cosift
